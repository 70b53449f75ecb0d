"""Finding a passage of one edition of a book in the next.

Whole paragraphs are linked first. Only those left over on both sides are compared loosely, and
there every line competes, corrected or not, so a line that both editions have is never taken for
one that was cut.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from kowairo.analysis import Quote
from kowairo.analysis.corrections import AnchoredCorrection
from kowairo.book import Book, Span
from kowairo.corrections.diff import DISTINCTIVE, Words, grams, letters, link
from kowairo.corrections.lines import MARKS
from kowairo.patterns import regex

# Japanese has no spaces, so each of its characters counts as a word.
_CJK = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = regex(rf"[{_CJK}]|(?:[^\W_{_CJK}][\u0300-\u036f]*)+")
_INNER_CAPITAL = regex(r"(?:(?<=[a-z,]\s)|(?<=[MD]r\.\s)|(?<=Mrs\.\s))[A-Z]\w+")
_PUNCTUATION = regex(rf"[^\w\s{MARKS}]*")
_RUN_ON = regex(r",|.\W+[a-z]")
_CLAUSE_END = regex(r"[.,;:!?…—。、！？]|--")
_RENAMED = "§"
"""Stands for any name that only one of the editions uses."""

_TELLING = 24
"""The letters at which a line is recognised with none of its context."""
_NEAR = 3
"""The paragraphs within which a linked one shows that a line has stayed where it was."""
_CONTEXT = 25
_EDGE = 6
"""The words compared on each side of a line: loosely, and exactly."""
_REWORDED, _RETOUCHED, _SAME_PLACE = 0.6, 0.85, 0.5
"""The similarity needed of a line in its place, of one that has moved, and of their contexts."""


def is_same_book(first: str, second: str) -> bool:
    """Whether two texts are editions of one book: a tenth of the shorter is in the longer."""
    if first == second:
        return True
    shorter, longer = sorted(
        ({hash(g) for g in grams(_words(t), 5)} for t in (first, second)), key=len
    )
    return len(shorter & longer) >= len(shorter) / 10


class _Line(NamedTuple):
    """A quote or a marked passage, with what it is compared by."""

    span: Span
    paragraph: int
    words: Words
    clauses: frozenset[Words]
    before: Words
    after: Words
    narration: frozenset[str]
    """The words of the rest of its paragraph, which is where its tag is."""
    runs_on: bool
    """Whether its sentence goes on after it, as in “No,” he said."""


class _Edition:
    """A book's story as a list of words, without their case, punctuation or line breaks."""

    def __init__(self, book: Book, names: Counter[str], renamed: set[str]) -> None:
        self.text, self.paragraphs = book.text, book.paragraphs
        self.names = {_fold(name) for name in names} | {_RENAMED}
        self.words: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.keys: list[Words] = []
        for paragraph in book.paragraphs:
            first = len(self.words)
            for match in _WORD.finditer(book.text, *paragraph):
                word = _RENAMED if match[0] in renamed else _fold(match[0])
                if word == _RENAMED and len(self.words) > first and self.words[-1] == word:
                    self.ends[-1] = match.end()
                    continue
                self.words.append(word)
                self.starts.append(match.start())
                self.ends.append(match.end())
            self.keys.append(tuple(self.words[first:]))

    def paragraph_at(self, offset: int) -> int:
        return bisect_right(self.paragraphs, offset, key=lambda paragraph: paragraph.end)

    def within(self, span: Span) -> range:
        """Return the indexes of the words that a span touches."""
        return range(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))

    def around(self, first: int, stop: int) -> Span:
        """Return the span of some words, with the punctuation that closes them."""
        closing = _PUNCTUATION.match(self.text, self.ends[stop - 1])
        return Span(self.starts[first], closing.end() if closing else self.ends[stop - 1])

    def line(self, spans: Sequence[Span]) -> _Line:
        span = Span(spans[0].start, spans[-1].end)
        own, whole = [i for part in spans for i in self.within(part)], self.within(span)
        paragraph = self.paragraph_at(span.start)
        clauses: list[list[str]] = [[]]
        for index in own:
            if _CLAUSE_END.search(self.text, self.ends[index - 1], self.starts[index]):
                clauses.append([])
            clauses[-1].append(self.words[index])
        rest = set(self.within(self.paragraphs[paragraph])).difference(own)
        return _Line(
            span,
            paragraph,
            words=tuple(self.words[index] for index in own),
            clauses=frozenset(tuple(clause) for clause in clauses if clause),
            before=tuple(self.words[max(0, whole.start - _CONTEXT) : whole.start]),
            after=tuple(self.words[whole.stop : whole.stop + _CONTEXT]),
            narration=frozenset(self.words[index] for index in rest),
            runs_on=bool(_RUN_ON.match(self.text, span.end - 1, self.paragraphs[paragraph].end)),
        )

    def occurrences(self, words: Words, paragraphs: Iterable[int]) -> Iterator[range]:
        for paragraph in paragraphs:
            if words and words[0] in (key := self.keys[paragraph]):
                base = self.within(self.paragraphs[paragraph]).start
                for at, gram in enumerate(grams(key, len(words)), base):
                    if gram == words:
                        yield range(at, at + len(words))


