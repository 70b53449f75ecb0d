"""Kowairo: who speaks each line of a novel, and how they would say it in Japanese.

docs/api.md describes these names. Each is imported when it is first used, so that `import kowairo`
and the command start at once.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from kowairo.align.records import AlignedLine as AlignedLine
    from kowairo.align.records import Alignment as Alignment
    from kowairo.align.records import Bead as Bead
    from kowairo.analysis import Alternative as Alternative
    from kowairo.analysis import Analysis as Analysis
    from kowairo.analysis import Character as Character
    from kowairo.analysis import Question as Question
    from kowairo.analysis import Quote as Quote
    from kowairo.analysis.consultation import Consultation as Consultation
    from kowairo.analysis.corrections import Corrections as Corrections
    from kowairo.analysis.voices import Address as Address
    from kowairo.analysis.voices import Habit as Habit
    from kowairo.analysis.voices import Voice as Voice
    from kowairo.analysis.voices import VoiceSheet as VoiceSheet
    from kowairo.book import Book as Book
    from kowairo.book import Chapter as Chapter
    from kowairo.book import Choices as Choices
    from kowairo.book import Part as Part
    from kowairo.book import Span as Span
    from kowairo.consultation import Consulted as Consulted
    from kowairo.consultation import Difference as Difference
    from kowairo.consultation import consult as consult
    from kowairo.corrections.editor import Editor as Editor
    from kowairo.corrections.editor import Outdated as Outdated
    from kowairo.corrections.editor import SpeakerChange as SpeakerChange
    from kowairo.corrections.edits import Add as Add
    from kowairo.corrections.edits import Assign as Assign
    from kowairo.corrections.edits import Describe as Describe
    from kowairo.corrections.edits import Discard as Discard
    from kowairo.corrections.edits import Distinguish as Distinguish
    from kowairo.corrections.edits import MarkNarration as MarkNarration
    from kowairo.corrections.edits import MarkSpeech as MarkSpeech
    from kowairo.corrections.edits import Merge as Merge
    from kowairo.corrections.edits import NameTaken as NameTaken
    from kowairo.corrections.edits import Narrate as Narrate
    from kowairo.corrections.edits import Remove as Remove
    from kowairo.corrections.edits import SetListener as SetListener
    from kowairo.corrections.edits import SetVoice as SetVoice
    from kowairo.corrections.edits import Split as Split
    from kowairo.corrections.saving import Saved as Saved
    from kowairo.corrections.saving import save_over as save_over
    from kowairo.errors import KowairoError as KowairoError
    from kowairo.errors import Waiting as Waiting
    from kowairo.evaluate.speakers import Scores as Scores
    from kowairo.evaluate.speakers import evaluate_speakers as evaluate_speakers
    from kowairo.evaluate.voices import VoiceScores as VoiceScores
    from kowairo.evaluate.voices import evaluate_voices as evaluate_voices
    from kowairo.export import export_analysis as export_analysis
    from kowairo.files.storage import load as load
    from kowairo.files.storage import save as save
    from kowairo.library.building import Built as Built
    from kowairo.library.building import Status as Status
    from kowairo.library.building import build_library as build_library
    from kowairo.library.search import Library as Library
    from kowairo.pipeline import analyze as analyze
    from kowairo.review.server import Review as Review
    from kowairo.review.server import review_analysis as review_analysis
    from kowairo.revoice.records import Change as Change
    from kowairo.revoice.records import CharacterReport as CharacterReport
    from kowairo.revoice.records import Finding as Finding
    from kowairo.revoice.records import Flag as Flag
    from kowairo.revoice.records import Revoicing as Revoicing
    from kowairo.translation import translate as translate
    from kowairo.translation.decisions.acts import Forget as Forget
    from kowairo.translation.decisions.acts import Judge as Judge
    from kowairo.translation.decisions.acts import Lock as Lock
    from kowairo.translation.decisions.acts import SetPairing as SetPairing
    from kowairo.translation.decisions.acts import Write as Write
    from kowairo.translation.desk import Desk as Desk
    from kowairo.translation.engine import ChatEngine as ChatEngine
    from kowairo.translation.engine import Engine as Engine
    from kowairo.translation.engine import Failure as Failure
    from kowairo.translation.engine import Request as Request
    from kowairo.translation.records import DraftParagraph as DraftParagraph
    from kowairo.translation.records import Item as Item
    from kowairo.translation.records import Respelling as Respelling
    from kowairo.translation.records import Row as Row
    from kowairo.translation.records import Translation as Translation
    from kowairo.translation.records import Untranslated as Untranslated
    from kowairo.translation.server import Server as Server
    from kowairo.voices.listing import CharacterSheet as CharacterSheet
    from kowairo.voices.listing import voice_sheets as voice_sheets
    from kowairo.voices.similar import Neighbour as Neighbour
    from kowairo.voices.similar import similar_characters as similar_characters
    from kowairo.voices.style import Portrait as Portrait

_EXPORTS = {
    "align.records": "AlignedLine Alignment Bead",
    "analysis": "Alternative Analysis Character Question Quote",
    "analysis.consultation": "Consultation",
    "analysis.corrections": "Corrections",
    "analysis.voices": "Address Habit Voice VoiceSheet",
    "book": "Book Chapter Choices Part Span",
    "consultation": "Consulted Difference consult",
    "corrections.editor": "Editor Outdated SpeakerChange",
    "corrections.edits": "Add Assign Describe Discard Distinguish MarkNarration MarkSpeech Merge "
    "NameTaken Narrate Remove SetListener SetVoice Split",
    "corrections.saving": "Saved save_over",
    "errors": "KowairoError Waiting",
    "evaluate.speakers": "Scores evaluate_speakers",
    "evaluate.voices": "VoiceScores evaluate_voices",
    "export": "export_analysis",
    "files.storage": "load save",
    "library.building": "Built Status build_library",
    "library.search": "Library",
    "pipeline": "analyze",
    "review.server": "Review review_analysis",
    "revoice.records": "Change CharacterReport Finding Flag Revoicing",
    "translation": "translate",
    "translation.decisions.acts": "Forget Judge Lock SetPairing Write",
    "translation.desk": "Desk",
    "translation.engine": "ChatEngine Engine Failure Request",
    "translation.records": "DraftParagraph Item Respelling Row Translation Untranslated",
    "translation.server": "Server",
    "voices.listing": "CharacterSheet voice_sheets",
    "voices.similar": "Neighbour similar_characters",
    "voices.style": "Portrait",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
# A library needs an extra, and `from kowairo import *` must work without it.
__all__ = sorted(name for name, home in _HOMES.items() if not home.startswith("library."))


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name.isidentifier() and name[0] != "_" and importlib.util.find_spec(f"{__name__}.{name}"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """`help` reads every name listed here, so those of an extra are listed only if it is there."""
    from kowairo.errors import KowairoError

    try:
        importlib.import_module(f"{__name__}.library")
    except KowairoError:
        return __all__
    return sorted(_HOMES)
