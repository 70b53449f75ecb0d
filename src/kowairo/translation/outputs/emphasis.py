"""Which words of a draft are emphasised: its own, or those that translate the English's."""

from bisect import insort
from collections.abc import Iterator, Sequence

from kowairo.align import lexicon
from kowairo.book import Run, Span, overlapping
from kowairo.japanese import morphology
from kowairo.patterns import regex
from kowairo.readers.typography import annotated
from kowairo.translation.records import Translation

_WORD = regex(r"[^\W\d_]+")
_STRESSED = regex(r"\W*([a-z]+|I|You)\W*")
"""One word. Other capitals are a ship's name or a title, which Japanese does not stress."""
_CONTENT = ("名詞", "副詞", "形容詞")
"""A stressed verb is mostly an auxiliary, which has no one word in Japanese."""
_DEPENDENT = ("非自立", "接尾")
_COMMON = 0.2
"""How often a word must be the translation, against the commonest one. Any pronoun will do."""


def emphasis(translation: Translation) -> list[Span]:
    """Return the spans in order. Single words are carried over only if the draft marks none."""
    english, draft = annotated(translation.analysis), translation.draft
    own = annotated(draft).emphasis
    spans = list(own)
    for row in translation.drafted_rows:
        runs = [run for run in english.runs(row.english) if any(map(str.isalnum, run.text))]
        stressed = sum(run.emphasised for run in runs)
        if not stressed or row.is_heading or overlapping(own, row.japanese):
            continue
        if stressed == len(runs):
            insort(spans, row.japanese)
        elif not own:
            for start, end in set(_counterparts(runs, row.japanese.of(draft.text))):
                insort(spans, Span(row.japanese.start + start, row.japanese.start + end))
    return spans


def _counterparts(runs: Sequence[Run], japanese: str) -> Iterator[Span]:
    """Yield the nth translation of a word that is stressed at its nth use, if the counts agree."""
    words = [
        (word.lower(), run.emphasised and bool(_STRESSED.fullmatch(run.text)))
        for run in runs
        for word in _WORD.findall(run.text)
    ]
    parsed = morphology.words(japanese)
    for wanted in {word for word, is_stressed in words if is_stressed}:
        [terms] = lexicon.english_terms(wanted, [Span(0, len(wanted))])
        links = lexicon.load().links.get(terms[0], {}) if terms else {}
        found = [word for word in parsed if _translates(word.tag, links)]
        uses = [is_stressed for word, is_stressed in words if word == wanted]
        if len(found) == len(uses):
            pairs = zip(found, uses, strict=True)
            yield from (Span(word.start, word.end) for word, is_stressed in pairs if is_stressed)


def _translates(tag: morphology.Tag, links: dict[str, int]) -> bool:
    if tag.lemma not in links or tag.pos not in _CONTENT or tag.detail in _DEPENDENT:
        return False
    [usual] = morphology.words(max(links, key=links.__getitem__))[:1]
    if "代名詞" in (usual.tag.detail, tag.detail):
        return usual.tag.detail == tag.detail
    return links[tag.lemma] >= _COMMON * max(links.values())