class Revision:
    """What became of each passage of a book when it was edited, or read differently."""

    def __init__(self, old: Book, new: Book) -> None:
        had, has = _names(old.text), _names(new.text)
        self._old = _Edition(old, had, _only_in(had, old.text, new.text))
        self._new = _Edition(new, has, _only_in(has, new.text, old.text))
        self._links, contested = link(self._old.keys, self._new.keys)
        taken = set(self._links.values())
        self._old_rest = {p for p in range(len(old.paragraphs)) if p not in self._links} - contested
        self._new_rest = {p for p in range(len(new.paragraphs)) if p not in taken}

    def unchanged(self, span: Span) -> Span | None:
        """Return where a span is now, if its paragraph has the same words as before."""
        old, new = self._old, self._new
        paragraph = old.paragraph_at(span.start)
        if old.text == new.text:
            return span if new.within(span) or paragraph in self._links else None
        if paragraph not in self._links:
            return None
        source, target = old.paragraphs[paragraph], new.paragraphs[self._links[paragraph]]
        if self.is_verbatim(span):
            shift = target.start - source.start
            return Span(span.start + shift, min(span.end + shift, target.end))
        own, shift = old.within(span), new.within(target).start - old.within(source).start
        if own:
            stop = min(own.stop, old.within(source).stop)
            return new.around(own.start + shift, stop + shift)
        words = span.of(old.text)
        at = new.text.find(words, *target)
        return Span(at, at + len(words)) if target.of(new.text).count(words) == 1 else None

    def is_verbatim(self, span: Span) -> bool:
        """Whether a span's paragraph is the same as before to the last mark."""
        old, new = self._old, self._new
        paragraph = old.paragraph_at(span.start)
        return old.text == new.text or (
            paragraph in self._links
            and old.paragraphs[paragraph].of(old.text)
            == new.paragraphs[self._links[paragraph]].of(new.text)
        )

    def quotes(self, old: Sequence[Quote], new: Sequence[Quote]) -> dict[int, Span]:
        """Return where each old quote is now, by its index, if it is still there."""
        found = {i: self.unchanged(Span(quote.start, quote.end)) for i, quote in enumerate(old)}
        changed = {
            index: self._old.line(quote.spans)
            for index, quote in enumerate(old)
            if not found[index] and self._old.paragraph_at(quote.start) in self._old_rest
        }
        candidates, rivals = _Index(self._changed(new)), _Index(changed.values())
        found |= {i: self._mutual_best(line, candidates, rivals) for i, line in changed.items()}
        return {index: span for index, span in found.items() if span}

    def passage(self, span: Span, quotes: Sequence[Quote]) -> Span | None:
        """Return where some marked words are now. `quotes` are those of the new edition."""
        old, new = self._old, self._new
        if old.text == new.text or old.paragraph_at(span.start) not in self._old_rest:
            return self.unchanged(span)
        line = old.line([span])
        places = list(new.occurrences(line.words, self._new_rest))
        found = [new.line([new.around(at.start, at.stop)]) for at in places]
        twins = [at for at in old.occurrences(line.words, self._old_rest) if at != old.within(span)]
        rivals = _Index([line, *(old.line([old.around(at.start, at.stop)]) for at in twins)])
        return (
            self._mutual_best(line, _Index(found), rivals)
            or self._mutual_best(line, _Index(self._changed(quotes)), rivals)
            or self._mutual_best(line, _Index(self._resembling(line)), rivals)
        )

    def restored(self, anchor: AnchoredCorrection) -> Span | None:
        """Return where a passage that had no place in the old edition stands in the new one."""
        new = self._new
        before, words, after = (_words(t) for t in (anchor.before, anchor.words, anchor.after))
        before, after = before[-_EDGE:], after[:_EDGE]
        fits = []
        for at in new.occurrences(words, range(len(new.paragraphs))):
            sides = (tuple(new.words[max(0, at.start - len(before)) : at.start]) == before) + (
                tuple(new.words[at.stop : at.stop + len(after)]) == after
            )
            # Text that the old edition had too is some other line, unless all around it agrees.
            is_new = new.paragraph_at(new.starts[at.start]) in self._new_rest
            if sides == 2 or (is_new and (sides or letters(words) >= _TELLING)):
                fits.append((sides, new.around(at.start, at.stop)))
        best = [span for sides, span in fits if sides == max(fits)[0]]
        return best[0] if len(best) == 1 else None

    def place(self, offset: int) -> Span:
        """Return the new text that stands where an old paragraph did. It is empty after a cut."""
        paragraphs, paragraph = self._new.paragraphs, self._old.paragraph_at(offset)
        if paragraph in self._links:
            first = stop = self._links[paragraph]
        else:
            earlier = bisect_left(self._linked, paragraph)
            first = stop = self._links[self._linked[earlier - 1]] + 1 if earlier else 0
        while stop in self._new_rest:
            stop += 1
        start = paragraphs[min(first, len(paragraphs) - 1)].start if paragraphs else 0
        return Span(start, paragraphs[stop - 1].end if stop > first else start)

    @cached_property
    def _linked(self) -> list[int]:
        return sorted(self._links)

    def _changed(self, quotes: Sequence[Quote]) -> Iterator[_Line]:
        new = self._new
        return (new.line(q.spans) for q in quotes if new.paragraph_at(q.start) in self._new_rest)

    def _resembling(self, line: _Line) -> Iterator[_Line]:
        """Yield the words most like a passage in each paragraph that stands in its place."""
        new, place = self._new, self.place(line.span.start)
        for paragraph in range(new.paragraph_at(place.start), new.paragraph_at(place.end)):
            fit = fuzz.partial_ratio_alignment(line.words, new.keys[paragraph])
            if fit and fit.dest_start < fit.dest_end:
                base = new.within(new.paragraphs[paragraph]).start
                yield new.line([new.around(base + fit.dest_start, base + fit.dest_end)])

    def _mutual_best(self, line: _Line, candidates: "_Index", rivals: "_Index") -> Span | None:
        best = _sole_best({c: self._score(line, c) for c in candidates.like(line)})
        if best and _sole_best({r: self._score(r, best) for r in rivals.like(best)}) == line:
            return best.span
        return None

    def _score(self, old: _Line, new: _Line) -> float:
        """Return how well a new line continues an old one, or 0 if it may be another line."""
        if self._is_retagged(old, new):
            return 0
        likeness = Indel.normalized_similarity(old.words, new.words)
        shared = letters(word for clause in old.clauses & new.clauses for word in clause)
        is_shortened = new.clauses <= old.clauses and shared >= DISTINCTIVE
        if old.clauses <= new.clauses or is_shortened:
            likeness = max(likeness, _RETOUCHED)
        sides = [
            max(Indel.normalized_similarity(*context), self._is_beside(old, new, step))
            for context, step in (((old.before, new.before), -1), ((old.after, new.after), 1))
        ]
        is_telling = min(letters(old.words), letters(new.words)) >= _TELLING
        is_near = any(
            self._links.get(old.paragraph + step * a) == new.paragraph + step * b
            for step in (-1, 1)
            for a, b in product(range(1, _NEAR + 1), repeat=2)
        )
        is_intact = self._old.keys[old.paragraph] == self._new.keys[new.paragraph]
        if (likeness >= _REWORDED and max(sides) >= _SAME_PLACE) or (
            likeness >= _RETOUCHED and is_near
        ):
            # Two lines of one paragraph have the same neighbours, and differ in their contexts.
            nearby = Indel.normalized_similarity(old.before + old.after, new.before + new.after)
            return likeness + is_intact + (sum(sides) + nearby) / 3
        # The context of a line that has moved is chance, and must not choose between twins.
        return likeness + is_intact if likeness >= _RETOUCHED and is_telling else 0

    def _is_retagged(self, old: _Line, new: _Line) -> bool:
        """Whether two lines' tags say that they are different lines, whatever their words."""
        was, now = old.narration & self._old.names, new.narration & self._new.names
        if was and now and was.isdisjoint(now) and _RENAMED not in was | now:
            return True
        # Anyone may say "No", so the tag is all that such a line is known by.
        is_tag_gone = 2 * len(old.narration & new.narration) < len(old.narration)
        return letters(old.words) < DISTINCTIVE and (old.runs_on != new.runs_on or is_tag_gone)

    def _is_beside(self, old: _Line, new: _Line, step: int) -> bool:
        return self._links.get(old.paragraph + step) == new.paragraph + step


