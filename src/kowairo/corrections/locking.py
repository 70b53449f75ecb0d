"""Keeping two programs from writing one analysis file at the same time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from kowairo.errors import KowairoError

_PATIENCE = 120


@contextmanager
def locked(path: Path) -> Iterator[None]:
    # The lock lives elsewhere so as to leave no litter in the user's folder.
    name = sha256(bytes(Path.home()) + bytes(path.resolve())).hexdigest()[:24]
    try:
        with FileLock(Path(tempfile.gettempdir(), f"kowairo-{name}.lock"), timeout=_PATIENCE):
            yield
    except Timeout as error:
        raise KowairoError(f"Another Kowairo is still writing {path}; try again.") from error
