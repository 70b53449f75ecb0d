"""A book and a cast, turned into the arrays that every method of attribution works from."""

from dataclasses import dataclass

from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers import habits
from kowairo.speakers.cues import Cues, find_cues
from kowairo.speakers.events import Event, Timeline, find_events, timeline
from kowairo.speakers.sieves import Link, sift


@dataclass(frozen=True)
class Script:
    reading: Reading
    cast: Cast
    links: list[Link | None]
    events: list[Event]
    timeline: Timeline
    cues: Cues
    bags: habits.Bags


def prepare(reading: Reading, cast: Cast) -> Script:
    links = sift(reading)
    events = list(find_events(reading, cast))
    line = timeline(reading, cast, events, links)
    cues = find_cues(reading, cast, events, links)
    return Script(reading, cast, links, events, line, cues, habits.collect(reading, events, line))
