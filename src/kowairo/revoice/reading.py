"""Reading a draft, with its alignment, into lines: who speaks to whom, and the words they use."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from kowairo.align.records import AlignedLine, Alignment
from kowairo.analysis import DOUBTFUL_BELOW, Analysis
from kowairo.book import Book, Span
from kowairo.files.memo import NO_MEMO, Memo
from kowairo.japanese.lexicon import NameFinder
from kowairo.japanese.parsing import Parse
from kowairo.japanese.pronouns import AFTER_A_PERSON
from kowairo.japanese.speech import CLOSERS, Edit, Speech, apply, blank_quotations
from kowairo.patterns import regex
from kowairo.revoice.lines import NARRATION, PLAIN, POLITE, TRAITS, Line, ParsedSpeech, Use


def read_lines(
    analysis: Analysis,
    draft: Book,
    alignment: Alignment,
    memo: Memo = NO_MEMO,
    parsed: Mapping[str, Parse] = {},
) -> list[Line]:
    """Return the speech and the first-person narration of a draft, in order."""
    reader = Reader(alignment.names, memo, parsed)
    starts = [chapter.span.start for chapter in analysis.chapters]
    aligned = _joined(alignment.lines)
    lines, chapter = list(_narration(analysis, draft, alignment, starts, memo)), 0
    for index, source in enumerate(aligned):
        quotes = [analysis.quotes[number] for number in source.quotes]
        surest = max(quotes, key=lambda quote: quote.confidence, default=None)
        chapter = bisect_right(starts, surest.start) - 1 if surest else chapter
        passages = tuple(ParsedSpeech(span.of(draft.text), span.start) for span in source.spans)
        line = Line(
            passages=passages,
            speaker=source.speaker,
            listener=source.addressee or _listener(aligned, index),
            certainty=surest.confidence if surest and source.speaker else 0.0,
            rivals=dict(surest.alternatives) if surest else {},
            confirmed=bool(surest and surest.confirmed),
            matched=source.confidence,
            english=" ".join(quote.words(analysis.text) for quote in quotes),
            quotes=source.quotes,
            chapter=chapter,
            obstacle=_obstacle(source, passages, draft.text),
        )
        lines.append(reader.with_uses(line))
    return sorted(lines, key=lambda line: line.span)


def _joined(lines: Sequence[AlignedLine]) -> list[AlignedLine]:
    """Join the lines that translate one English speech, so that it changes as a whole."""
    joined: list[AlignedLine] = []
    for line in lines:
        last = joined[-1] if joined else line
        is_sure = all(x.marked and x.confidence >= DOUBTFUL_BELOW for x in (last, line))
        is_same = (last.quotes, last.speaker) == (line.quotes, line.speaker)
        if joined and is_sure and is_same and last.spans[-1].end <= line.spans[0].start:
            quoted = max(last.quoted, line.quoted)
            joined[-1] = replace(last, spans=last.spans + line.spans, quoted=quoted)
        else:
            joined.append(line)
    return joined


_NEAR = 300
"""The characters within which one line tells whom the next is said to."""


def _listener(lines: Sequence[AlignedLine], index: int) -> str | None:
    """Return whom a line with no addressee must be said to, from the lines on either side."""
    line = lines[index]
    for other in (*lines[max(0, index - 1) : index], *lines[index + 1 : index + 2]):
        gap = max(
            other.spans[0].start - line.spans[-1].end, line.spans[0].start - other.spans[-1].end
        )
        if gap <= _NEAR and other.speaker == line.speaker and other.addressee:
            return other.addressee
        if gap <= _NEAR and other.addressee == line.speaker and other.speaker:
            return other.speaker
    return None


_UNMARKED_QUOTATION = 0.25
_TAG = regex("(?:言っ|尋ね|答え|叫ん|訊い|続け|つぶやい|呟い|ささやい)[ただ](?:。|$)")
_BLANK = regex(r"\s")


def _obstacle(line: AlignedLine, passages: Sequence[ParsedSpeech], text: str) -> str:
    if not line.quotes:
        return "No English line was found for it."
    if not line.marked:
        return "It has no quotation marks, and may be narration."
    if line.confidence < DOUBTFUL_BELOW:
        return "It is not sure which English line this translates."
    for span in line.spans:
        is_open = text.endswith(tuple(CLOSERS), 0, span.start)
        is_closed = text.startswith(tuple(CLOSERS.values()), span.end)
        if is_open and not is_closed and _TAG.search(text, *span):
            return "Its closing mark is missing, and it seems to run into the narration."
    # `Speech` blanks what the Japanese sets off, so the rest of an English quotation is unmarked.
    blanked = sum(
        len(_BLANK.findall(p.speech.text)) - len(_BLANK.findall(p.text)) for p in passages
    )
    if line.quoted - blanked / sum(len(p.text) for p in passages) > _UNMARKED_QUOTATION:
        return "It quotes someone, and no marks show where."
    return ""


class _Reading(NamedTuple):
    uses: tuple[Use, ...]
    parses: list[Parse]


class Reader:
    """Parses lines of speech. One that is in the memo is not even cut into words."""

    def __init__(
        self, names: Mapping[str, Sequence[str]], memo: Memo, parsed: Mapping[str, Parse] = {}
    ) -> None:
        """`parsed` has any passages that are parsed already, by their text."""
        self._finder, self._memo, self._parsed = NameFinder(names), memo.given(names), parsed

    def with_uses(self, line: Line) -> Line:
        inputs = line.texts, line.speaker, line.listener
        uses, parses = self._memo(inputs, _Reading, lambda: self._read(line))
        _adopt(line, parses)
        return replace(line, uses=uses)

    def _read(self, line: Line) -> _Reading:
        parses = [self._parsed.get(p.text) or _parse(p) for p in line.passages]
        _adopt(line, parses)
        return _Reading(tuple(_uses(line, self._finder)), parses)


def _parse(passage: ParsedSpeech) -> Parse:
    return Parse(passage.clauses, passage.pronouns, passage.idioms, passage.has_role)


def _adopt(line: Line, parses: Sequence[Parse]) -> None:
    """Fill the cached properties of a line's passages."""
    for passage, parse in zip(line.passages, parses, strict=True):
        vars(passage).update(parse._asdict())


