"""Scripts for two audiobook generators: `alexandria` and `audiobook-creator`."""

import re
from collections import Counter

from kowairo.analysis import Analysis, Character
from kowairo.export.narration import NARRATOR, Audiobook, AudiobookOptions, ScriptLine
from kowairo.export.output import json_file, json_lines

_SCENE_PAUSE_MS = 1500
_MOST_STRESSED = 4
"""Words. A longer stretch in italics is a letter, a thought or a title."""


def alexandria(analysis: Analysis, options: AudiobookOptions) -> bytes:
    audiobook = Audiobook(analysis, options)
    names, entries = audiobook.labels(str.upper), list[dict[str, object]]()
    for line in audiobook.lines():
        entry = {"speaker": names[line.speaker], "text": line.text, "instruct": _direction(line)}
        last = entries[-1] if entries else {}
        if "pause_after" in last and all(last[k] == entry[k] for k in ("speaker", "instruct")):
            # Alexandria joins neighbours that differ in neither, which would move the pause.
            entry["instruct"] = f"A new scene begins. {entry['instruct']}".strip()
        entries.append({**entry, **({"pause_after": _SCENE_PAUSE_MS} if line.ends_scene else {})})
    return json_file(entries)


def _direction(line: ScriptLine) -> str:
    said = [f"{line.quote.delivery.capitalize()}."] if line.quote and line.quote.delivery else []
    phrases = [run.text.strip(".,;:!?") for run in line.runs if run.emphasised]
    if stressed := [f"'{p}'" for p in dict.fromkeys(phrases) if len(p.split()) <= _MOST_STRESSED]:
        said.append(f"Stress {' and '.join(stressed)}.")
    return " ".join(said)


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
_SCORES = {
    ("male", "child"): (4, 2, 1, 3),
    ("male", "adult"): (2, 1, 3, 4),
    ("male", "elderly"): (1, 2, 3, 4),
    ("female", "child"): (10, 9, 8, 7, 6),
    ("female", "adult"): (8, 9, 7, 6, 10),
    ("female", "elderly"): (6, 7, 8, 9, 10),
}
"""The best fit first. Each score is a voice."""
_VOICE_TABLES = 4
"""The tool has one for each of its engines, Kokoro and Orpheus, with a narrator of each gender."""
_ONE_VOICE = ({0, 4}, {2, 3}, {3, 4}, {6, 7}, {7, 8}, {8, 9})
"""Each pair of scores is one voice in one of the Orpheus tables."""
_DOUBLE_MARKS = re.compile('["“”„]')


def audiobook_creator(analysis: Analysis, options: AudiobookOptions) -> dict[str, bytes]:
    audiobook = Audiobook(analysis, options)
    names, lines = audiobook.labels(str.lower), audiobook.lines()
    whole = lines if options.chapters is None else audiobook.lines(is_whole=True)
    speakers = {line.speaker for line in lines}
    scores = {NARRATOR: _entry(Character(id=NARRATOR, name=NARRATOR), NARRATOR, 0)}
    for character, score in _scores(audiobook, whole).items():
        if character.id in speakers:
            scores.setdefault(names[character.id], _entry(character, names[character.id], score))
    return {
        "speaker_attributed_book.jsonl": json_lines(
            {"speaker": names[line.speaker], "line": _marked(line, names[line.speaker])}
            for line in lines
        ),
        "character_gender_map.json": json_file({"legend": _LEGEND, "scores": scores}),
    }


def _marked(line: ScriptLine, speaker: str) -> str:
    """The tool gives a speaker their own voice only between two straight double marks."""
    text = _DOUBLE_MARKS.sub("'", line.text)
    return f'"{text}"' if line.quote or speaker != NARRATOR else text


def _scores(audiobook: Audiobook, lines: list[ScriptLine]) -> dict[Character, int]:
    """From the most heard down, give each character the voice that is least heard so far."""
    counts = Counter(line.speaker for line in lines if line.quote)
    counts.update(dict.fromkeys(audiobook.tellers, max(counts.values(), default=0)))
    heard, scores = Counter({0: 1}), {}

    def overlap(score: int) -> int:
        twins = (other for pair in _ONE_VOICE if score in pair for other in pair - {score})
        return _VOICE_TABLES * heard[score] + sum(heard[other] for other in twins)

    for character in sorted(audiobook.cast, key=lambda c: -counts[c.id]):
        fitting = _SCORES.get((character.gender, _AGES[character.age]), (5,))
        scores[character] = min(fitting, key=overlap)
        heard[scores[character]] += counts[character.id]
    return scores


def _entry(character: Character, name: str, score: int) -> dict[str, object]:
    others = [alias for alias in character.aliases if alias != character.name]
    return {
        "name": name,
        "age": _AGES[character.age],
        "gender": character.gender,
        "gender_score": score,
        "description": f"Also called {', '.join(others)}." if others else "",
    }
