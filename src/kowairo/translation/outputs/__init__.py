"""Writing a translation, in the format that its file's name asks for."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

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
_PAGE_SIGNATURE = (
    b'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    b'<meta http-equiv="Content-Security-Policy"'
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


def write(translation: Translation, path: Path, draft: Path | None = None) -> Translation:
    """Write a translation, and return it with any note on how that went.

    If the user's `draft` is of the same format, the output is that file with only the changes.
    """
    from kowairo.translation.outputs import in_place

    content = None
    if draft and in_place.suits(draft, path):
        try:
            content = in_place.render(translation, draft)
        except in_place.Unpatchable as reason:
            note = f"{draft} {reason}, so the output does not keep its formatting."
            translation = replace(translation, notes=(*translation.notes, note))
    if content is None:
        module, function = _WRITERS[path.suffix.lower()].split(".")
        content = getattr(import_module(f"{__name__}.{module}"), function)(translation)
    outputs.write({path: content}, signature=lambda old: _is_translation(old, translation.text))
    return translation


def _is_translation(path: Path, text: str | None = None) -> bool:
    """Whether a file looks like an earlier run's output, and if `text` is known, of that text."""
    writer = _WRITERS[path.suffix.lower()]
    if writer == "page.render":
        return outputs.head(path).startswith(_PAGE_SIGNATURE)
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
