"""Discovering a book's cast from its text. It needs no trained weights, though a judge may."""

from collections.abc import Sequence

from kowairo.analysis import Character
from kowairo.cast import aliases, joining, listing, referents
from kowairo.cast.identity import Identity, survey
from kowairo.cast.people import Cast
from kowairo.mentions import Reading
from kowairo.mentions.records import MentionKind


def find_cast(
    reading: Reading, listed: Sequence[Character] = (), judge: joining.Judge = joining.by_rule
) -> Cast:
    """Return everyone who may speak. Those `listed` by the user come first, as they were given."""
    usages = survey(reading)
    people = joining.join(aliases.gather(usages, listing.identities(listed, usages)), judge)
    who = referents.resolve(reading, people)
    who = listing.recognise_passers_by(who, people) | listing.described_in_full(reading, people)
    tellers = _narrators(reading, who, people)
    for mention in reading.mentions:
        teller = tellers[reading.document.passages[mention.passage].chapter]
        if mention.kind == MentionKind.NARRATOR and teller:
            who[mention.first] = teller
    everyone = [*people, *who.values(), *filter(None, tellers)]
    number = {person: index for index, person in enumerate(dict.fromkeys(everyone))}
    return Cast(
        people=listing.people(list(number)),
        referents={token: number[person] for token, person in who.items()},
        narrators=[number[teller] if teller else None for teller in tellers],
    )


def _narrators(
    reading: Reading, who: referents.Referents, people: Sequence[Identity]
) -> list[Identity | None]:
    told = referents.first_person_chapters(reading)
    named = referents.find_narrators(reading, lambda mention: who.get(mention.first), told)
    unnamed = next(filter(listing.is_narrator, people), Identity())
    return [(teller or unnamed) if own else None for teller, own in zip(named, told, strict=True)]
