"""The machine's other cores: how many to use, and calling a function in a second process.

That process runs this module. `multiprocessing` would fork a program that may have threads, or
else run the user's own script again.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TypeVar, cast, get_type_hints

import msgspec

_Argument = TypeVar("_Argument")
_Result = TypeVar("_Result")
_MOST_CORES = 4


def cores() -> int:
    """Return how many cores to use. BLAS heeds this variable too."""
    wanted = os.environ.get("OMP_NUM_THREADS", "").strip()
    return max(int(wanted), 1) if wanted.isdecimal() else min(os.cpu_count() or 1, _MOST_CORES)


def ahead(
    function: Callable[[_Argument], _Result], argument: _Argument
) -> Callable[[], _Result | None]:
    """Start a call in a second process, and return a function that waits for its result.

    That is None if no process could be spared or if the call failed, and the caller then does the
    work itself. The argument and the result travel as MessagePack, by the function's annotations.
    """
    # In a frozen program, `sys.executable` is that program and not Python.
    if not sys.executable or getattr(sys, "frozen", False) or cores() == 1:
        return lambda: None
    pool = ThreadPoolExecutor(1)
    future = pool.submit(
        lambda: subprocess.run(
            # -P keeps the working folder off the path.
            [sys.executable, "-P", "-m", __name__, function.__module__, function.__name__],
            input=msgspec.msgpack.encode(argument),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            capture_output=True,
            check=True,
        )
    )
    pool.shutdown(wait=False)

    def result() -> _Result | None:
        # Decoded only now, since it takes far more memory than its bytes.
        kind = get_type_hints(function)["return"]
        try:
            return cast(_Result, msgspec.msgpack.decode(future.result().stdout, type=kind))
        except (OSError, UnicodeError, subprocess.CalledProcessError, msgspec.DecodeError):
            return None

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