class _Index:
    """Lines by their clauses and pairs of words, to save comparing each with all the others."""

    def __init__(self, lines: Iterable[_Line]) -> None:
        self._lines: dict[Words, list[_Line]] = defaultdict(list)
        for line in lines:
            for feature in _features(line):
                self._lines[feature].append(line)

    def like(self, line: _Line) -> Iterable[_Line]:
        found = (other for feature in _features(line) for other in self._lines.get(feature, ()))
        return {other.span: other for other in found}.values()


def _features(line: _Line) -> set[Words]:
    return {line.words[:2], line.words[-2:], *line.clauses, *grams(line.words, 3)}


def _sole_best(scores: dict[_Line, float]) -> _Line | None:
    top = max(scores.values(), default=0)
    best = [line for line, score in scores.items() if 0 < score == top]
    return best[0] if len(best) == 1 else None


def _names(text: str) -> Counter[str]:
    return Counter(name.strip("_") for name in _INNER_CAPITAL.findall(text))


def _only_in(names: Counter[str], text: str, other: str) -> set[str]:
    """Return the names that one edition repeats and the other has lost, but for a stray few."""
    if text == other:
        return set()
    here, there = (Counter(_WORD.findall(edition)) for edition in (text, other))
    return {name for name in names if here[name] > max(1, 5 * there[name])}


def _fold(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word).casefold()


def _words(text: str) -> Words:
    return tuple(map(_fold, _WORD.findall(text)))
