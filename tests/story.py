"""A small analysis with known answers, and a model simple enough to predict."""

import re
from dataclasses import replace

from kowairo.analysis import Alternative, Analysis, Character, Quote
from kowairo.book import Chapter, Span
from kowairo.dialogue import conversations

# Speech is written {speaker:words}; "?" marks a doubtful line, and "+" the rest of a broken one.
SOURCE = """\
# The Quay

The ferry 🚢 was an hour late, and the rain had got into the sandwiches.

“{nora:You are late,}” said Nora, “{+:and you have brought the wrong rope.}”

“{tom?:It was the only rope in the shed.}”

“{nora?:Then who took the long one?}”

“{tom?:Ask the harbour master.}”

“{nora?:Yes.}”

Somebody had chalked Wet Paint on the bollard. Come aboard, the deckhand called.

# The Crossing

Miss Vale kept the tickets in her glove, where the wind could not find them.

“{miss-vale:Count the buoys with me,}” whispered Miss Vale. Tom nodded. “{tom:Yes.}”

“{tom:When I was small we crossed every Sunday, whatever the weather.}

“{tom>:Father said that it was _cheaper_ than church.}”

“{?:Mind the step!}”
"""
CAST = (
    Character(id="tom", name="Tom", aliases=("Tom", "the deckhand"), gender="male", age="child"),
    Character(id="nora", name="Nora", aliases=("Nora",), gender="female"),
    Character(id="miss-vale", name="Miss Vale", aliases=("Miss Vale",), gender="female"),
)
_SPEECH = re.compile(r"\{([\w+-]*)([?>]?):([^}]*)\}")


def analysis(source=SOURCE, cast=CAST):
    text, quotes, paragraphs, chapters = "", [], [], []
    for block in source.strip().split("\n\n"):
        start = len(text)
        for index, part in enumerate(parts := _SPEECH.split(block.removeprefix("# "))):
            if index % 4 == 3:
                _add(quotes, Span(len(text), len(text) + len(part)), *parts[index - 2 : index])
            text += part if index % 4 in (0, 3) else ""
        span = Span(start, len(text))
        if block.startswith("# "):
            chapters.append(Chapter(title=span.of(text), span=span, heading=span))
        else:
            paragraphs.append(span)
            chapters[-1] = replace(chapters[-1], span=Span(chapters[-1].span.start, span.end))
        text += "\n\n"
    return Analysis(
        text=text,
        title="The Ferry",
        chapters=tuple(chapters),
        paragraphs=tuple(paragraphs),
        characters=tuple(cast),
        quotes=tuple(quotes),
    )


def _add(quotes, span, speaker, mark):
    if speaker == "+":
        quotes[-1] = replace(quotes[-1], spans=(*quotes[-1].spans, span))
        return
    other = "nora" if speaker == "tom" else "tom"
    confidence = 0.99 if mark != "?" else 0.6 if speaker else 0.0
    quotes.append(
        Quote(
            spans=(span,),
            speaker=speaker or None,
            confidence=confidence,
            addressee=other if speaker else None,
            delivery="whispered" if speaker == "miss-vale" else None,
            evidence=("Takes turns",),
            alternatives=(Alternative(other, 0.4),) if confidence == 0.6 else (),
            continued=mark == ">",
        )
    )


def speakers(analysis):
    return [quote.speaker for quote in analysis.quotes]


def span_of(analysis, words):
    start = analysis.text.index(words)
    return Span(start, start + len(words))


class TurnTaker:
    """Makes each doubtful line of Tom and Nora alternate from the confirmed line before it."""

    def __init__(self, analysis):
        self.spans = [quote.spans for quote in analysis.quotes]

    def redecide(self, analysis, around):
        quotes, around = list(analysis.quotes), set(around)
        assert self.spans == [quote.spans for quote in quotes], "prepared for other quotes"
        for conversation in filter(around.intersection, conversations(analysis)):
            last = None
            for index in conversation:
                if quotes[index].confirmed:
                    last = quotes[index].speaker
                elif last in ("tom", "nora") and quotes[index].confidence == 0.6:
                    last = "tom" if last == "nora" else "nora"
                    quotes[index] = replace(quotes[index], speaker=last, confidence=0.9)
        return replace(analysis, quotes=tuple(quotes))