def _uses(line: Line, finder: NameFinder) -> Iterator[Use]:
    for passage in line.passages:
        yield from _pronoun_uses(passage, line.listener)
        for named, match in finder.find(passage.speech.text, line.listener):
            if named != line.speaker and _takes_suffix(passage.speech, match):
                span = passage.span(*match.span())
                yield Use("suffix", match[2] or "", span, match[1], named=named)
    if line.styles:
        is_polite = 2 * sum(line.styles) >= len(line.styles)
        yield Use("politeness", POLITE if is_polite else PLAIN, line.span, line.listener)


def _pronoun_uses(passage: ParsedSpeech, listener: str | None) -> Iterator[Use]:
    for pronoun in passage.pronouns:
        span = passage.span(pronoun.start, pronoun.end)
        yield Use(
            TRAITS[pronoun.person - 1], pronoun.stem + pronoun.suffix, span, listener, pronoun
        )


_NAMING = regex("名前|名は|[呼よ][ばびぶべん]")
_QUOTING = ("という", "と言", "といい", "と申", "って")
_JOINERS = ("・", "＝", "=", "･")


def _takes_suffix(speech: Speech, match: re.Match[str]) -> bool:
    """Return whether a name stands for a person, whole, with no title, and not as a word."""
    text = speech.text
    if text.startswith(_JOINERS + _QUOTING, match.end()):
        return False
    if not (AFTER_A_PERSON.match(text, match.end()) and speech.breaks_at(match.start())):
        return False
    index = speech.index(match.start())
    before = speech.joined(index)
    if before and (before.surface.endswith(_JOINERS) or before.tag.pos in ("名詞", "接頭詞")):
        return False
    sentence = (*speech.earlier(index), *speech.later(index))
    return not _NAMING.search("".join(word.surface for word in sentence))


_FIRST_PERSON = regex(r"\b(?:I|[Mm](?:e|y|ine|yself)|[Ww]e|us|[Oo]ur(?:s|selves)?)\b")


def _narration(
    analysis: Analysis, draft: Book, alignment: Alignment, starts: Sequence[int], memo: Memo
) -> Iterator[Line]:
    """Yield the Japanese paragraphs in whose English a narrator speaks of themselves."""
    if not any(chapter.narrator for chapter in analysis.chapters):
        return
    english = _without(analysis.text, [span for quote in analysis.quotes for span in quote.spans])
    japanese = _without(draft.text, [span for line in alignment.lines for span in line.spans])
    for bead in (bead for bead in alignment.beads if bead.english):
        start = analysis.paragraphs[bead.english[0]].start
        end = analysis.paragraphs[bead.english[-1]].end
        chapter = bisect_right(starts, start) - 1
        narrator = analysis.chapters[chapter].narrator
        if narrator and _FIRST_PERSON.search(english, start, end):
            for span in draft.paragraphs[bead.japanese.start : bead.japanese.stop]:
                passage = ParsedSpeech(span.of(japanese), span.start)
                inputs = passage.text, passage.start
                if uses := memo(inputs, list[Use], partial(_first_persons, passage)):
                    yield Line(
                        passages=(passage,),
                        speaker=narrator,
                        listener=NARRATION,
                        chapter=chapter,
                        is_narration=True,
                        uses=tuple(uses),
                    )


def _first_persons(passage: ParsedSpeech) -> list[Use]:
    return [use for use in _pronoun_uses(passage, NARRATION) if use.trait == "first_person"]


_SENTENCE_END = regex("(?:(です|でした|ます|ました|ません|でしょう)|[ただるい])。")
_ASIDE = regex("（[^）]*）")


def narration_styles(draft: Book, alignment: Alignment) -> list[tuple[int, bool]]:
    """Return, for each sentence of narration, where its paragraph starts and if it is polite."""
    text = _without(draft.text, [span for line in alignment.lines for span in line.spans])
    return [
        (span.start, bool(end[1]))
        for span in draft.paragraphs
        for end in _SENTENCE_END.finditer(_ASIDE.sub("", blank_quotations(span.of(text))))
    ]


def _without(text: str, spans: list[Span]) -> str:
    return apply(text, (Edit(start, end, " " * (end - start)) for start, end in spans))
