"""Saying, in a reader's words, what in the text points to a quote's speaker."""

from collections.abc import Iterator, Sequence

from kowairo.english.mentions import Mention, Role
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers.sieves import Link, Sieve


def evidence(
    reading: Reading, cast: Cast, link: Link | None, speakers: Sequence[int | None], quote: int
) -> tuple[str, ...]:
    """List the signs that agree with `speakers[quote]`."""
    if speakers[quote] is None:
        return ()
    signs = tuple(_signs(reading, cast, link, speakers, quote))
    return signs or ("who is present, and their way of speaking",)


def _signs(
    reading: Reading, cast: Cast, link: Link | None, speakers: Sequence[int | None], quote: int
) -> Iterator[str]:
    document, speaker = reading.document, speakers[quote]
    paragraphs = document.quote_paragraphs

    def words(mention: Mention, verb: int | None = None) -> str:
        first, stop = mention.first, mention.stop
        if verb is not None and first - 3 < verb < stop + 3:
            first, stop = min(first, verb), max(stop, verb + 1)
        return f"“{' '.join(document.span(first, stop).of(document.book.text).split())}”"

    def fits(mention: Mention) -> bool:
        named = cast.who(mention)
        return named is None or named == speaker or cast.people[named].described

    def near(other: int, most: int) -> bool:
        return 0 <= other < len(speakers) and 0 < abs(paragraphs[other] - paragraphs[quote]) <= most

    tag = reading.tags[quote]
    if tag and fits(tag.subject):
        yield f"{'label' if document.quotes[quote].label else 'tag'} {words(tag.subject, tag.verb)}"
    elif (
        link and link.sieve in (Sieve.SINGLE_MENTION, Sieve.PARAGRAPH_FINAL) and fits(link.mention)
    ):
        yield f"{words(link.mention)} in the same paragraph"
    joined = document.quotes[quote].continued or paragraphs[quote - 1] == paragraphs[quote]
    if quote and speakers[quote - 1] == speaker and joined:
        yield "carries on the speech before"
    for other, which in ((quote - 1, "before"), (quote + 1, "after")):
        for mention in reading.in_quote(other) if near(other, 2) else ():
            if mention.role == Role.VOCATIVE and cast.who(mention) == speaker:
                yield f"called {words(mention)} in the line {which}"
                break
    if not (tag and tag.adjacent):
        for step, which in ((-1, "last"), (1, "next")):
            if (
                near(quote + 2 * step, 3)
                and speakers[quote + 2 * step] == speaker != speakers[quote + step]
            ):
                yield f"turn-taking: also speaks the {which} line but one"
