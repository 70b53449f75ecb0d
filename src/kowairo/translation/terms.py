"""The names and recurring terms of a book: what its glossary may need to hold."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from kowairo.align import lexicon as bilingual
from kowairo.analysis import Analysis
from kowairo.book import Span
from kowairo.english import lexicon
from kowairo.english.tokens import Document, parse
from kowairo.mentions.finder import find_mentions
from kowairo.mentions.names import name_of
from kowairo.mentions.records import Mention, MentionKind
from kowairo.patterns import regex

_AROUND = 4
_INSIDE_A_SENTENCE = regex(r"(?<=[a-z,] )[A-Z][a-z]+\b")
_FEWEST_CAPITALS = 3
_WORDS = regex(r"\b[a-z]{3,}(?:[ -][a-z]{3,})*\b")
_FEWEST_USES, _MOST_TERMS = 6, 70
_KEYNESS = 8
"""How many times commoner than in other fiction a word must be to count as the book's own."""


def find_names(analysis: Analysis) -> dict[str, str]:
    """Return the names, the commonest first, each with a few words in which it occurs.

    A person's name is taken a word at a time, so that a family shares one spelling. A place, or
    a name such as "the White Rabbit", is taken whole. Outside the cast, a name counts only if it
    recurs, and a common word only if it often has a capital inside a sentence, as a ship's does.
    """
    aliases = [name for c in analysis.characters for name in (c.name, *c.aliases)]
    cast = {part for alias in aliases for part in name_of(alias).parts}
    document = parse(analysis, analysis.quotes)
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for mention in find_mentions(document, aliases):
        if mention.kind == MentionKind.NAME:
            for name in _names(document, mention, cast):
                counts[name] += 1
                if name not in examples:
                    examples[name] = _example(document, mention)
    story = _story(analysis)
    words, capitals = Counter(document.words), Counter(_INSIDE_A_SENTENCE.findall(story))
    known = {word for name in counts for word in name.split()}
    for name, count in capitals.items():
        is_title = name.lower() in lexicon.PERSON_NOUNS or name_of(f"{name} X").title
        if count >= _FEWEST_CAPITALS and name not in known and not is_title:
            counts[name], examples[name] = count, _context(story, name)
    return {
        name: examples[name]
        for name, count in counts.most_common()
        if (name.lower() in cast and (capitals[name] or count >= words[name.lower()]))
        or (count > 1 and not words[name.lower()])
        or capitals[name] >= max(_FEWEST_CAPITALS, words[name.lower()])
    }


def find_terms(analysis: Analysis) -> dict[str, str]:
    """Return the words and pairs of words that this book uses far more than other fiction does."""
    story = _story(analysis)
    runs = [re.split("[ -]", run) for run in _WORDS.findall(re.sub(r"\w*[A-Z’']\w*", "|", story))]
    counts = Counter(word for run in runs for word in run)
    usual = bilingual.load().english
    scale = counts.total() / sum(usual.values())
    keyness = {}
    for word, count in counts.items():
        if count >= _FEWEST_USES // 2 and (stems := _stems(word)):
            keyness[word] = count / (1 + scale * usual.get(stems[0], 0))
    scores = Counter(
        {
            w: counts[w] * k**0.5
            for w, k in keyness.items()
            if k >= _KEYNESS and counts[w] >= _FEWEST_USES
        }
    )
    for pair, count in Counter(pair for run in runs for pair in pairwise(run)).items():
        rarer, commoner = sorted((keyness.get(word, 0) for word in pair), reverse=True)
        is_bound = count >= max(_FEWEST_USES, min(counts[word] for word in pair) / 4)
        if is_bound and rarer >= _KEYNESS and commoner >= 2:
            scores[" ".join(pair)] = count * rarer**0.5
    terms = [
        term
        for term, _ in scores.most_common()
        if not term.endswith(("ed", "ly")) and not (term[-1] == "s" and term[:-1] in scores)
    ]
    return {term: _context(story, term) for term in terms[:_MOST_TERMS]}


def _stems(word: str) -> list[str]:
    return bilingual.english_terms(word, [Span(0, len(word))])[0]


def _story(analysis: Analysis) -> str:
    return "\n".join(map(analysis.words, analysis.paragraphs))


def _context(story: str, term: str) -> str:
    found = re.search(rf"\b{term.replace(' ', '[ -]')}\b", story)
    assert found is not None
    before = story[max(0, found.start() - 60) : found.start()].split()[-_AROUND:]
    return " ".join([*before, *story[found.start() : found.end() + 60].split()[: _AROUND + 1]])


def _names(document: Document, mention: Mention, cast: set[str]) -> Iterator[str]:
    parts = mention.name.parts
    places = [at for at in range(mention.first, mention.stop) if document.lower[at] in parts]
    if not places:
        return
    is_whole = document.lower[mention.first - 1] == "the" or parts[-1] in lexicon.PLACE_WORDS
    if is_whole or cast.isdisjoint(parts):
        first = mention.first if is_whole else places[0]
        terms = [document.book.words(document.span(first, mention.stop))]
    else:
        terms = [document.words[at] for at in places]
    for term in terms:
        if len(term) > 1 and term[0].isupper() and term.lower() not in lexicon.PERSON_NOUNS:
            yield term.title() if term.isupper() else term


def _example(document: Document, mention: Mention) -> str:
    passage = document.passages[mention.passage]
    first = max(passage.first, mention.first - _AROUND)
    stop = min(passage.stop, mention.stop + _AROUND)
    return document.book.words(document.span(first, stop))
