"""A process for each thread of a Dask worker, in which that thread's books are analysed.

Dask has no timeout for a task, since a thread cannot be stopped. So the threads only wait, and a
book that hangs or runs out of memory costs one process, and not the worker with its queued tasks.
The processes are loky's, which unlike multiprocessing's do not run the user's script again.
"""

import multiprocessing
import os
import re
import threading
from typing import cast

from distributed import Reschedule, Worker, WorkerPlugin, get_worker
from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.process_executor import ShutdownExecutorError

from kowairo.library.jobs import Job, Outcome, do, prepare_process

_ENVIRONMENT = {
    **dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
        "1",
    ),
    # A module in the current folder must not shadow a library's.
    "PYTHONSAFEPATH": "1",
    # Dask sets the first so low for its workers that every large array costs system calls.
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    # loky takes growth of 300 MB for a leak, and the models and one long book come to that.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(2**31),
}
_ATTEMPTS = 3
_IDLE_SECONDS = 300
"""After this a process ends, in case the run was killed on a cluster that lives on."""


class Pool(WorkerPlugin):
    """Keeps the processes, with their models loaded, from book to book until the run ends."""

    def __init__(self, timeout: float) -> None:
        self._timeout = min(timeout, threading.TIMEOUT_MAX)

    def setup(self, worker: Worker) -> None:
        # `dask worker` runs as a daemonic process, and those may not have children.
        multiprocessing.current_process().daemon = False
        self._lock = threading.Lock()
        self._by_thread: dict[int, ProcessPoolExecutor] = {}
        self._is_closed = False

    def teardown(self, worker: Worker) -> None:
        with self._lock:
            self._is_closed = True
        for thread in list(self._by_thread):
            self._kill(thread)

    def run(self, job: Job) -> Outcome:
        thread = threading.get_ident()
        for _ in range(_ATTEMPTS):
            try:
                executor = self._executor(thread)
                executor.submit(os.getpid).result()  # Starting up is not on the book's time.
                return cast(Outcome, executor.submit(do, job).result(self._timeout))
            except TimeoutError:
                self._kill(thread)
                return Outcome(failure=f"It was not done within {self._timeout:g} seconds.")
            except (BrokenProcessPool, ShutdownExecutorError) as error:
                self._kill(thread)
                status = re.search(r"\{(.+?)\}", str(error))
        detail = f", last with {status[1]}" if status else ""
        return Outcome(failure=f"Its process died {_ATTEMPTS} times{detail}; memory may be short.")

    def _executor(self, thread: int) -> ProcessPoolExecutor:
        with self._lock:
            if self._is_closed:
                raise Reschedule  # A worker that is closing leaves its book to another.
            if thread not in self._by_thread:
                self._by_thread[thread] = ProcessPoolExecutor(
                    1,
                    timeout=_IDLE_SECONDS,
                    initializer=prepare_process,
                    initargs=(os.getpid(),),
                    env=_ENVIRONMENT,
                )
            return self._by_thread[thread]

    def _kill(self, thread: int) -> None:
        if executor := self._by_thread.pop(thread, None):
            executor.shutdown(kill_workers=True)


def work(pool: str, job: Job) -> Outcome:
    """The Dask task."""
    return cast(Pool, get_worker().plugins[pool]).run(job)
