"""Clustering a book's quotes by speaker: seeded by names, held by turn-taking, and self-trained."""

from kowairo.speakers.chain import Field, infer
from kowairo.speakers.decoder import Calibration, Decoder
from kowairo.speakers.habits import Habits
from kowairo.speakers.label_free import presence, self_training, turns
from kowairo.speakers.label_free.seeds import find_seeds
from kowairo.speakers.script import Script

_ROUNDS = 2
_SPOKE = 0.4
"""What a quote given to someone is worth as a sighting of them."""
_CALIBRATION = Calibration(temper=0.75, ceiling=0.96)


def decoder(script: Script) -> Decoder:
    return Decoder(script, cluster(script)[0], _CALIBRATION)


def cluster(script: Script, rounds: int = _ROUNDS) -> tuple[Field, Habits]:
    """Return all that the book teaches about who says what, and the habits learned on the way."""
    reading, timeline = script.reading, script.timeline
    seeds = find_seeds(reading, script.cast, script.links, script.cues, timeline.of_quote)
    moves, fades = turns.moves(reading), presence.fading(reading)
    field = Field(moves, presence.presence(seeds.sightings, fades), seeds.speaks, seeds.listens)
    for _ in range(rounds):
        shares = infer(field)
        habits = self_training.learn(script.bags, timeline, shares)
        speaks, listens = self_training.lessons(habits, timeline)
        about = presence.presence(seeds.sightings + _SPOKE * shares.speaks, fades)
        field = Field(moves, about, seeds.speaks + speaks, seeds.listens + listens)
    return field, habits
