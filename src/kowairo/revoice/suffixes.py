"""What follows a name: さん, 様, 君, ちゃん or nothing, one for each speaker and person named."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kowairo.analysis import Analysis, Character
from kowairo.japanese.lexicon import SUFFIXES, NameFinder
from kowairo.japanese.pronouns import AFTER_A_PERSON
from kowairo.japanese.speech import Edit
from kowairo.revoice.choices import sheet_of
from kowairo.revoice.rewrite import Rewrite, WordEdit

_TITLED = re.compile(r"\b(?:Mrs?|Miss|Ms|Madame?|Monsieur|Mademoiselle)\b")
_NAMING = re.compile("名前|名は|[呼よ][ばびぶべん]")
_QUOTING = ("という", "と言", "といい", "と申", "って")
_JOINERS = ("・", "＝", "=", "･")
_DRAFT_WEIGHT = 0.5


class Naming(NamedTuple):
    rewrite: Rewrite
    start: int
    stop: int
    """Where the name ends."""
    suffix: str
    """As it is written."""


def set_suffixes(
    analysis: Analysis,
    rewrites: Sequence[Rewrite],
    spellings: Mapping[str, Sequence[str]],
    cast: Mapping[str, Character],
) -> None:
    namings: defaultdict[tuple[str, str], list[Naming]] = defaultdict(list)
    for named, naming in _namings(rewrites, spellings):
        namings[naming.rewrite.passage.speaker, named].append(naming)
    for (speaker, named), found in namings.items():
        drafted = Counter(SUFFIXES.get(naming.suffix, "") for naming in found)
        suffix, is_fixed = _choose(cast[speaker], cast[named], drafted)
        if suffix is None:
            continue
        how = f"with {suffix}" if suffix else "by the bare name"
        reason = f"{cast[speaker].name} calls {cast[named].name} {how}."
        for naming in found:
            written = naming.suffix if is_fixed else SUFFIXES.get(naming.suffix, "")
            if written != suffix and (is_fixed or suffix or not _is_titled(analysis, naming)):
                rewrite, start, stop, old = naming
                new = rewrite.passage.reading.text[start:stop] + suffix
                rewrite.words.append(WordEdit(Edit(start, stop + len(old), new), "suffix", reason))


def _choose(speaker: Character, named: Character, drafted: Counter[str]) -> tuple[str | None, bool]:
    """Return the suffix, if there is anything to go by, and whether the user has set it."""
    sheet = sheet_of(speaker)
    address = sheet.toward.get(named.id)
    if address is None:
        return sheet.suffix, sheet.suffix is not None
    if "suffix" in (*sheet.fixed, *address.fixed):
        return address.suffix, True
    odds = address.suffixes or {address.suffix: 1.0}
    # Someone who never speaks may be a poet, a saint or a ship, and takes no さん from us.
    candidates = [*odds, *drafted] if named.voice else list(drafted)
    total = drafted.total()
    return max(candidates, key=lambda s: odds.get(s, 0) + _DRAFT_WEIGHT * drafted[s] / total), False


def _is_titled(analysis: Analysis, naming: Naming) -> bool:
    """Return whether the suffix may translate a Mr. or a Miss, which must not be lost."""
    quotes = (analysis.quotes[index] for index in naming.rewrite.passage.line.quotes)
    return any(_TITLED.search(quote.words(analysis.text)) for quote in quotes)


def _namings(
    rewrites: Sequence[Rewrite], spellings: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Naming]]:
    finder = NameFinder(spellings)
    for rewrite in rewrites:
        passage = rewrite.passage
        for named, match in finder.find(passage.reading.speech.text, passage.addressee):
            if named != passage.speaker and _takes_suffix(rewrite, match):
                yield named, Naming(rewrite, match.start(), match.end(1), match[2] or "")


def _takes_suffix(rewrite: Rewrite, match: re.Match[str]) -> bool:
    """Return whether a name stands for a person, whole, with no title, and not as a word."""
    speech = rewrite.passage.reading.speech
    text, index = speech.text, speech.index(match.start())
    if not speech.breaks_at(match.start()):
        return False
    if text.startswith(_JOINERS + _QUOTING, match.end()):
        return False
    if not AFTER_A_PERSON.match(text, match.end()):
        return False
    before = speech.joined(index)
    if before and (before.surface.endswith(_JOINERS) or before.tag.pos in ("名詞", "接頭詞")):
        return False
    sentence = (*speech.earlier(index), *speech.later(index))
    return not _NAMING.search("".join(word.surface for word in sentence))
