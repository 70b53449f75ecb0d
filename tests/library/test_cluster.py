"""Real workers: killed, stopped, and held up by a book that never ends."""

import os
import socket
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from distributed import Client, LocalCluster, Security
from distributed.comm import connect

from kowairo import KowairoError, build_library
from kowairo.files.storage import locked
from kowairo.library import building, cluster, pool
from kowairo.library.folder import Folder
from kowairo.library.jobs import Job, Outcome, do
from kowairo.library.parts import fingerprint

from .shelf import tables, tale, work_in_process, write

FIRST = "0.txt"
"""The longest book, which is taken first."""


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    texts = {f"{number}.txt": tale(number, turns=20 - number) for number in range(8)}
    return write(tmp_path_factory.mktemp("books"), texts | {FIRST: tale(0, turns=30)})


@pytest.fixture(scope="module")
def undisturbed(books, tmp_path_factory):
    """The tables of a run with every default, and what its processes were like midway."""
    out, seen = tmp_path_factory.mktemp("undisturbed"), {}
    before = listening()

    def look(status):
        if status.done == 1:
            seen.update(ports=listening() - before, settings=[p.environ() for p in processes()])

    build_library(books, out, fast=True, progress=look)
    return {"tables": tables(out), "left": processes(), **seen}


def processes():
    family = psutil.Process().children(recursive=True)
    running = [process for process in family if process.status() != psutil.STATUS_ZOMBIE]
    return [process for process in running if "loky.backend.popen_loky_posix" in process.cmdline()]


def listening():
    family = [psutil.Process(), *processes()]
    return {c.laddr for p in family for c in p.net_connections() if c.status == psutil.CONN_LISTEN}


def holding_up(out):
    """Keep the first book from ever being saved."""
    return locked(out / "analyses" / "0.json")


