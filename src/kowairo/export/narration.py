"""The story as it is read aloud: who reads each line, with its emphasis and pauses."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Run
from kowairo.dialogue import choose_chapters, ties, with_full_stop
from kowairo.errors import KowairoError
from kowairo.export import script

NARRATOR = "narrator"

_EXTRAS = {"male": "Man", "female": "Woman", "unknown": "Voice"}
_CHILD_EXTRAS = {"male": "Boy", "female": "Girl"}
_EXTRAS_OF_A_KIND = 2
EXTRA_NAMES = [
    f"{kind} {number}"
    for kind in (*_EXTRAS.values(), *_CHILD_EXTRAS.values())
    for number in range(1, _EXTRAS_OF_A_KIND + 1)
]
_UNSPOKEN = re.compile(r"_(?:(?<!\w_)(?=[^\s_])|(?<=[^\s_]_)(?!\w))|\xad")
"""The mark of italics that run on into another paragraph, and a soft hyphen."""
_SAID = "said|says|asked|asks|replied|replies|answered|answers|added|adds|continued|continues"


@dataclass(frozen=True, slots=True, kw_only=True)
class AudiobookOptions:
    """What an audiobook's maker may choose, as `export.ScriptOptions` describes it."""

    chapters: str | None = None
    drop_tags: bool = False
    walk_ons: int = 0
    one_narrator: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ScriptLine:
    chapter: int
    runs: tuple[Run, ...]
    speaker: str | None
    """None for the narrator, who also reads the lines whose speaker is unknown."""
    quote: Quote | None = None
    ends_scene: bool = False
    """Whether a pause follows."""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


class Audiobook:
    """The lines of an audiobook, and those who read them. The characters in `named` stay apart."""

    def __init__(
        self, analysis: Analysis, options: AudiobookOptions, named: Collection[str] = ()
    ) -> None:
        if options.walk_ons < 0:
            raise KowairoError(f"A walk-on's lines must be 0 or more, not {options.walk_ons}.")
        self._analysis, self._options = analysis, options
        self._tellers = [None if options.one_narrator else c.narrator for c in analysis.chapters]
        self.tellers = set(filter(None, self._tellers))
        """The first-person narrators, who read their own narration."""
        self._extras = _extras(analysis, options.walk_ons, {*named, *self.tellers})
        own = [character for character in analysis.characters if character.id not in self._extras]
        self.cast = [*own, *dict.fromkeys(self._extras.values())]
        """Of the whole book, so that a character has one voice whichever chapters are chosen."""
        self._bare_tag = _bare_tag(analysis)

    def lines(self, *, is_whole: bool = False) -> list[ScriptLine]:
        """Return the chosen chapters, or all, without narration that is only punctuation."""
        analysis, choice = self._analysis, None if is_whole else self._options.chapters
        chosen = None if choice is None else set(choose_chapters(analysis, choice))
        breaks = {span.start: span for span in analysis.scene_breaks}
        lines: list[ScriptLine] = []
        resumed = {artifact.end for artifact in analysis.artifacts}
        for block in script.blocks(analysis):
            if chosen is not None and block.chapter not in chosen:
                continue
            gap = breaks.get(block.span.start)
            if gap and lines and lines[-1].chapter == block.chapter:
                lines[-1] = replace(lines[-1], ends_scene=True)
            if not gap or gap.start == gap.end:
                more = list(self._block(block))
                if block.span.start in resumed and lines and more:
                    more[:1] = _rejoined(lines.pop(), more[0])
                lines += more
        return lines

    def labels(self, spell: Callable[[str], str]) -> dict[str | None, str]:
        """Name each speaker for a tool that tells voices apart by name alone."""
        names: dict[str | None, str] = {}
        for character in self.cast:
            name = label = spell(" ".join(character.name.split()))
            number = 1
            while label in names.values():
                number += 1
                label = f"{name} {number}"
            names[character.id] = label
        return names | {None: spell(NARRATOR)}

    def _block(self, block: script.Block) -> Iterator[ScriptLine]:
        teller = None if block.is_heading else self._tellers[block.chapter]
        lines = []
        for segment in block.segments:
            runs = self._analysis.runs(segment.words)
            if block.is_heading:
                runs = [Run(re.sub("[_*]", "", run.text), False) for run in runs]
            who = segment.quote.speaker if segment.quote else teller
            who = self._extras[who].id if who in self._extras else who
            lines.append(
                ScriptLine(
                    chapter=block.chapter, runs=_tidy(runs), speaker=who, quote=segment.quote
                )
            )
        if self._options.drop_tags:
            lines = self._without_tags(lines)
        return (line for line in lines if line.runs and (line.quote or _has_words(line)))

    def _without_tags(self, lines: list[ScriptLine]) -> list[ScriptLine]:
        """Drop what only says who speaks: "she said", or the name that heads a message."""
        kept: list[ScriptLine] = []
        for line, after in zip(lines, [*lines[1:], None], strict=True):
            before = kept[-1] if kept and kept[-1].quote and kept[-1].speaker else None
            following = after.quote if after and after.speaker else None
            tag = self._bare_tag.match(line.runs[0].text) if line.runs and not line.quote else None
            is_all = tag is not None and tag.end() == len(line.text)
            if not line.quote and following and following.label:
                if _words(line.text) == _words(following.label.of(self._analysis.text)):
                    continue
            elif tag and before and (is_all or tag["stop"]):
                if tag["stop"]:
                    last = before.runs[-1]
                    ending = last._replace(text=with_full_stop(last.text))
                    kept[-1] = replace(before, runs=(*before.runs[:-1], ending))
                rest = line.runs[0]._replace(text=line.runs[0].text[tag.end() :])
                line = replace(line, runs=_tidy([rest, *line.runs[1:]]))
            elif is_all and following:
                continue
            if line.quote and before and before.quote is line.quote:
                kept[-1] = replace(before, runs=_tidy([*before.runs, Run(" ", False), *line.runs]))
            elif line.runs:
                kept.append(line)
        return kept


