"""What a translator is told: why a form is expected, and how steadily each character speaks."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from rapidfuzz.distance import Levenshtein

from kowairo.align.lexicon import KATAKANA, spelling
from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.revoice.choices import Choice
from kowairo.revoice.lines import PLAIN, POLITE, Line, Trait, Use, word_of
from kowairo.revoice.records import CharacterReport, Consistency, Finding, Reversal
from kowairo.revoice.rewrite import kind_of


def _shown(use: Use, form: str) -> str:
    if use.trait == "politeness":
        return {POLITE: "です・ます", PLAIN: "the plain style"}[form]
    return use.written_as(form) if use.trait == "suffix" else form


def explain(line: Line, use: Use, choice: Choice, names: Mapping[str, str]) -> str:
    """Say what is there, what is expected and why: "Oz: 私 here, わし in 15 other places"."""
    who = names[line.speaker or ""]
    if line.is_narration:
        who += ", narrating"
    elif line.listener and line.listener in names and use.trait != "first_person":
        who += f" to {names[line.listener]}"
    expected = _shown(use, choice.form)
    grounds = {
        "user": f"you have set {expected}",
        "translator": f"{expected} in {choice.seen:,} other place{'s' * (choice.seen != 1)}",
        "model": f"the English suggests {expected}",
    }
    here = "" if use.form == choice.form else f"{_shown(use, use.form)} here, "
    return f"{who}: {here}{grounds[choice.source]}."


def finding(line: Line, use: Use, choice: Choice, names: Mapping[str, str], text: str) -> Finding:
    is_style = use.trait == "politeness"
    return Finding(
        span=use.span,
        kind=kind_of(use, choice.form),
        found=use.form if is_style else use.span.of(text),
        expected=choice.form if is_style else use.written_as(choice.form),
        confidence=choice.confidence,
        reason=explain(line, use, choice, names),
        speaker=line.speaker,
        listener=line.listener if line.listener in names else None,
    )


_RARER = 3
_KATAKANA_WORD = regex("[ァ-ヺ][ァ-ヺー]+")


def variant_names(text: str, spellings: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """Yield each rare spelling of a name that sounds like a far commoner one of the same person."""
    places = defaultdict(list)
    for word in _KATAKANA_WORD.finditer(text):
        places[word[0]].append(Span(*word.span()))
    usual: dict[str, str] = {}
    for names in spellings.values():
        for rare, common in permutations(filter(KATAKANA.fullmatch, names), 2):
            is_rarer = 0 < _RARER * len(places[rare]) <= len(places[common])
            is_near = Levenshtein.distance(rare, common) == 1 or spelling(rare) == spelling(common)
            if is_rarer and is_near and len(places[common]) > len(places[usual.get(rare, "")]):
                usual[rare] = common
    for rare, common in usual.items():
        few, many = len(places[rare]), len(places[common])
        for span in places[rare]:
            yield Finding(
                span=span,
                kind="name",
                found=rare,
                expected=common,
                confidence=round(0.8 * many / (many + few + 2), 3),
                reason=f"{rare} here, {common} in {many:,} other places.",
            )


def report(before: Sequence[Line], after: Sequence[Line]) -> tuple[CharacterReport, ...]:
    """Compare each speaker's lines with their rewrites. Those with the most lines come first."""
    pairs: defaultdict[str, list[tuple[Line, Line]]] = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        if old.speaker and not old.is_narration:
            pairs[old.speaker].append((old, new))
    reports = []
    for id, rows in pairs.items():
        olds, news = zip(*rows, strict=True)
        reports.append(
            CharacterReport(
                id=id,
                lines=len({quote for line in olds for quote in line.quotes}),
                before=_measure(olds),
                after=_measure(news),
                reversals=tuple(_reversals(olds, news)),
            )
        )
    return tuple(sorted(reports, key=lambda entry: -entry.lines))


def commonest_share(uses: Iterable[tuple[Hashable, Hashable]]) -> float | None:
    """Return the share of (group, word) pairs whose word is the commonest of its group."""
    counts = Counter(uses)
    best: dict[Hashable, int] = {}
    for (group, _), count in counts.items():
        best[group] = max(count, best.get(group, 0))
    return sum(best.values()) / counts.total() if counts else None


def _measure(lines: Sequence[Line]) -> Consistency:
    first, second = (
        [(u.other, word_of(u.form)) for line in lines for u in line.uses if u.trait == trait]
        for trait in ("first_person", "second_person")
    )
    return Consistency(
        first_persons=dict(Counter(word for _, word in first).most_common()),
        second_persons=dict(Counter(word for _, word in second).most_common()),
        first_person=commonest_share(first),
        second_person=commonest_share(second),
        politeness=commonest_share((x.listener, style) for x in lines for style in x.styles),
    )


def _reversals(olds: Sequence[Line], news: Sequence[Line]) -> Iterator[Reversal]:
    old, new = (_by_listener(lines) for lines in (olds, news))
    for (trait, other), uses in old.items():
        before = Counter(use.form for use in uses)
        after = Counter(use.form for use in new.get((trait, other), ()))
        was, now = (
            max(before, key=before.__getitem__),
            max(after, key=after.__getitem__, default=""),
        )
        if after[now] > after[was] and before[was] > before[now]:
            yield Reversal(
                listener=None if trait == "suffix" else other,
                name=other if trait == "suffix" else None,
                kind=kind_of(uses[0]._replace(form=was), now),
                before=was,
                after=now,
                uses=before[was],
            )


def _by_listener(lines: Sequence[Line]) -> dict[tuple[Trait, str | None], list[Use]]:
    groups = defaultdict(list)
    for use in (use for line in lines for use in line.uses):
        groups[use.trait, use.other].append(use)
    return groups
