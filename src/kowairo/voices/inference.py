"""Giving each character an embedding and a voice sheet."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from kowairo.analysis import Analysis
from kowairo.analysis.voices import Voice
from kowairo.arrays import Floats
from kowairo.voices import model
from kowairo.voices.cues import CueReader
from kowairo.voices.model import SHIPPED as SHIPPED
from kowairo.voices.model import Voiced
from kowairo.voices.overrides import override
from kowairo.voices.sheets import sheet
from kowairo.voices.stations import with_stations
from kowairo.voices.style import Transcript, unit

_JAPANESE_SHARE = 0.1
"""The share of a likeness that comes from the Japanese voice; English style gives the rest."""


def give_voices(analysis: Analysis, weights: Path = SHIPPED) -> Analysis:
    """Give a voice to everyone who speaks or narrates, from the speakers as they now stand."""
    voices = {}
    if any(q.speaker for q in analysis.quotes) or any(c.narrator for c in analysis.chapters):
        transcript = Transcript(analysis)
        voices = _voices(model.load(weights).read_transcript(transcript))
        evidence = CueReader(transcript)
        sheets = with_stations(analysis, evidence, {id: voice.ja for id, voice in voices.items()})
        voices = {id: replace(voice, ja=sheets[id]) for id, voice in voices.items()}
    characters = tuple(replace(c, voice=voices.get(c.id)) for c in analysis.characters)
    return override(replace(analysis, characters=characters), analysis.corrections.voices)


def embeddings(voiced: Voiced) -> Floats:
    """Return each character's English style and Japanese voice, end to end, at unit length."""
    style, own = voiced.features.styles, unit(voiced.own)
    return np.hstack([(1 - _JAPANESE_SHARE) ** 0.5 * style, _JAPANESE_SHARE**0.5 * own])


def _voices(voiced: Voiced) -> dict[str, Voice]:
    ties: defaultdict[str, dict[str | None, tuple[int, Floats]]] = defaultdict(dict)
    for (tie, lines), shares in zip(voiced.features.ties.items(), voiced.shares, strict=True):
        ties[tie.speaker][tie.other] = lines, shares
    rows = embeddings(voiced).astype(float).round(4).tolist()
    return {
        who: Voice(embedding=tuple(row), ja=sheet(ties[who]))
        for who, row in zip(voiced.features.ids, rows, strict=True)
        if who in ties
    }


def with_current_voices(analysis: Analysis) -> Analysis:
    """Give voices to an analysis that has none, or that was saved just after a correction."""
    if analysis.has_current_voices:
        return analysis
    return replace(give_voices(analysis), stale_voices=False)
