"""The places in a speech where its speaker's voice shows, hidden for a model to fill."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from kowairo.japanese import lexicon, morphology
from kowairo.japanese.grammar import Stem, conjugate, stem_of
from kowairo.japanese.morphology import Word
from kowairo.japanese.pronouns import pronouns
from kowairo.japanese.speech import Speech, sentences

MaskKind = Literal["pronoun", "particle", "verb", "copula", "empty", "ending"]

_FINAL = ("です", "ます", "だ")
_COUNTERPARTS = {
    verb: counterpart
    for plain, kinds in reversed(lexicon.HONORIFICS.items())
    for honorifics in [[verb for verbs in kinds.values() for verb in verbs]]
    if honorifics
    for verb, counterpart in [(plain, honorifics[0]), *((each, plain) for each in honorifics)]
}


class Mask(NamedTuple):
    first: int
    stop: int
    """The hidden words, as indexes. An empty slot hides none."""
    kind: MaskKind
    answer: str
    wrong: str | None = None
    """For a verb, its honorific or plain counterpart in the same form."""
    spelling: str | None = None
    """For a verb, its usual spelling in this form."""

    @property
    def usual(self) -> str:
        """The answer in the one spelling of its word."""
        return self.spelling or lexicon.usual_spelling(self.answer)


class Masked(NamedTuple):
    words: Sequence[Word]
    masks: Sequence[Mask]

    def pieces(self) -> list[Word | Mask]:
        """Return the speech as a model sees it."""
        pieces: list[Word | Mask] = []
        at = 0
        for mask in self.masks:
            pieces += [*self.words[at : mask.first], mask]
            at = mask.stop
        return [*pieces, *self.words[at:]]

    def text(self, token: str = "[MASK]") -> str:
        return "".join(token if isinstance(p, Mask) else p.surface for p in self.pieces())


def mask_voice(words: Sequence[Word]) -> Masked:
    """Hide what section 2.3 of the speaker-embeddings paper hides."""
    masks = {i: mask for i in range(len(words)) if (mask := _mask_word(words, i))}
    empty = []
    for sentence in sentences(words):
        # IPAdic gives か one tag for all its uses, so only its place shows it to be final.
        for index in range(sentence.particles, sentence.stop):
            masks[index] = Mask(index, index + 1, "particle", words[index].surface)
        last = sentence.stop - 1
        if words[last].surface in _FINAL and words[last].tag.pos == "助動詞":
            masks[last] = Mask(last, last + 1, "copula", words[last].surface)
        elif last not in masks:
            empty.append(Mask(last + 1, last + 1, "empty", ""))
    return Masked(words, sorted([*masks.values(), *empty]))


def mask_endings(speech: Speech) -> Masked:
    """Hide each sentence's final particles as one, whether it has any or not.

    The paper's masks show whether there is a particle, since です stays in view only before one.
    First and second persons are hidden too, as a draft's say nothing of the speaker.
    """
    words = speech.words
    masks = [Mask(s.particles, s.stop, "ending", s.ending(words)) for s in sentences(words)]
    taken = {index for mask in masks for index in range(mask.first, mask.stop)}
    for pronoun in pronouns(speech):
        first, stop = speech.index(pronoun.start), speech.index(pronoun.start + len(pronoun.stem))
        if taken.isdisjoint(range(first, stop)):
            masks.append(Mask(first, stop, "pronoun", pronoun.stem))
    return Masked(words, sorted(masks))


def _mask_word(words: Sequence[Word], index: int) -> Mask | None:
    surface, _, tag = words[index]
    if tag.detail == "代名詞" and tag.finer == "一般":
        return Mask(index, index + 1, "pronoun", surface)
    if tag.detail == "終助詞":
        return Mask(index, index + 1, "particle", surface)
    if tag.pos == "動詞" and tag.lemma in lexicon.VERBS:
        stem = stem_of(words[index], words[index + 1] if index + 1 < len(words) else None)
        verb = lexicon.VERBS[tag.lemma]
        wrong = verb_stem(_COUNTERPARTS[verb], stem) if verb in _COUNTERPARTS else None
        return Mask(index, index + 1, "verb", surface, wrong, verb_stem(verb, stem))
    return None


@cache
def verb_stem(lemma: str, stem: Stem) -> str | None:
    """Return a stem of one of the verbs in `lexicon.HONORIFICS`."""
    # The を makes MeCab read a short verb as one.
    return conjugate(lemma, morphology.words(f"を{lemma}。")[1].tag.conjugation, stem)
