"""Parsing the speech of a novel in a second process, while the first does other work.

The process runs this module. `multiprocessing` would fork a program that may have threads, or
else run the user's own script again.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import msgspec

from kowairo.japanese.clauses import Clause, clauses
from kowairo.japanese.pronouns import Pronoun, pronouns
from kowairo.japanese.roles import idioms
from kowairo.japanese.speech import Speech
from kowairo.japanese.styles import has_role


class Parse(NamedTuple):
    clauses: Sequence[Clause]
    pronouns: Sequence[Pronoun]
    idioms: Sequence[tuple[str, bool]]
    has_role: bool


def _parse(speech: Speech) -> Parse:
    return Parse(clauses(speech), list(pronouns(speech)), idioms(speech.text), has_role(speech))


def parse_ahead(texts: Sequence[str]) -> Callable[[], dict[str, Parse]]:
    """Start to parse some speeches, and return a function that waits for the result.

    That is empty if no process can be spared or started.
    """
    pool = ThreadPoolExecutor(1)
    future = pool.submit(_run, texts)
    pool.shutdown(wait=False)

    def result() -> dict[str, Parse]:
        # Decoded only now, since it takes far more memory than its bytes.
        try:
            found = msgspec.msgpack.decode(future.result(), type=list[Parse])
        except msgspec.DecodeError:
            return {}
        return dict(zip(texts, found, strict=True))

    return result


def _run(texts: Sequence[str]) -> bytes:
    # In a frozen program, `sys.executable` is that program and not Python.
    if not sys.executable or getattr(sys, "frozen", False) or os.cpu_count() == 1:
        return b""
    try:
        return subprocess.run(
            [sys.executable, "-P", "-m", __name__],  # -P keeps the working folder off the path.
            input=msgspec.msgpack.encode(texts),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            capture_output=True,
            check=True,
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return b""


if __name__ == "__main__":
    gc.disable()  # There are no cycles to find.
    speeches = map(Speech, msgspec.msgpack.decode(sys.stdin.buffer.read()))
    sys.stdout.buffer.write(msgspec.msgpack.encode(list(map(_parse, speeches))))
