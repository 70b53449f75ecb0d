"""Who is about at each quote: those who speak, act or are called near it."""

import numpy as np

from kowairo.arrays import Floats
from kowairo.english.reading import Reading
from kowairo.speakers.label_free.turns import pause

_NEAR, _FAR = 0.92, 0.985
"""What is left of a sighting after one more quote."""
_FAR_SHARE = 0.01
_LATER = 0.6
"""What a sighting is worth to the quotes before it."""
_SCENE = 400
"""The tokens of narration that take nearly two thirds from a sighting."""
_BREAK = 0.15
"""What survives a new chapter, or any length of narration."""
_ANYONE, _STRANGER = 0.002, 0.02
_SHARPNESS = 1.3


def fading(reading: Reading) -> Floats:
    """Return how much of a scene survives the narration before each quote."""
    pauses = np.array([pause(reading, quote) for quote in range(len(reading.tags))], np.float32)
    return np.maximum(np.exp(-pauses / _SCENE), _BREAK)


def presence(sightings: Floats, fades: Floats) -> Floats:
    """Spread [quotes, people] of sightings over the quotes around them. Each row sums to one."""
    near = _spread(sightings, _NEAR * fades)
    far = _spread(sightings, np.full_like(fades, _FAR))
    about = (near + _FAR_SHARE * far + _ANYONE) ** _SHARPNESS
    about[:, -1] = _STRANGER
    shares: Floats = about / about.sum(1, keepdims=True)
    return shares


def _spread(sightings: Floats, kept: Floats) -> Floats:
    earlier, later = sightings.copy(), sightings.copy()
    for quote in range(1, len(kept)):
        earlier[quote] += kept[quote] * earlier[quote - 1]
        later[-quote - 1] += kept[-quote] * later[-quote]
    return earlier + _LATER * (later - sightings)
