"""Running jobs on Dask, on this machine or on a cluster."""

import logging
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from queue import Empty, SimpleQueue

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, Security
from distributed.comm.addressing import get_address_host_port
from distributed.utils import silence_logging_cmgr

from kowairo.errors import KowairoError
from kowairo.library.jobs import Job, Outcome
from kowairo.library.pool import Pool, work

_LOOPBACK = "127.0.0.1"
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # One worker has nobody to share with, and watching it would take a fiftieth of the time.
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.worker.memory.monitor-interval": "10s",
}
_CONNECT_SECONDS = 10
_AHEAD = 4
"""The jobs that the scheduler holds for each thread. All at once would grow with the library."""


def run_jobs(
    jobs: Sequence[Job],
    report: Callable[[Job, Outcome], None],
    tick: Callable[[int], None],
    *,
    scheduler: str | None,
    workers: int | None,
    timeout: float,
) -> None:
    """Do jobs in about their order, and report each. `tick` is often told how many threads work."""
    finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
    waiting, running = enumerate(jobs), dict[Future[Outcome], Job]()
    with _connected(scheduler, workers) as client, _pool(client, timeout) as pool:
        while True:
            threads = sum(client.nthreads().values())
            for number, job in islice(waiting, max(0, _AHEAD * (threads + 1) - len(running))):
                future = client.submit(work, pool, job, pure=False, priority=-number)
                future.add_done_callback(finished.put)
                running[future] = job
            if not running:
                return
            tick(threads)
            for future in _drain(finished):
                report(running.pop(future), _outcome(future))
                future.release()


def _drain(finished: "SimpleQueue[Future[Outcome]]") -> Iterator["Future[Outcome]"]:
    with suppress(Empty):
        yield finished.get(timeout=1)
        for _ in range(finished.qsize()):
            yield finished.get_nowait()


def _outcome(future: "Future[Outcome]") -> Outcome:
    try:
        return future.result()
    except KilledWorker:
        return Outcome(failure="Every worker that took it died.")


@contextmanager
def _connected(scheduler: str | None, workers: int | None) -> Iterator[Client]:
    with ExitStack() as stack:
        # Dask logs a traceback for each thing that is reported here in a sentence.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL))
        if scheduler is None:
            # The keys are in this process alone, so no other user of the machine can connect.
            security = Security.temporary()
            address = stack.enter_context(_local(workers, security))
        else:
            security, address = None, _checked(scheduler)
        try:
            client = Client(
                address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, TypeError) as error:
            raise KowairoError(f"Cannot reach a Dask scheduler at {address} ({error}).") from error
        stack.callback(client.close)
        try:
            yield client
        except (OSError, CancelledError) as error:
            raise KowairoError(
                f"The scheduler at {address} was lost; run the command again to go on."
            ) from error


def _checked(scheduler: str) -> str:
    address = scheduler.strip().rstrip("/")
    with suppress(ValueError, NotImplementedError):
        host, port = get_address_host_port(address)
        if host and 0 < port < 2**16:
            return address
    raise KowairoError(f"{scheduler!r} is not a scheduler's address, such as tcp://host:8786.")


@contextmanager
def _local(workers: int | None, security: Security) -> Iterator[str]:
    # Each thread has a process of its own, so one worker in this process is enough.
    with (
        dask.config.set(_LOCAL_SETTINGS),
        LocalCluster(
            n_workers=1,
            threads_per_worker=workers or CPU_COUNT,
            processes=False,
            protocol="tls",
            security=security,
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster.scheduler_address


@contextmanager
def _pool(client: Client, timeout: float) -> Iterator[str]:
    name = f"kowairo-{uuid.uuid4().hex}"
    try:
        client.register_plugin(Pool(timeout), name=name)
        yield name
    except (ImportError, RuntimeError) as error:
        raise KowairoError(
            f"The cluster cannot run Kowairo ({error}); its scheduler and every worker need "
            "this Kowairo, with pip install '.[library]'."
        ) from error
    finally:
        with suppress(Exception):  # Whatever ended the run matters more.
            client.unregister_worker_plugin(name)
