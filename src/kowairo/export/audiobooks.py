"""Scripts for two audiobook generators: `alexandria` and `audiobook-creator`."""

from itertools import cycle

from kowairo.analysis import Analysis, Character
from kowairo.export import script
from kowairo.export.output import json_file, json_lines


def alexandria(analysis: Analysis) -> bytes:
    names = script.labels(analysis, str.upper)
    return json_file(
        [
            {"speaker": names[line.speaker], "text": line.text, "instruct": _direction(line)}
            for line in script.lines(analysis, marks=False)
        ]
    )


def _direction(line: script.Line) -> str:
    return f"{line.quote.delivery.capitalize()}." if line.quote and line.quote.delivery else ""


_LEGEND = {
    "1": "completely masculine",
    "2": "mostly masculine",
    "3": "moderately masculine",
    "4": "slightly masculine",
    "5": "neutral/unknown",
    "6": "slightly feminine",
    "7": "moderately feminine",
    "8": "mostly feminine",
    "9": "almost completely feminine",
    "10": "completely feminine",
}
_AGES = {"child": "child", "adult": "adult", "old": "elderly", "unknown": "adult"}
# The scores among which the tool itself draws. Each score is one voice.
_SCORES = {
    ("male", "child"): (4,),
    ("male", "adult"): (2, 3, 1),
    ("male", "elderly"): (1, 2),
    ("female", "child"): (10,),
    ("female", "adult"): (8, 9, 7),
    ("female", "elderly"): (6, 7),
}


def audiobook_creator(analysis: Analysis) -> dict[str, bytes]:
    names = script.labels(analysis, str.lower)
    lines = list(script.lines(analysis, marks=True))
    speakers = {line.speaker for line in lines}
    cast = [character for character in analysis.characters if character.id in speakers]
    narrator = Character(id=script.NARRATOR, name=script.NARRATOR)
    scores = {script.NARRATOR: _entry(narrator, script.NARRATOR, 0)}
    for character, score in zip(cast, _scores(cast), strict=True):
        scores.setdefault(names[character.id], _entry(character, names[character.id], score))
    return {
        "speaker_attributed_book.jsonl": json_lines(
            {"speaker": names[line.speaker], "line": line.text} for line in lines
        ),
        "character_gender_map.json": json_file({"legend": _LEGEND, "scores": scores}),
    }


def _scores(cast: list[Character]) -> list[int]:
    """Deal each kind's scores in turn, so that the leading characters sound different."""
    decks = {kind: cycle(scores) for kind, scores in _SCORES.items()}
    return [next(decks.get((c.gender, _AGES[c.age]), iter([5]))) for c in cast]


def _entry(character: Character, name: str, score: int) -> dict[str, object]:
    others = [alias for alias in character.aliases if alias != character.name]
    return {
        "name": name,
        "age": _AGES[character.age],
        "gender": character.gender,
        "gender_score": score,
        "description": f"Also called {', '.join(others)}." if others else "",
    }
