"""Turn-taking and presence: the CRF's transition weights, and who is about at each quote."""

from collections.abc import Iterator
from functools import cache
from math import prod

import numpy as np

from kowairo.arrays import Floats
from kowairo.english.tokens import Document
from kowairo.mentions import Reading
from kowairo.speakers.events import after_scene_break

# After A has spoken to B, the next quote takes one of these transitions. X and Y are any present.
#   reply   go on   pass on   turn away   cut in   chime in   start
#   B to A  A to B  B to X    A to X      X to A   X to B     X to Y
_PLACINGS = {
    "continued": (0.004, 1, 0.001, 0.05, 0.002, 0.001, 0.001),
    "same paragraph": (0.06, 1, 0.01, 0.15, 0.04, 0.02, 0.02),
    "back to back": (1, 0.3, 0.15, 0.03, 0.4, 0.1, 0.05),
    "next paragraph": (1, 0.015, 0.15, 0.008, 0.4, 0.1, 0.05),
    "pause": (1, 0.7, 0.25, 0.25, 0.8, 0.4, 0.6),
    "long pause": (1, 1, 0.5, 0.5, 1.2, 1, 4),
    "new chapter": (0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 3),
}
"""Each transition's weight, by where the quote stands."""
_SIGNS = {
    "bare": (1, 0.2, 0.7, 0.2, 0.15, 0.15, 0.15),
    "narration between": (1, 6, 1, 6, 1.5, 1.5, 2),
    "resumes": (1, 25, 1, 25, 1, 1, 1),
    "answers": (1, 0.1, 0.5, 0.1, 0.7, 0.3, 0.3),
    "was asked": (1, 0.5, 0.5, 0.5, 0.6, 0.5, 0.5),
    "calls": (1, 1, 2, 2, 1, 1, 1.5),
}
"""Factors on those weights, for each sign in the text."""
_VERBS = {
    "resumes": "added adds continued continues resumed resumes pursued proceeded went concluded",
    "answers": "replied replies reply answered answers answer returned rejoined retorted responded",
}
_VERB_SIGNS = {verb: sign for sign, verbs in _VERBS.items() for verb in verbs.split()}
_LONG_PAUSE = 120
"""In tokens of narration."""


def transitions(reading: Reading) -> Floats:
    """Return [quotes, transitions]: the weight of each transition into each quote."""
    document, gaps = reading.document, pauses(reading.document).tolist()
    weights = []
    for quote, gap in enumerate(gaps):
        placing = _placing(document, quote, gap)
        weights.append(_weights(placing, *_signs(reading, quote, placing)))
    return np.array(weights, np.float32)


@cache
def _weights(placing: str, *signs: str) -> list[float]:
    factors = zip(_PLACINGS[placing], *(_SIGNS[sign] for sign in signs), strict=True)
    return list(map(prod, factors))


def pauses(document: Document) -> Floats:
    """Return the tokens of narration before each quote; endless at a new chapter or scene."""
    passages, (first, last) = document.table, document.quote_ends
    last = np.roll(last, 1)
    is_new = (passages.chapter[first] != passages.chapter[last]) | after_scene_break(
        document, first
    )
    is_new[:1] = True
    gaps = passages.first[first] - passages.stop[last] - 1
    return np.where(is_new, np.inf, gaps).astype(np.float32)


def _placing(document: Document, quote: int, tokens: float) -> str:
    paragraphs = document.quote_paragraphs
    if tokens == np.inf:
        return "new chapter"
    if document.quotes[quote].continued:
        return "continued"
    if paragraphs[quote] == paragraphs[quote - 1]:
        return "same paragraph" if tokens else "back to back"
    if tokens > _LONG_PAUSE:
        return "long pause"
    return "next paragraph" if paragraphs[quote] == paragraphs[quote - 1] + 1 else "pause"


def _signs(reading: Reading, quote: int, placing: str) -> Iterator[str]:
    document, tag = reading.document, reading.tags[quote]
    if placing in ("new chapter", "continued"):
        return
    own, last = document.quote_passages[quote], document.quote_passages[quote - 1][-1]
    if placing == "next paragraph":
        if not tag and own[0] == last + 1:
            yield "bare"
        elif own[0] > last + 2 or document.narration_beside(own[0], -1) is not None:
            yield "narration between"
    # A later tag, within the speech, says nothing of how the speech began.
    opening = tag.verb if tag and tag.subject.passage <= own[0] + 1 else None
    if opening is not None and (sign := _VERB_SIGNS.get(document.lower[opening])):
        yield sign
    if document.lower[document.passages[last].stop - 1] == "?":
        yield "was asked"
    if reading.calls[quote]:
        yield "calls"


_NEAR, _FAR = 0.92, 0.985
"""Fast and slow decay, at each quote, of a sighting: any sign that someone is present."""
_FAR_SHARE = 0.01
_LATER = 0.6
"""Weight of a sighting for the quotes before it, relative to those after."""
_SCENE = 400
"""The tokens of narration over which presence decays to 1/e."""
_BREAK = 0.15
"""The share of presence that survives a new chapter, or any length of narration."""
_ANYONE, _STRANGER = 0.002, 0.02
_SHARPNESS = 1.3
_TINY = 1e-20
"""Keeps a decaying sum above the subnormal numbers, on which arithmetic is very slow."""


def fading(reading: Reading) -> Floats:
    """Return how much of a scene survives the narration before each quote."""
    return np.maximum(np.exp(-pauses(reading.document) / _SCENE), _BREAK)


def presence(sightings: Floats, fades: Floats) -> Floats:
    """Spread [quotes, people] of sightings over the quotes around them. Each row sums to one."""
    near, far = _spread(sightings, np.stack([_NEAR * fades, np.full_like(fades, _FAR)], 1))
    about: Floats = _FAR_SHARE * far
    about += near
    about += _ANYONE
    about **= _SHARPNESS
    about[:, -1] = _STRANGER
    about /= about.sum(1, keepdims=True)
    return about


def _spread(sightings: Floats, kept: Floats) -> Floats:
    """Return [rates, quotes, people] for [quotes, rates] of decay. Both ways share one loop."""
    sums = np.empty((len(kept), 2, kept.shape[1], sightings.shape[1]), sightings.dtype)
    sums[:, 0] = sums[::-1, 1] = (sightings + _TINY)[:, None]
    steps = np.stack([kept[1:], kept[:0:-1]], 1)[..., None]
    for before, row, step in zip(sums, sums[1:], steps, strict=False):
        row += step * before
    spread: Floats = sums[::-1, 1] - sightings[:, None]
    spread *= _LATER
    spread += sums[:, 0]
    return spread.swapaxes(0, 1)
