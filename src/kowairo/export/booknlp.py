"""`booknlp`: BookNLP's tables, with the columns that Kowairo does not compute left empty."""

import io
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, count, pairwise
from typing import NamedTuple

import msgspec

from kowairo.analysis import Analysis, Character
from kowairo.english.sentences import SENTENCE_END
from kowairo.english.tokens import TOKEN, normal, tokenize
from kowairo.export import script

_TOKENS = (
    "paragraph_ID sentence_ID token_ID_within_sentence token_ID_within_document word lemma "
    "byte_onset byte_offset POS_tag fine_POS_tag dependency_relation syntactic_head_ID event"
)
_UNPARSED = "\t" * 5
_QUOTES = "quote_start quote_end mention_start mention_end mention_phrase char_id quote"
_ENTITIES = "COREF start_token end_token prop cat text"
_PRONOUNS = {"male": "he/him/his", "female": "she/her"}


class _Tokens(NamedTuple):
    words: list[str]
    starts: list[int]
    table: bytes


class _Entity(NamedTuple):
    character: str
    first: int
    last: int
    kind: str
    text: str


def render(analysis: Analysis) -> dict[str, bytes]:
    blocks = list(script.blocks(analysis))
    tokens = _tokens(analysis.text, blocks)
    entities = list(_entities(analysis.characters, tokens.words))
    numbers = _numbers(analysis)
    entity_rows = (
        f"{numbers[e.character]}\t{e.first}\t{e.last}\t{e.kind}\tPER\t{e.text}" for e in entities
    )
    return {
        "book.tokens": tokens.table,
        "book.quotes": _table(_QUOTES, _quote_rows(blocks, tokens, numbers)),
        "book.entities": _table(_ENTITIES, entity_rows),
        "book.book": _book(analysis.characters, entities, numbers),
    }


def _numbers(analysis: Analysis) -> dict[str | None, int]:
    """Number the cast. BookNLP keeps 0 for a first-person narrator."""
    numbers: dict[str | None, int] = {c.id: n for n, c in enumerate(analysis.characters, 1)}
    narrators = Counter(chapter.narrator for chapter in analysis.chapters if chapter.narrator)
    return numbers | {narrator: 0 for narrator, _ in narrators.most_common(1)}


def _tokens(text: str, blocks: Sequence[script.Block]) -> _Tokens:
    words, starts, table = list[str](), list[int](), io.BytesIO()
    table.write(_table(_TOKENS, ()))
    for sentence, (paragraph, matches) in enumerate(_sentences(text, blocks)):
        head, first = f"{paragraph}\t{sentence}", len(words)
        words += [_one_line(match[0]) for match in matches]
        starts += [match.start() for match in matches]
        rows = [
            f"{head}\t{n - first}\t{n}\t{words[n]}\t\t{starts[n]}\t{match.end()}{_UNPARSED}\n"
            for n, match in enumerate(matches, first)
        ]
        table.write("".join(rows).encode())
    return _Tokens(words, starts, table.getvalue())


def _sentences(
    text: str, blocks: Sequence[script.Block]
) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """Yield each sentence's paragraph and tokens."""
    for paragraph, (_, _, segments, span) in enumerate(blocks):
        cuts = [*(at for s in segments for at in (s.span.start, *s.words)), span.end]
        matches = [match for a, b in pairwise(cuts) for match in TOKEN.finditer(text, a, b)]
        openings = (match.end() for match in SENTENCE_END.finditer(text, *span))
        firsts = {bisect_left(matches, at, key=re.Match.start) for at in openings}
        for first, stop in pairwise(sorted({0, *firsts, len(matches)})):
            yield paragraph, matches[first:stop]


@lru_cache(maxsize=1 << 16)
def _one_line(token: str) -> str:
    """The tables have no escaping, and a spaced ellipsis may hold a tab or a line break."""
    return " ".join(token.split())


def _quote_rows(
    blocks: Sequence[script.Block], tokens: _Tokens, numbers: dict[str | None, int]
) -> Iterator[str]:
    for segment in (segment for block in blocks for segment in block.segments):
        first, stop = (bisect_left(tokens.starts, at) for at in segment.span)
        if segment.quote and first < stop:
            words = " ".join(tokens.words[first:stop])
            yield f"{first}\t{stop - 1}\t\t\t\t{numbers.get(segment.quote.speaker)}\t{words}"


def _entities(characters: Sequence[Character], tokens: Sequence[str]) -> Iterator[_Entity]:
    """Find each character's names, the longest first."""
    owners: dict[tuple[str, ...], str] = {}
    for character in characters:
        for name in filter(None, map(tokenize, (character.name, *character.aliases))):
            for first in [name[0], *(["the", "The"] if name[0].lower() == "the" else [])]:
                owners.setdefault((first, *name[1:]), character.id)
    lengths = defaultdict(set)
    for key in owners:
        lengths[key[0]].add(len(key))
    words = list(map(normal, tokens))
    free = 0
    for index in compress(count(), map(lengths.__contains__, words)):
        for length in sorted(lengths[words[index]], reverse=True):
            key = tuple(words[index : index + length])
            if index >= free and key in owners:
                free = index + len(key)
                text = " ".join(tokens[index:free])
                kind = "NOM" if key[-1].islower() else "PROP"
                yield _Entity(owners[key], index, free - 1, kind, text)


def _book(
    characters: Sequence[Character], entities: Sequence[_Entity], numbers: dict[str | None, int]
) -> bytes:
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for entity in entities:
        counts[entity.character, entity.kind][entity.text] += 1
    entries = []
    for character in characters:
        proper, common = counts[character.id, "PROP"], counts[character.id, "NOM"]
        # Readers take a character's name from the first of these.
        named = proper.most_common() or ([] if common else [(character.name, 0)])
        mentions = {"proper": named, "common": common.most_common(), "pronoun": []}
        entries.append(
            {
                **dict.fromkeys(("agent", "patient", "mod", "poss"), ()),
                "id": numbers[character.id],
                "g": _gender(character),
                "count": proper.total() + common.total(),
                "mentions": {k: [{"c": c, "n": n} for n, c in v] for k, v in mentions.items()},
            }
        )
    return msgspec.json.encode({"characters": entries})


def _gender(character: Character) -> dict[str, object] | None:
    if character.gender not in _PRONOUNS:
        return None
    chosen = _PRONOUNS[character.gender]
    shares = {pronouns: float(pronouns == chosen) for pronouns in _PRONOUNS.values()}
    return {"inference": shares, "argmax": chosen, "max": 1.0, "total": 1.0}


def _table(header: str, rows: Iterable[str]) -> bytes:
    table = io.BytesIO()
    table.writelines(f"{row}\n".encode() for row in chain([header.replace(" ", "\t")], rows))
    return table.getvalue()
