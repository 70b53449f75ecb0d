"""The other cores, and the second process."""

import os
import signal
import subprocess

import pytest

from kowairo.japanese.parsing import _parse
from kowairo.processes import ahead, cores


def test_only_the_allowed_cores_are_used(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {3}, raising=False)
    assert cores() == 1


@pytest.mark.skipif(os.name != "posix", reason="It looks for a signal.")
def test_a_process_whose_result_is_not_wanted_is_ended(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    started, real = [], subprocess.Popen

    def noted(*args, **options):
        started.append(real(*args, **options))
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", noted)
    ahead(_parse, ["はい。"])
    assert started[0].wait() == -signal.SIGKILL
