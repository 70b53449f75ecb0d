"""The machine's other cores: how many to use, and calling a function in a second process.

That process runs this module. `multiprocessing` would fork a program that may have threads, or
else run the user's own script again.
"""

import gc
import os
import subprocess
import sys
import weakref
from collections.abc import Callable
from importlib import import_module
from threading import Thread
from typing import TypeVar, cast, get_type_hints

import msgspec

_Argument = TypeVar("_Argument")
_Result = TypeVar("_Result")
_MOST_CORES = 4


def cores() -> int:
    """Return how many cores to use. `OMP_NUM_THREADS` overrules that, as it does for BLAS."""
    wanted = os.environ.get("OMP_NUM_THREADS", "").strip()
    if wanted.isdecimal():
        return max(int(wanted), 1)
    # A container or a batch job may be allowed fewer cores than the machine has.
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _MOST_CORES)


def limit_blas_threads() -> None:
    """Keep BLAS to one thread, if NumPy is not imported yet.

    The matrices are small, so its threads would only spin on the cores that others need.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def ahead(
    function: Callable[[_Argument], _Result], argument: _Argument
) -> Callable[[], _Result | None]:
    """Start a call in a second process, and return a function that waits for its result.

    That is None if no process could be spared or if the call failed, and the caller then does the
    work itself. The argument and the result travel as MessagePack, by the function's annotations.
    The waiting function is for one call. If the caller drops it or exits, the process is ended.
    """
    # In a frozen program, `sys.executable` is that program and not Python.
    if not sys.executable or getattr(sys, "frozen", False) or cores() == 1:
        return lambda: None
    try:
        request = msgspec.msgpack.encode(argument)
        process = subprocess.Popen(
            # -P keeps the working folder off the path.
            [sys.executable, "-P", "-m", __name__, function.__module__, function.__name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except (OSError, UnicodeError):
        return lambda: None
    replies: list[bytes] = []
    waiter = Thread(target=lambda: replies.append(process.communicate(request)[0]), daemon=True)
    waiter.start()

    def result() -> _Result | None:
        waiter.join()
        if process.returncode != 0:
            return None
        # Decoded only now, since it takes far more memory than its bytes.
        kind = get_type_hints(function)["return"]
        try:
            return cast(_Result, msgspec.msgpack.decode(replies.pop(), type=kind))
        except (UnicodeError, msgspec.DecodeError):
            return None

    weakref.finalize(result, process.kill)
    return result


def _serve(module: str, name: str) -> None:
    gc.disable()  # The process is short-lived.
    function = getattr(import_module(module), name)
    kind = next(iter(get_type_hints(function).values()))
    argument = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=kind)
    sys.stdout.buffer.write(msgspec.msgpack.encode(function(argument)))
    sys.stdout.flush()
    os._exit(0)  # The caller is waiting, and freeing the objects would take time.


if __name__ == "__main__":
    _serve(*sys.argv[1:])
