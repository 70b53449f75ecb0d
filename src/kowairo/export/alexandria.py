"""`alexandria`: the annotated script of the Alexandria audiobook generator."""

from kowairo.analysis import Analysis
from kowairo.export import script
from kowairo.export.encoding import json_file


def render(analysis: Analysis) -> bytes:
    names = script.labels(analysis, str.upper)
    return json_file(
        [
            {"speaker": names[line.speaker], "text": line.text, "instruct": _direction(line)}
            for line in script.lines(analysis, marks=False)
        ]
    )


def _direction(line: script.Line) -> str:
    return f"{line.quote.delivery.capitalize()}." if line.quote and line.quote.delivery else ""
