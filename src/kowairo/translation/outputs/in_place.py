"""The user's own draft with only the changes made, so that its layout and markup survive."""

import html
import re
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from lxml import etree
from lxml.etree import _Element as Element

from kowairo import files, readers
from kowairo.arrays import Ints
from kowairo.errors import KowairoError
from kowairo.japanese.speech import Edit, apply
from kowairo.patterns import regex
from kowairo.readers.decoding import decode
from kowairo.readers.limits import Unreadable, open_archive
from kowairo.translation.outputs.inline import stale_ruby
from kowairo.translation.outputs.text import markdown_text
from kowairo.translation.records import Translation

_PATCHED = (".txt", ".md", ".docx")
_RUBY_TEXT = r"<r[tp]>[^<>\n]*</r[tp]>"
# Ruby, an editor's note, a link's target or a tag: in the file, but not in the text that is read.
_UNREAD = regex(
    r"《[^《》\n]*》|※?［＃(?:[^［］\n]|［[^［］\n]*］)*］|\]\([^()\n]*\)"
    rf"|{_RUBY_TEXT}|<[^<>\n]*>"
)
_READING = regex(rf"(?:</rb>)?(?P<reading>《[^《》\n]*》|(?:{_RUBY_TEXT})+)(?P<closing></ruby>)?")
_SOLID = regex(r"[^\s*_~`#>\\\[\]｜]+")
_RUN = 32
MISPLACED = "could not take the changes in place"
_CLUE = 6
_FURTHEST = 20_000
LIVE_TEXT = (
    "//*[local-name()='t'][not(ancestor::*[local-name()='rt' or local-name()='Fallback'"
    " or local-name()='moveFrom' or local-name()='del'])]"
)
_TAG = regex(r"<[A-Za-z][^<>]*>?")
_HARMLESS_TAG = regex(
    r"""<(?:a|b|blockquote|br|center|div|em|h[1-6]|hr|i|img|p|rb|rp|rt|ruby|s|small|span|strong
    |sub|sup|u)(?:\s+(?:align|alt|class|height|href|id|lang|src|title|width)="[^"]*")*\s*/?>
    |<https?://\S+>""",
    re.I | re.X,
)
_SCRIPT_LINK = regex(r"(?:java|vb)script:|data:text", re.I)


class Unpatchable(Exception):
    """Why a draft cannot be the output, in words that follow its name."""


def suits(draft: Path, suffix: str) -> bool:
    return draft.suffix.lower() == suffix in _PATCHED


def render(translation: Translation, draft: Path) -> bytes:
    """Return the changed file, if it reads back as exactly the finished text."""
    if zipfile.is_zipfile(draft):
        try:
            content = _word(translation, draft)
        except Unreadable as error:
            raise Unpatchable(MISPLACED) from error
    else:
        original = files.read_bytes(draft)
        text = decode(original, translation.draft.encoding).text
        line_end = "\r\n" if re.search(rb"\r\0?\n", original) else "\n"
        if draft.suffix.lower() == ".md":
            content = _markdown(translation, text).replace("\n", line_end).encode()
        elif text == translation.draft.text:
            return translation.text.replace("\n", line_end).encode()
        else:
            content = _text(translation, text).replace("\n", line_end).encode()
    return checked(content, translation, draft)


def checked(content: bytes, translation: Translation, draft: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, draft.name)
        files.write_bytes(copy, content)
        try:
            found = readers.read(copy).text
        except KowairoError as error:
            raise Unpatchable(MISPLACED) from error
    if "".join(found.split()) != "".join(translation.text.split()):
        raise Unpatchable(MISPLACED)
    return content


def _markdown(translation: Translation, source: str) -> str:
    """Keep the user's own formatting, but nothing that a viewer would run."""
    changes = tuple(replace(c, new=markdown_text(c.new)) for c in translation.changes)
    text = _text(replace(translation, changes=changes), source)
    squeezed = "".join(html.unescape(text).replace("\\", "").split())
    if _SCRIPT_LINK.search(squeezed) or not all(map(_HARMLESS_TAG.fullmatch, _TAG.findall(text))):
        raise Unpatchable("holds HTML or a link that a viewer might run")
    return text


def _text(translation: Translation, source: str) -> str:
    patch, places = dict[int, str](), file_offsets(translation.draft.text, source)
    stale, ruby_ends = stale_ruby(translation), {}
    for ruby in translation.draft.ruby:
        first, last = places.get(ruby.span.start, 0), places.get(ruby.span.end - 1, len(source))
        if not (found := _READING.match(source, last + 1)):
            continue
        if ruby not in stale:
            ruby_ends[last] = found.end() - 1
            continue
        gone = [*range(*found.span("reading"))]
        if source.endswith(("｜", "|"), 0, first):
            gone.append(first - 1)
        elif found["closing"] and source.endswith("<ruby>", 0, first):
            gone += [*range(first - len("<ruby>"), first), *range(*found.span("closing"))]
        patch |= dict.fromkeys(gone, "")
    _add_changes(patch, source, places, translation, ruby_ends)
    return apply(source, (Edit(at, at + 1, new) for at, new in patch.items()))