@contextmanager
def real_cluster(workers):
    """A scheduler, and `dask worker` processes that nothing restarts."""
    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with ExitStack() as stack:
        local = LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=loopback)
        address = stack.enter_context(local).scheduler_address
        options = "--host 127.0.0.1 --dashboard-address 127.0.0.1:0 --no-dashboard --no-nanny"
        command = [sys.executable, "-m", "dask", "worker", address, "--nthreads", "1"]
        for _ in range(workers):
            process = stack.enter_context(
                subprocess.Popen([*command, *options.split()], stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(workers, timeout=120)
        yield client


def test_a_local_run_stays_on_loopback_with_one_thread_each_and_leaves_nothing(undisturbed):
    assert {port.ip for port in undisturbed["ports"]} == {"127.0.0.1"}
    assert {env["OMP_NUM_THREADS"] for env in undisturbed["settings"]} == {"1"}
    assert not undisturbed["left"]
    assert len(undisturbed["tables"]["books"]) == 8


def test_a_worker_killed_midway_changes_nothing(books, undisturbed, tmp_path):
    with real_cluster(workers=2) as client, ExitStack() as hold:
        hold.enter_context(holding_up(tmp_path))
        orphans = []

        def has_the_first(dask_worker):
            return any(task.priority[0] == 0 for task in dask_worker.state.executing) * os.getpid()

        def kill(status):
            if status.done >= 2 and not orphans:
                [victim] = map(psutil.Process, filter(None, client.run(has_the_first).values()))
                orphans.extend(set(victim.children()) & set(processes()))
                victim.kill()
                assert not psutil.wait_procs(orphans, timeout=60)[1]
                hold.close()

        address = client.scheduler.address
        built = build_library(books, tmp_path, fast=True, scheduler=address, progress=kill)
        assert orphans and len(client.nthreads()) == 1
        assert not processes()
    assert not built.failures
    assert tables(tmp_path) == undisturbed["tables"]


def test_an_endless_book_and_a_killed_process_cost_only_that_book(books, undisturbed, tmp_path):
    killed = []

    def kill(status):
        if status.done == 2 and not killed:
            killed.extend(processes())
            for process in killed:
                process.kill()

    with holding_up(tmp_path):
        built = build_library(books, tmp_path, fast=True, workers=2, timeout=8, progress=kill)
    assert killed
    assert built.failures == ((FIRST, "It was not done within 8 seconds."),)
    assert tables(tmp_path)["books"] == undisturbed["tables"]["books"][1:]


def test_a_stopped_run_goes_on_where_it_was(books, undisturbed, tmp_path, monkeypatch):
    def stop(status):
        if status.done == 3:
            raise KeyboardInterrupt

    with holding_up(tmp_path), pytest.raises(KeyboardInterrupt):
        build_library(books, tmp_path, fast=True, workers=2, progress=stop)
    assert not processes()
    work_in_process(monkeypatch)
    assert 1 <= build_library(books, tmp_path, fast=True).analysed <= 5
    assert tables(tmp_path) == undisturbed["tables"]


def test_a_process_that_keeps_dying_is_a_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "do", lambda job: os._exit(3))
    built = build_library(write(tmp_path / "books", {"a.txt": tale(0)}), tmp_path / "out")
    [(_, cause)] = built.failures
    assert cause.startswith("Its process died 3 times, last with EXIT(3)")


def test_a_process_that_a_long_book_has_grown_is_kept(tmp_path, monkeypatch):
    def grow(job):
        sys.ballast = b"x" * 400_000_000
        time.sleep(1.1)  # loky looks at a process's memory once a second at most.
        return Outcome(failure=f"Process {os.getpid()}.")

    monkeypatch.setattr(pool, "do", grow)
    books = write(tmp_path / "books", {"a.txt": tale(0), "b.txt": tale(1)})
    [(_, first), (_, second)] = build_library(books, tmp_path / "out", workers=1).failures
    assert first == second
    assert first.startswith("Process ")


def test_a_script_needs_no_main_guard(tmp_path):
    script = "import kowairo\nprint(kowairo.build_library('books', 'out', workers=1).analysed)\n"
    write(tmp_path, {"run.py": script, "books/a.txt": tale(0)})
    done = subprocess.run([sys.executable, "run.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_the_local_cluster_lets_in_nobody_without_its_keys():
    with cluster._connected(None, workers=1) as client:
        addresses = [client.scheduler.address, *client.nthreads()]
        assert len(addresses) == 2
        for address in addresses:
            assert address.startswith("tls://127.0.0.1:")
            stranger = Security.temporary().get_connection_args("client")
            stranger["ssl_context"].verify_mode = ssl.CERT_NONE
            with pytest.raises(OSError):
                client.sync(connect, address, timeout=0.5, **stranger)


def test_a_worker_with_another_model_stops_the_run(books, tmp_path, monkeypatch):
    monkeypatch.setattr(building, "fingerprint", lambda: "a later model")
    with pytest.raises(KowairoError, match="has another Kowairo"):
        build_library(books, tmp_path, workers=1)
    assert not list((tmp_path / "analyses").iterdir())


def test_a_scheduler_that_is_not_there_is_named(books, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(KowairoError, match=f"Cannot reach a Dask scheduler at {address}"):
            build_library(books, tmp_path, scheduler=address)


@pytest.mark.parametrize("address", [" ", "127.0.0.1", "http://127.0.0.1:1", "tcp://127.0.0.1:x"])
def test_a_malformed_address_is_named(books, tmp_path, address):
    with pytest.raises(KowairoError, match="is not a scheduler's address"):
        build_library(books, tmp_path, scheduler=address)


def test_a_worker_that_cannot_see_the_folders_says_so(books, tmp_path):
    folder, model = Folder(tmp_path), fingerprint()
    outcome = do(
        Job(book="0", path=books / FIRST, top=books, folder=folder, model=model, fast=True)
    )
    assert outcome.is_fatal and f"cannot see {tmp_path}" in outcome.failure
