"""The cast round: a model reads samples from the whole book, and says who everyone is."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import msgspec

from kowairo import dialogue
from kowairo.analysis import Analysis, Character
from kowairo.analysis.consultation import Profile
from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.translation.engine import ChatEngine, Failure, Request, ask_round
from kowairo.translation.glossary import Entry

ROOM, LITTLE_ROOM = 30_000, 6000
"""The characters of samples that are sent for a novel, and to a model that cannot take so many."""
_MOST_PEOPLE, _MOST_LISTENERS, _TERMS_A_REQUEST = 45, 6, 160
_SAMPLE = 220
_PRONOUN = regex(r"\b(?:s?he|his|her|him)\b", re.I)
_Item = TypeVar("_Item")

_SYSTEM = """\
You are preparing the style sheet for a Japanese translation of an English novel. Each scene will \
be translated apart from the others, with only this sheet to keep them as one book. A program \
found the people and the samples below. It errs: some lines have the wrong speaker or listener, \
and one person may be listed twice. Go by the samples.

Reply with JSON only: {"setting":"…","profiles":[…],"terms":[…]}
setting: the place, time, genre and tone, and how the narration should sound. At most 35 words.
profiles: one for each person listed.
- id: as given.
- same_as: if this entry is surely another listed entry under a second name or a description, \
that entry's id (the one with more lines), and leave its other texts and lists empty; otherwise \
"". Relatives are different people.
- gender: female, male or unknown. age: child, adult, old or unknown.
- role: the nearest of neutral, gentleman, lady, boy, girl, elder, rough, rustic, servant, royal.
- station: who they are, and how they stand to the others. At most 14 words.
- voice: how their Japanese should sound, as you would direct an actor. At most 16 words, and no \
list of endings. Cast them together: people who share scenes must be easy to tell apart, yet each \
must sound like a real person of this setting, in a translation published today.
- first_person: one word, in the spelling to be printed (私, わたし, 俺, おれ, 僕…).
- toward: for each listener listed under them, and anyone else they must often address: \
{"listener": id, "calls": what they call them, leaving any name in English ("Tom", "Vale先生", \
"船長"), "second_person": the pronoun if one is needed, or "" if they would use the name or title, \
"politeness": plain, polite or mixed}.
terms: for each name listed, and for each listed word that a translator might render in several \
ways but that should have one rendering throughout (jargon, ranks, invented things): \
{"english": as given, "japanese": as it is to be printed, with no honorific, "kind": person, \
place, ship, group, thing, rank, term or the like}. Leave out ordinary words, whether or not they \
have a capital."""


class _Term(msgspec.Struct):
    english: str
    japanese: str
    kind: str = ""


class _Reply(msgspec.Struct):
    profiles: list[Profile]
    terms: list[_Term] = []
    setting: str = ""


class Casting(NamedTuple):
    setting: str = ""
    profiles: tuple[Profile, ...] = ()
    entries: tuple[Entry, ...] = ()
    declined: tuple[str, ...] = ()
    """The names and terms that the model saw no need to fix."""
    failure: Failure | None = None


def cast_requests(
    analysis: Analysis,
    terms: Mapping[str, str],
    *,
    with_people: bool = True,
    room: int = ROOM,
    settled: Sequence[str] = (),
) -> list[Request]:
    """`terms` maps each to an example. `settled` are decisions that the answer must fit."""
    people = _people(analysis, room) if with_people else []
    listed = [f"{term}: {example}" for term, example in terms.items()]
    opening = _opening(analysis)[: min(900, room // 20)]
    credit = " by ".join(filter(None, (analysis.title, analysis.author))) or "A novel"
    ids = sorted(person.id for person in speakers(analysis)) * with_people
    requests, step = [], max(1, _TERMS_A_REQUEST * room // ROOM)
    for at in range(0, max(len(listed), bool(people)), step):
        some = listed[at : at + step]
        sections = {
            f"{credit}: the opening": [f"{opening}…"],
            "Already settled by the translator": settled[:step],
            "People": people * (not at),
            "Names and words": some,
        }
        prompt = "\n\n".join("\n".join([f"# {h}", *part]) for h, part in sections.items() if part)
        tokens = 500 + 500 * len(people) + 50 * len(some)
        # The samples may change between runs, but the answer holds for the same people and terms.
        topic = repr([analysis.title, room, at, *ids, *sorted(terms)])
        requests.append(Request(prompt, tokens, _SYSTEM, _Reply, topic))
    return requests


def cast_round(
    analysis: Analysis,
    engine: ChatEngine,
    requests: Sequence[Request],
    terms: Sequence[str] = (),
    progress: Callable[[float], None] = lambda done: None,
) -> Casting:
    """Ask, and keep only what concerns the people and the `terms` that were asked about."""
    replies = ask_round(engine, requests, progress)
    failure = next((reply for reply in replies if isinstance(reply, Failure)), None)
    good = [reply for reply in replies if isinstance(reply, _Reply)]
    given = {term.english.casefold(): term for reply in good for term in reply.terms}
    entries = [
        Entry(name, spelling, kind=_short(term.kind, 20))
        for name in terms
        if (term := given.get(name.casefold()))
        and re.fullmatch(
            r"(?=.*[ぁ-ヺ㐀-鿿])[\w・＝ ]{1,30}",
            spelling := term.japanese.strip("「」『』〈〉《》 "),
        )
    ]
    spelled = {entry.name for entry in entries}
    ids = {character.id for character in analysis.characters}
    profiles = {p.id: _checked(p, ids) for reply in good for p in reply.profiles if p.id in ids}
    return Casting(
        _short(good[0].setting, 400) if good else "",
        tuple(profiles.values()),
        tuple(entries),
        tuple(name for name in terms if name not in spelled and not failure),
        failure,
    )


def speakers(analysis: Analysis) -> list[Character]:
    """Return those who are worth describing: the narrators, and those with the most lines."""
    lines = Counter(quote.speaker for quote in analysis.quotes)
    narrators = {chapter.narrator for chapter in analysis.chapters}
    found = [c for c in analysis.characters if lines[c.id] or c.id in narrators]
    return sorted(found, key=lambda c: (c.id not in narrators, -lines[c.id]))[:_MOST_PEOPLE]


def _checked(profile: Profile, ids: set[str]) -> Profile:
    others = ids - {profile.id}
    return replace(
        profile,
        same_as=profile.same_as if profile.same_as in others else "",
        station=_short(profile.station, 200),
        voice=_short(profile.voice, 200),
        first_person=_short(profile.first_person, 10),
        toward=tuple(
            replace(way, calls=_short(way.calls, 40), second_person=_short(way.second_person, 10))
            for way in profile.toward
            if way.listener in others
        ),
    )


def _short(text: str, most: int) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:most]


def _opening(analysis: Analysis) -> str:
    """Return the start of the first chapter that has much speech, since a foreword has little."""
    lines = Counter(dialogue.chapter_indexes(analysis))
    first = min((chapter for chapter, count in lines.items() if count >= 5), default=0)
    return " ".join(map(analysis.words, analysis.paragraphs_by_chapter()[first][:12]))


def _people(analysis: Analysis, room: int) -> list[str]:
    """Describe each person, sharing the room by the square root of their lines."""
    cast, ties = speakers(analysis), dialogue.ties(analysis)
    lines = Counter(quote.speaker for quote in analysis.quotes)
    weights = {c.id: max(lines[c.id], 1) ** 0.5 for c in cast}
    edited = {record.id for record in analysis.corrections.cast if "gender" in record.settled}
    narrators = {chapter.narrator for chapter in analysis.chapters}
    people = []
    for person in cast:
        samples = room * weights[person.id] / sum(weights.values()) / _SAMPLE
        listeners = [
            f"{listener} {count}"
            for (speaker, listener), count in ties.most_common()
            if speaker == person.id and listener in weights and count >= min(3, lines[speaker])
        ]
        facts = [
            f"## id {person.id}: {', '.join(dict.fromkeys([person.name, *person.aliases[:8]]))}",
            f"{lines[person.id]} lines",
            'narrates as "I"' * (person.id in narrators),
            f"known to be {person.gender}" * (person.id in edited and person.gender != "unknown"),
            f"listeners: {', '.join(listeners[:_MOST_LISTENERS])}" * bool(listeners),
        ]
        told = _narration(analysis, person, max(1, min(6, round(0.4 * samples))))
        said = _speech(analysis, person, max(1, min(18, round(0.9 * samples))))
        people.append("\n".join(["; ".join(filter(None, facts)), *told, *said]))
    return people


def _narration(analysis: Analysis, person: Character, count: int) -> Iterator[str]:
    """Yield where someone first appears, and later places where a pronoun follows their name."""
    text, paragraphs = analysis.text, analysis.paragraphs
    lines = [quote.spans[0] for quote in analysis.quotes if quote.speaker == person.id]
    first, *rest = person.sentences or lines[:1] or paragraphs[:1]
    later = [span for span in rest if _PRONOUN.search(text, *span) and span.end - span.start > 80]
    for place, (at, _) in enumerate([first, *_spread(later, count - 1)]):
        around = paragraphs[max(0, bisect_right(paragraphs, (at, len(text))) - 1)]
        before, after = (_SAMPLE // 2, _SAMPLE) if not place else (0, _SAMPLE)
        span = Span(max(around.start, at - before), min(around.end, at + after))
        yield f"- …{analysis.words(span)}…"


def _speech(analysis: Analysis, person: Character, count: int) -> Iterator[str]:
    """Yield sure lines from across the book, favouring those that show a voice or an address."""
    own = [quote for quote in analysis.quotes if quote.speaker == person.id]
    names = {c.id: (c.name, *c.aliases) for c in analysis.characters}

    def worth(index: int) -> float:
        quote = own[index]
        words = quote.words(analysis.text)[:_SAMPLE]
        calls = any(name in words for name in names.get(quote.addressee or "", ()))
        return 2 * quote.confidence + min(len(words), 90) / 90 + calls / 2

    edges = sorted({len(own) * n // count for n in range(count + 1)})
    for run in map(range, edges, edges[1:]):
        quote = own[max(run, key=worth)]
        words = quote.words(analysis.text)
        words = words if len(words) <= _SAMPLE else f"{words[:_SAMPLE].rpartition(' ')[0]}…"
        yield f"- {f'to {quote.addressee}: ' * bool(quote.addressee)}“{words}”"


def _spread(items: Sequence[_Item], count: int) -> list[_Item]:
    count = min(count, len(items))
    return [items[len(items) * n // count] for n in range(count)]