def misread(translation: Translation, places: Mapping[int, int]) -> set[int]:
    """Return the places of the characters whose ruby would be wrong after the changes."""
    bases = (range(*ruby.span) for ruby in stale_ruby(translation))
    return {places[at] for base in bases for at in base if at in places}


def _word(translation: Translation, draft: Path) -> bytes:
    from kowairo.readers import docx  # Slow to import.

    with open_archive(draft) as archive:
        if not (part := docx.main_part(archive)):
            return b""
        root = archive.xml(part)
        nodes = root.xpath(LIVE_TEXT)
        source = "".join(node.text or "" for node in nodes)
        patch: dict[int, str] = {}
        places = places_of(translation.draft.text, source)
        edges = list(accumulate((len(node.text or "") for node in nodes), initial=0))
        stale, unwanted, kept = misread(translation, places), set(), set[int]()
        for node, (start, end) in zip(nodes, pairwise(edges), strict=True):
            for ruby in node.iterancestors("{*}ruby") if translation.draft.ruby else ():
                if stale.isdisjoint(range(start, end)):
                    kept.update(range(start, end))
                else:
                    unwanted.add(ruby)
        # What is added after a word with ruby goes with the next character.
        _add_changes(patch, source, places, translation, dict.fromkeys(kept))
        for node, (start, end) in zip(nodes, pairwise(edges), strict=True):
            node.text = "".join(map(patch.get, range(start, end), source[start:end]))
        for ruby in unwanted:
            _unwrap(ruby)
        body = etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)
        return archive.with_member(part, body)


def _unwrap(ruby: Element) -> None:
    """Leave only the base word of a Word document's ruby."""
    for node in ruby.findall("{*}rubyBase//{*}t"):
        ruby.addprevious(node)
    if (run := ruby.getparent()) is not None:
        run.remove(ruby)


def _add_changes(
    patch: dict[int, str],
    source: str,
    places: Mapping[int, int],
    translation: Translation,
    ruby_ends: Mapping[int, int | None],
) -> None:
    """Add the changes to `patch`, which has the new text for some characters of a file.

    `ruby_ends` has, for the end of a word with ruby, the character after which words can be added.
    """
    for change in translation.changes:
        old = [places[at] for at in range(*change.span) if at in places]
        patch |= dict.fromkeys(old, "")
        before = places.get(change.span.start - 1)
        if old:
            patch[old[0]] = change.new
        elif before is not None and (at_end := ruby_ends.get(before, before)) is not None:
            patch[at_end] = patch.get(at_end, source[at_end]) + change.new
        elif change.span.end in places:
            at = places[change.span.end]
            patch[at] = change.new + patch.get(at, source[at])


def file_offsets(text: str, source: str) -> Mapping[int, int]:
    """Say where the characters of a book's text lie in its plain-text or Markdown file."""
    return places_of(text, _UNREAD.sub(lambda found: " " * len(found[0]), source))


def places_of(text: str, source: str) -> Mapping[int, int]:
    """Say where the characters of a book's text lie in the source that it was read from."""
    (ours, wanted), (theirs, held) = _solid(text), _solid(source)
    offsets = np.full(len(text), -1)
    index = at = 0
    while index < len(wanted):
        if not held.startswith(wanted[index], at):
            # The source has more here, or the reader made this character from a note.
            found = held.find(wanted[index : index + _CLUE], at, at + _FURTHEST)
            if found < 0:
                index += 1
                continue
            at = found
        run = wanted[index : index + _RUN]
        size = len(run) if held.startswith(run, at) else 1
        offsets[ours[index : index + size]] = theirs[at : at + size]
        index, at = index + size, at + size
    places = _Places(offsets)
    # Spaces and marks were passed over, and an edit by hand may replace those too.
    for mark in re.finditer(r"[^\S\n]|[*_~#>]", text):
        beside = places.get(mark.start() - 1)
        if beside is not None and source[beside + 1 : beside + 2] == mark[0]:
            offsets[mark.start()] = beside + 1
    return places


class _Places(Mapping[int, int]):
    """A view of an array of offsets, in which -1 stands for none."""

    def __init__(self, offsets: Ints) -> None:
        self._offsets = offsets

    def __getitem__(self, at: int) -> int:
        if 0 <= at < len(self._offsets) and self._offsets[at] >= 0:
            return int(self._offsets[at])
        raise KeyError(at)

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self._offsets >= 0).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self._offsets >= 0))


def _solid(text: str) -> tuple[Ints, str]:
    """Return the offsets of the characters that are no space or markup, and those characters."""
    runs = list(_SOLID.finditer(text))
    is_solid = np.zeros(len(text), bool)
    for run in runs:
        is_solid[run.start() : run.end()] = True
    return np.flatnonzero(is_solid), "".join(run[0] for run in runs)
