"""Kowairo: who speaks each line of a novel."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kowairo.analysis import Analysis as Analysis
    from kowairo.analysis import Character as Character
    from kowairo.analysis import Quote as Quote
    from kowairo.consultation import consult as consult
    from kowairo.corrections.editor import Editor as Editor
    from kowairo.corrections.saving import save_over as save_over
    from kowairo.errors import KowairoError as KowairoError
    from kowairo.errors import Waiting as Waiting
    from kowairo.evaluate.speakers import evaluate_speakers as evaluate_speakers
    from kowairo.evaluate.voices import evaluate_voices as evaluate_voices
    from kowairo.export import export_analysis as export_analysis
    from kowairo.files.storage import load as load
    from kowairo.files.storage import save as save
    from kowairo.library.building import build_library as build_library
    from kowairo.library.search import Library as Library
    from kowairo.pipeline import analyze as analyze
    from kowairo.review.server import review_analysis as review_analysis
    from kowairo.translation import translate as translate
    from kowairo.translation.desk import Desk as Desk
    from kowairo.voices.listing import voice_sheets as voice_sheets
    from kowairo.voices.similar import similar_characters as similar_characters

# Each name is imported when it is first used, so that the command starts at once.
_HOMES = {
    "Analysis": "analysis",
    "Character": "analysis",
    "Desk": "translation.desk",
    "Editor": "corrections.editor",
    "Library": "library.search",
    "Quote": "analysis",
    "KowairoError": "errors",
    "Waiting": "errors",
    "analyze": "pipeline",
    "build_library": "library.building",
    "consult": "consultation",
    "evaluate_speakers": "evaluate.speakers",
    "evaluate_voices": "evaluate.voices",
    "export_analysis": "export",
    "load": "files.storage",
    "review_analysis": "review.server",
    "save": "files.storage",
    "save_over": "corrections.saving",
    "similar_characters": "voices.similar",
    "translate": "translation",
    "voice_sheets": "voices.listing",
}
__all__ = [name for name, home in _HOMES.items() if not home.startswith("library.")]  # An extra.


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
