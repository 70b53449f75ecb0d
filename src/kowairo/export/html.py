"""`html`: the review page as one read-only file that asks the network for nothing.

The file is made to be passed on, so it holds the story as it now stands and nothing else.
"""

from dataclasses import replace

from kowairo.analysis import Analysis
from kowairo.analysis.corrections import Corrections
from kowairo.cast.names import key, unique_ids
from kowairo.corrections import cast
from kowairo.review import page
from kowairo.voices.inference import with_current_voices


def render(analysis: Analysis) -> bytes:
    public = with_current_voices(_public(with_current_voices(analysis)))
    state = page.state(public) | {"voices": page.voices(public)}
    data = {"book": page.book(public), "state": state}
    return b"".join(page.bundle(page.STATIC / "index.html", [("embedded", data)]))


def _public(analysis: Analysis) -> Analysis:
    """Drop the text outside the story, and the people, names and ids of earlier drafts."""
    text = _story(analysis)
    story = key(text)
    active = {chapter.narrator for chapter in analysis.chapters}.union(
        *((quote.speaker, quote.addressee) for quote in analysis.quotes)
    )
    people, count = [], len(analysis.characters)
    for c in analysis.characters:
        aliases = tuple(alias for alias in c.aliases if key(alias) in story)
        if c.id in active or aliases or key(c.name) in story:
            people.append(replace(c, aliases=aliases))
        else:
            analysis = cast.drop(analysis, c.id)
    ids = dict(zip((c.id for c in people), unique_ids(c.name for c in people), strict=True))
    voices = tuple(voice for voice in analysis.corrections.voices if voice.people <= ids.keys())
    moves = {old: new for old, new in ids.items() if old != new}
    return replace(
        cast.redirect(replace(analysis, corrections=Corrections(voices=voices)), moves),
        text=text,
        characters=tuple(replace(c, id=ids[c.id]) for c in people),
        # A stored voice names its listeners by their old ids.
        stale_voices=bool(moves) or len(people) < count,
    )


def _story(analysis: Analysis) -> str:
    """Return the text with line breaks in place of all that is not story, so that offsets hold."""
    pieces, at = [], 0
    for span in analysis.paragraphs:
        pieces += ["\n" * (span.start - at), span.of(analysis.text)]
        at = span.end
    return "".join(pieces)
