"""Writing a translation, in the format that its file's name asks for."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from kowairo import readers
from kowairo.errors import KowairoError
from kowairo.export import has_signature
from kowairo.files import outputs
from kowairo.translation.records import Translation

_WRITERS = {
    ".txt": "text.plain",
    ".md": "text.markdown",
    ".docx": "docx.render",
    ".epub": "epub.render",
    ".html": "page.render",
    ".htm": "page.render",
    ".xlf": "text.xliff",
    ".xliff": "text.xliff",
}
"""Named, so that only the libraries of the chosen format are imported."""
_PAGE_SIGNATURES = (
    b'<!doctype html>\n<html lang="en" class="kowairo-translation">',
    # The first release's.
    b'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    b'<meta http-equiv="Content-Security-Policy"',
)
_LEAST_SHARED = 0.25
"""The share of its paragraphs that an earlier run's output has in common with this one's."""


def check(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse an output that cannot be written, before any work is spent on it."""
    if path.suffix.lower() not in _WRITERS:
        raise KowairoError(f"The output's name must end in one of {', '.join(_WRITERS)}.")
    outputs.check(path, *inputs, signature=_is_translation)
    if path.resolve() in map(Path.resolve, inputs):
        raise KowairoError(f"{path} is named as both an input and the output.")


class Options(NamedTuple):
    draft: Path | None = None
    """The user's file. If the output is of its format, it is that file with only the changes."""
    book: Path | None = None
    """The English book or its analysis, for its pictures."""
    clean: bool = False
    """Whether a Word file has the finished text alone, and no tracked changes to the `draft`."""
    vertical: bool = False


def write(translation: Translation, path: Path, options: Options = Options()) -> Translation:  # noqa: B008
    """Write a translation, and return it with any note on how that went."""
    content, notes = render(translation, path.suffix.lower(), options)
    outputs.write({path: content}, signature=lambda old: _is_translation(old, translation.text))
    return replace(translation, notes=(*translation.notes, *notes))


def render(
    translation: Translation, suffix: str, options: Options
) -> tuple[bytes, tuple[str, ...]]:
    """Return a file's content, and any note on how that went."""
    from kowairo.translation.outputs import in_place, inline

    if suffix not in _WRITERS:
        raise KowairoError(f"The output's name must end in one of {', '.join(_WRITERS)}.")
    translation, draft, notes = inline.around_ruby(translation), options.draft, []
    is_tracked = suffix == ".docx" and draft is not None and not options.clean
    module, function = _WRITERS[suffix].split(".")
    writer = import_module(f"{__name__}.{module}")
    if draft and in_place.suits(draft, suffix) and not translation.chosen:
        try:
            return (writer.tracked_in if is_tracked else in_place.render)(translation, draft), ()
        except in_place.Unpatchable as reason:
            notes.append(f"{draft} {reason}, so the output does not keep its formatting.")
    arguments = [options] * (module == "epub")
    return getattr(writer, "tracked" if is_tracked else function)(translation, *arguments), (
        *notes,
    )


def _is_translation(path: Path, text: str | None = None) -> bool:
    """Whether a file looks like an earlier run's output, and if `text` is known, of that text."""
    writer = _WRITERS[path.suffix.lower()]
    if writer == "page.render":
        return outputs.head(path).startswith(_PAGE_SIGNATURES)
    if writer == "text.xliff":
        return has_signature(path, "xliff")
    try:
        old = readers.read(path)
    except KowairoError:
        return False
    if old.language != "ja" or text is None:
        return old.language == "ja"
    lines = set(old.text.split())
    return len(lines.intersection(text.split())) >= _LEAST_SHARED * len(lines)
