"""A book and a cast as the arrays that attribution works from, in volumes if it is very long."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

from kowairo.book import Span
from kowairo.cast.people import Cast
from kowairo.mentions import Reading, read
from kowairo.mentions.records import MentionKind
from kowairo.speakers import habits
from kowairo.speakers.cues import Cues, find_cues
from kowairo.speakers.events import Events, Timeline, find_events, timeline
from kowairo.speakers.sieves import Link, sift


@dataclass(frozen=True)
class Script:
    reading: Reading
    cast: Cast
    links: list[Link | None]
    events: Events
    timeline: Timeline
    cues: Cues
    bags: habits.Bags


def prepare(reading: Reading, cast: Cast) -> Script:
    links = sift(reading)
    events = find_events(reading, cast)
    line = timeline(reading, cast, events, links)
    cues = find_cues(reading, cast, events, links)
    return Script(reading, cast, links, events, line, cues, habits.collect(reading, events, line))


MOST_QUOTES, MOST_PEOPLE = 4500, 1000


def volumes(reading: Reading, cast: Cast) -> Iterator[tuple[range, Reading, Cast]]:
    """Yield runs of quotes, each with the reading and the cast of its own stretch of the book."""
    document = reading.document
    book, quotes = document.book, document.quotes
    if not quotes or (len(quotes) <= MOST_QUOTES and len(cast.people) <= MOST_PEOPLE):
        yield range(len(quotes)), reading, cast
        return
    speakers = {cast.who(tag.subject) for tag in reading.tags if tag}
    count = max(ceil(len(quotes) / MOST_QUOTES), ceil(2 * len(speakers) / MOST_PEOPLE))
    cuts = [len(quotes) * number // count for number in range(count + 1)]
    by_offset = {document.starts[token]: person for token, person in cast.referents.items()}
    offsets = sorted(by_offset)
    nouns = {m.name.parts[-1] for m in reading.mentions if m.kind == MentionKind.DESCRIPTION}
    for first, stop in zip(cuts, cuts[1:], strict=False):
        start = quotes[first - 1].end if first else 0
        end = quotes[stop].start if stop < len(quotes) else len(book.text)
        paragraphs = tuple(
            Span(max(p.start, start), min(p.end, end))
            for p in book.paragraphs
            if p.end > start and p.start < end
        )
        met = {
            by_offset[at] for at in offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]
        }
        names = [a for n in met if cast.people[n].names for a in cast.people[n].character.aliases]
        part = read(replace(book, paragraphs=paragraphs), quotes[first:stop], names, nouns=nouns)
        yield range(first, stop), part, _cast_of(part, cast, by_offset)


def _cast_of(part: Reading, cast: Cast, by_offset: dict[int, int]) -> Cast:
    starts = part.document.starts
    found = {
        m.first: by_offset[starts[m.first]] for m in part.mentions if starts[m.first] in by_offset
    }
    weight = Counter(found.values())
    tagged = {found.get(tag.subject.first) for tag in part.tags if tag}
    kept = sorted(sorted(weight, key=lambda p: (p not in tagged, -weight[p]))[:MOST_PEOPLE])
    number: dict[int | None, int] = {person: index for index, person in enumerate(kept)}
    return Cast(
        people=[cast.people[person] for person in kept],
        referents={token: number[person] for token, person in found.items() if person in number},
        narrators=[number.get(teller) for teller in cast.narrators],
        duplicates={
            (number[a], number[b]): chance
            for (a, b), chance in cast.duplicates.items()
            if a in number and b in number
        },
    )