def _rejoined(before: ScriptLine, after: ScriptLine) -> list[ScriptLine]:
    """Make one line of two in one voice that only a page's end parts."""
    if (before.speaker, bool(before.quote)) != (after.speaker, bool(after.quote)):
        return [before, after]
    return [replace(before, runs=_tidy([*before.runs, Run(" ", False), *after.runs]))]


def _bare_tag(analysis: Analysis) -> re.Pattern[str]:
    names = {name for c in analysis.characters for name in (c.name, *c.aliases)}
    who = "|".join(["he|she|they|I|we", *map(re.escape, sorted(names))])
    tag = rf"(?:(?:{who}) (?:{_SAID})|(?:{_SAID}) (?:{who}))"
    return re.compile(rf"[\W_]*{tag}(?:(?P<stop>\.)(?= |$)|[\s,:;—–-]*$)", re.IGNORECASE)


def _extras(analysis: Analysis, most: int, apart: Collection[str]) -> dict[str | None, Character]:
    """Cast each walk-on as one of a few extras, and as another than those they talk with."""
    counts = Counter(quote.speaker for quote in analysis.quotes)
    talk = ties(analysis) if most else Counter()
    extras: dict[str | None, Character] = {}
    for c in analysis.characters:
        if not 0 < counts[c.id] <= most or c.id in apart:
            continue
        is_child = c.age == "child" and c.gender in _CHILD_EXTRAS
        kind = (_CHILD_EXTRAS if is_child else _EXTRAS)[c.gender]
        clashes = Counter[str]()
        for other, extra in extras.items():
            clashes[extra.name] += talk[c.id, str(other)] + talk[str(other), c.id]
        names = (name for name in EXTRA_NAMES if name.startswith(kind))
        name = min(names, key=clashes.__getitem__)
        age = c.age if is_child else "adult"
        extras[c.id] = Character(id=f"extra: {name}", name=name, gender=c.gender, age=age)
    return extras


def _tidy(runs: list[Run]) -> tuple[Run, ...]:
    """Collapse white space, and move it out of the emphasised runs."""
    tidied: list[Run] = []
    for run in runs:
        text = _UNSPOKEN.sub("", run.text)
        is_emphasised = run.emphasised and any(map(str.isalnum, text))
        before, words, after = text.partition(text.strip()) if is_emphasised else ("", text, "")
        tidied += [Run(before, False), Run(words, is_emphasised), Run(after, False)]
    joined = [
        Run(_collapsed("".join(run.text for run in alike)), is_emphasised)
        for is_emphasised, alike in groupby((r for r in tidied if r.text), lambda r: r.emphasised)
    ]
    if joined:
        joined[0] = joined[0]._replace(text=joined[0].text.lstrip(" ,;:"))
        joined[-1] = joined[-1]._replace(text=joined[-1].text.rstrip())
    return tuple(run for run in joined if run.text)


def _collapsed(text: str) -> str:
    """Make each stretch of white space one space, several times as fast as a pattern would."""
    return " ".join(f"|{text}|".split())[1:-1]


def _has_words(line: ScriptLine) -> bool:
    return any(map(str.isalnum, line.text))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
