"""Writing where the user says, without destroying anything that they made or edited.

The SHA-256 of each output is recorded. A file that is already there is then one of three things:

- *untouched*: as recorded, empty, or the same as the new content. It is replaced.
- *likely ours*: not recorded, but with the format's signature. The first release kept no records,
  and nor do they follow a file to another place. It may have been edited, so it is renamed to
  `NAME.1.bak` and then replaced.
- *the user's*: anything else. The write is refused.
"""

import hashlib
import itertools
import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from kowairo import files
from kowairo.errors import KowairoError

Signature = Callable[[Path], object]
"""Says whether a file looks like one that Kowairo wrote, in the format now being written."""

RECORDS = Path(".kowairo", "written")
"""A folder that has this, as a library does, carries its own records wherever it is moved."""

_ANALYSIS = "analysis:"
_log = logging.getLogger("kowairo")


def check(path: Path, *inputs: Path, signature: Signature | None = None) -> None:
    """Refuse an output before any work is spent on it. `write` checks again."""
    files.check_output(path, *inputs)
    if path.is_file() and not is_untouched(path):
        _refuse_unless_likely_ours(path, signature)


def write(
    contents: Mapping[Path, bytes],
    *,
    signature: Signature | None = None,
    stale: Iterable[Path] = (),
) -> None:
    """Write some files: all of them or, on a refusal or a full disk, none.

    `stale` are files that an earlier run may have left and that would mislead. Ours are removed.
    """
    streams = [path for path in contents if files.is_stream(path)]
    regular = [path for path in contents if path not in streams]
    with staged(regular, signature=signature, stale=stale) as partials:
        for path, content in contents.items():
            with files.writing(path):
                partials.get(path, path).write_bytes(content)


@contextmanager
def staged(
    paths: Collection[Path], *, signature: Signature | None = None, stale: Iterable[Path] = ()
) -> Iterator[dict[Path, Path]]:
    """As `write`, for files too large for memory: give a temporary file to fill for each path."""
    with files.partial_files(paths) as partials:
        yield partials
        unknown = [path for path in paths if path.exists() and not is_untouched(path)]
        keep = [path for path in unknown if digest(path) != digest(partials[path])]
        for path in keep:
            _refuse_unless_likely_ours(path, signature)
        leftovers = [path for path in stale if path not in partials and path.is_file()]
        untouched = [path for path in leftovers if is_recorded(path) and is_untouched(path)]
        if any(not is_recorded(path) for path in unknown):
            # The last run here kept no records, so its leftovers have none either.
            keep += [path for path in leftovers if _is_likely_ours(path, signature)]
        _commit(partials, keep)
    for path in untouched:
        remove(path)


def replace_analysis(path: Path, content: bytes, *, keep: bool) -> None:
    """Write an analysis where the caller has decided to. With `keep`, the old file is renamed.

    It comes to hold the user's corrections, so it never counts as an untouched output.
    """
    if files.is_stream(path):
        files.write_bytes(path, content)
        return
    with files.writing(path), files.partial_files([path]) as partials:
        partials[path].write_bytes(content)
        _commit(partials, [path] * keep, _ANALYSIS)


def remove(path: Path) -> bool:
    """Delete a file if it is our untouched output, and say whether it was."""
    if not (is_recorded(path) and is_untouched(path)):
        return False
    with files.writing(path):
        path.unlink()
    with suppress(OSError):
        _record_of(path).unlink()
    return True


def is_untouched(path: Path) -> bool:
    """Whether a file is empty, or just as Kowairo wrote it."""
    return path.is_file() and (not path.stat().st_size or digest(path) in _recorded(path))


def is_untouched_analysis(path: Path) -> bool:
    return _ANALYSIS + digest(path) in _recorded(path)


def is_recorded(path: Path) -> bool:
    return bool(_recorded(path))


def record(path: Path, *digests: str) -> None:
    """Note the contents of `path` that are Kowairo's own."""
    place = _record_of(path)
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text(" ".join(digests), "ascii")
    except OSError:
        # The output matters more, and with no record it is still known by its signature.
        with suppress(OSError):
            place.unlink()


def digest(path: Path) -> str:
    """Return a file's SHA-256, or nothing for what cannot be read to its end, such as a pipe."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def head(path: Path, size: int = 4096) -> bytes:
    """Return the start of a file, which is where most signatures are."""
    with path.open("rb") as file:
        return file.read(size)


def refusal(path: Path, reason: str) -> KowairoError:
    return KowairoError(
        f"{path} {reason}, so it is left as it is; move it, delete it or choose another output."
    )


def _refuse_unless_likely_ours(path: Path, signature: Signature | None) -> None:
    if is_untouched_analysis(path):
        raise refusal(path, "is an analysis")
    if is_recorded(path):
        raise refusal(path, "has been changed since Kowairo wrote it")
    if not _is_likely_ours(path, signature):
        raise refusal(path, "exists and is not Kowairo's output of this kind")


def _is_likely_ours(path: Path, signature: Signature | None) -> bool:
    with files.writing(path):
        return bool(signature and not is_recorded(path) and signature(path))


def _commit(partials: Mapping[Path, Path], keep: Collection[Path], prefix: str = "") -> None:
    for path, partial in partials.items():
        with files.writing(path):
            files.sync(partial, path)
    copies = [_set_aside(path) for path in keep]
    for path, partial in partials.items():
        # Both contents are recorded first, so that the record is true wherever a run is killed.
        old = digest(path)
        record(path, prefix + digest(partial), *(d for d in _recorded(path) if old and old in d))
        with files.writing(path):
            partial.replace(path.resolve())
    if copies:
        others = f", and {len(copies) - 1:,} more likewise" * (len(copies) > 1)
        _log.warning(
            "The old file may hold your changes, so it is kept as %s%s.", copies[0], others
        )


def _set_aside(path: Path) -> Path:
    path = path.resolve() if path.is_symlink() else path
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    with files.writing(path):
        return path.rename(next(name for name in names if not os.path.lexists(name)))


def _recorded(path: Path) -> list[str]:
    try:
        return _record_of(path).read_text("ascii").split()
    except (OSError, UnicodeError):
        return []


def _record_of(path: Path) -> Path:
    """Records lie in the user's state folder, so as to leave no litter among their files."""
    from platformdirs import user_state_path

    path = path.resolve()
    for folder in path.parents[:2]:
        if (folder / RECORDS).is_dir():
            records, path = folder / RECORDS, path.relative_to(folder)
            break
    else:
        records = user_state_path("kowairo", appauthor=False) / RECORDS.name
    return records / hashlib.sha256(os.fsencode(path.as_posix())).hexdigest()[:32]
