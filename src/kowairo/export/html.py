"""`html`: the review page as one read-only file that asks the network for nothing.

The file is made to be passed on, so it holds the story as it now stands and nothing else.
"""

from collections.abc import Mapping
from dataclasses import replace

from kowairo.analysis import Analysis, Character
from kowairo.analysis.corrections import Corrections
from kowairo.analysis.voices import Later
from kowairo.cast.names import key, unique_ids
from kowairo.corrections import cast
from kowairo.review import page
from kowairo.voices import overrides
from kowairo.voices.inference import with_current_voices


def render(analysis: Analysis) -> bytes:
    public = _public(with_current_voices(analysis))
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
    people = []
    for c in analysis.characters:
        # To search the whole story for every name would take quadratic time.
        near = [key(span.of(text)) for span in c.sentences]
        aliases = tuple(a for a in c.aliases if any(key(a) in part for part in (*near, story)))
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
        characters=tuple(_with_ids(c, ids) for c in people),
    )


def _with_ids(character: Character, ids: Mapping[str, str]) -> Character:
    """Give a character and their listeners new ids, and drop the listeners who have none."""
    if voice := character.voice:
        toward = {ids[id]: way for id, way in voice.ja.toward.items() if id in ids}
        later = tuple(
            Later(start, *overrides.redirected([correction], ids))
            for start, correction in voice.ja.later
            if correction.people <= ids.keys()
        )
        voice = replace(voice, ja=replace(voice.ja, toward=toward, later=later))
    return replace(character, id=ids[character.id], voice=voice)


def _story(analysis: Analysis) -> str:
    """Return the text with line breaks in place of all that is not story, so that offsets hold."""
    pieces, at = [], 0
    for span in analysis.paragraphs:
        pieces += ["\n" * (span.start - at), span.of(analysis.text)]
        at = span.end
    return "".join(pieces)
