"""Whom a name, a pronoun or a description in the narration may stand for."""

import numpy as np

from kowairo.arrays import Floats
from kowairo.english import lexicon
from kowairo.english.document import NARRATION
from kowairo.english.mentions import Kind, Mention, Role
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers.events import gender_code

_PROMINENCE = {Role.SUBJECT: 1.0, Role.OBJECT: 0.3, Role.POSSESSOR: 0.3, Role.VOCATIVE: 0.0}
_SENTENCE, _PARAGRAPH, _SPEECH = 0.3, 0.6, 0.3
"""What is left of someone's prominence after a sentence, a paragraph, and one of speech."""
_RECALL, _DESCRIBED_RECALL = 30.0, 4.0
"""How strongly a pronoun, and a description, take up someone prominent."""
_FORGOTTEN = 12
"""The passages after which nothing worth counting is left."""
_OTHER_GENDER, _NO_GENDER = 0.005, 0.15
_ONE_IN = 6.0
"""How much likelier a mention makes its person, who was one of about so many."""
_VAGUE = lexicon.GENERIC_NOUNS | lexicon.FACELESS_NOUNS | lexicon.KIN_NOUNS
_OWN_VAGUE, _OWN, _OWN_NEW = 0.7, 15.0, 40.0
"""How strongly a description means a person of its own: "the girl", "the ferryman", "a girl"."""


def gender_fits(cast: Cast) -> Floats:
    """Return, for each gender code of a word, how well each person fits it, a stranger last."""
    codes = np.array([*(gender_code(person.character.gender) for person in cast.people), 0])
    fits = np.ones((3, len(codes)), np.float32)
    for code in (1, -1):
        fits[code] = np.select([codes == code, codes == 0], [1, _NO_GENDER], _OTHER_GENDER)
    return fits


class Resolver:
    """Follows the narration in order, remembering who is prominent."""

    def __init__(self, reading: Reading, cast: Cast) -> None:
        self._reading, self._cast = reading, cast
        self._fits = gender_fits(cast)
        self._prominence = np.zeros(len(cast.people) + 1, np.float32)
        self._passage = 0

    def meet(self, mention: Mention) -> Floats:
        """Take in the next mention, and return how much likelier it makes each person."""
        self._advance(mention.passage)
        person = self._cast.who(mention)
        if person is not None and not self._cast.people[person].described:
            lift: Floats = np.zeros_like(self._prominence)
            lift[person] = _ONE_IN
            self._prominence[person] += _PROMINENCE[mention.role]
            return lift
        fits = self._fits[gender_code(mention.gender)].copy()
        narrator = self._cast.narrators[self._reading.document.passages[mention.passage].chapter]
        if narrator is not None:
            fits[narrator] = _OTHER_GENDER
        recall = _RECALL if mention.kind == Kind.PRONOUN else _DESCRIBED_RECALL
        recalled = recall * fits * self._prominence
        if person is not None:
            new = self._reading.document.lower[mention.first] in ("a", "an", "another")
            vague = mention.name.parts[-1] in _VAGUE
            recalled[person] += _OWN_NEW if new else _OWN_VAGUE if vague else _OWN
        total = float(recalled.sum()) + _ONE_IN / 2
        self._prominence += _PROMINENCE[mention.role] * recalled / total
        return np.asarray(_ONE_IN * (fits + recalled) / total)

    def _advance(self, passage: int) -> None:
        passages = self._reading.document.passages
        for at in range(max(self._passage, passage - _FORGOTTEN), passage):
            kept = _SENTENCE if passages[at].quote == NARRATION else 1.0
            if passages[at].paragraph != passages[at + 1].paragraph:
                told = passages[at].quote == passages[at - 1].quote == NARRATION
                kept *= _PARAGRAPH if told else _SPEECH
            self._prominence *= kept
        self._passage = passage
