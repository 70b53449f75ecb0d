"""The first and second persons of a speech, and which of them it can do without."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kowairo.japanese.clauses import Clause
from kowairo.japanese.grammar import WORDS
from kowairo.japanese.lexicon import (
    FIRST_PERSONS,
    SECOND_PERSONS,
    Person,
    tagged_person,
    usual_spelling,
)
from kowairo.japanese.morphology import Tag, Word
from kowairo.japanese.speech import Edit, Speech, is_mark

_SPELLINGS = sorted(
    (FIRST_PERSONS | SECOND_PERSONS).keys() - WORDS["unsafe_pronouns"] - {"俺ら"},
    key=len,
    reverse=True,
)
_PRONOUN = re.compile(rf"({'|'.join(_SPELLINGS)})(さん|さま|様)?(たち|達|ら|等|ども|共|がた|方)?")
AFTER_A_PERSON = re.compile(
    r"[はがのをにもとへやでだ]|から|まで|より|こそ|さえ|しか|なら|なん|など|なの|って|じゃ|"
    r"じしん|自身|一人|ひとり|みたい|\W|\Z"
)
_ADJECTIVE_ENDING = re.compile("[いくげや]|かっ")
_CERTAINLY = re.compile("[ゃまさ]あたしか(?!ら|しら)")
"""IPAdic finds あたし in こりゃあたしかに."""
_OWN_PLURALS = {"余": "我ら", "わらわ": "我ら", "あなた様": "あなた様方"}
_NOTHING = Word("", 0, Tag(*"*******"))


class Pronoun(NamedTuple):
    start: int
    end: int
    person: Person
    stem: str
    """As it is written, without what follows: the おまえ of おまえさんたち."""
    suffix: str = ""
    plural: str = ""

    @property
    def word(self) -> str:
        """As a voice sheet spells it."""
        return usual_spelling(self.stem)

    def replaced(self, word: str) -> str:
        """Return another pronoun, or another spelling of this one, in the same number."""
        if usual_spelling(word) == self.word and not self.suffix:
            return word + self.plural
        if not self.plural:
            return word
        if word in _OWN_PLURALS:
            return _OWN_PLURALS[word]
        is_formal = word in WORDS["formal_pronouns"]
        if self.plural in ("方", "がた") and word.startswith(("あなた", "あんた")):
            return word + self.plural
        keeps = self.plural in ("たち", "達") or (self.plural in "ら等" and not is_formal)
        return word + (self.plural if keeps and not word.endswith("ら") else "たち")


def pronouns(speech: Speech) -> Iterator[Pronoun]:
    for match in _PRONOUN.finditer(speech.text):
        surface, plural, end = match[1], match[3] or "", match.end()
        if plural and not speech.breaks_at(end) and not AFTER_A_PERSON.match(speech.text, end):
            plural, end = "", match.start(3)  # The ら of 僕らしい.
        if speech.text.startswith("らし", match.end(1)):
            plural, end = "", match.end(1)
        if _is_pronoun(speech, match.start(), surface, end):
            person: Person = 1 if surface in FIRST_PERSONS else 2
            yield Pronoun(match.start(), end, person, surface, match[2] or "", plural)


def _is_pronoun(speech: Speech, start: int, surface: str, end: int) -> bool:
    index = speech.index(start)
    word = speech.word(index)
    if word is None or word.start != start:
        return False
    if surface in ("君", "僕") and speech.before(start).endswith(tuple(WORDS["before_a_lord"])):
        return False
    if surface == "わし" and _ADJECTIVE_ENDING.match(speech.text, end):
        return False  # いたわしや, まぎらわしい.
    if _CERTAINLY.match(speech.text, max(0, start - 1)):
        return False
    before, _, tag = speech.joined(index) or _NOTHING
    after_noun = tag.pos == "名詞" and "副詞可能" not in (tag.detail, tag.finer)
    stands_alone = not after_noun and bool(AFTER_A_PERSON.match(speech.text, end))
    if surface == "君":
        # IPAdic often mistakes the pronoun for the suffix of ワトソン君, and the other way round.
        is_suffix = after_noun and tag.detail in ("固有名詞", "一般", "サ変接続")
        return not is_suffix and word.end <= end and (tagged_person(word) == 2 or stands_alone)
    is_tagged = word.tag.detail == "代名詞" or tagged_person(word)
    if is_tagged and word.end <= end and word.surface.startswith(surface):
        has_case = speech.text.startswith(tuple("はがのをにも"), end)
        return has_case or before + surface not in ("ておれ", "でおれ")  # 待っておれ.
    # It takes おれ and わたし for verbs now and then, and does not know あたくし.
    fits = end - start > 1 and word.end <= end + (word.tag.pos != "名詞")
    inside = before in ("て", "で") or (tag.pos in ("動詞", "接頭詞") and tag.form != "基本形")
    opens = tag.pos in ("*", "記号") and speech.breaks_at(end) and word.tag.pos != "動詞"
    return fits and (opens or (stands_alone and not inside))


def omissions(
    speech: Speech, found: Sequence[Pronoun], clauses: Sequence[Clause]
) -> Iterator[tuple[Pronoun, Edit]]:
    """Yield each 私は and あなたは that the rest of the speech makes plain, and how to drop it.

    That is the only topic of a sentence, which either repeats that of the sentence before, or goes
    with what is said of nobody else: the speaker's thought or wish, or a question to the listener.
    """
    finals = {speech.index(clause.end): clause for clause in clauses if clause.place == "final"}
    last: tuple[int, Person] | None = None
    for pronoun in found:
        index, after = speech.index(pronoun.start), speech.index(pronoun.end + 1)
        is_topic = speech.text.startswith("は", pronoun.end) and speech.breaks_at(pronoun.end + 1)
        if pronoun.plural or not is_topic:
            continue
        earlier, rest = speech.earlier(index), speech.later(after)
        opens = all(is_mark(word) or word.tag.pos in ("接続詞", "感動詞") for word in earlier)
        if not opens or any(word.surface in WORDS["other_topics"] for word in rest):
            continue
        stop = after + len(rest)
        repeats, last = last == (index - len(earlier), pronoun.person), (stop, pronoun.person)
        clause = next((finals[at] for at in range(after, stop + 1) if at in finals), None)
        if clause and (repeats or _is_implied(pronoun.person, clause, speech)):
            comma = speech.text.startswith("、", pronoun.end + 1)
            yield pronoun, Edit(pronoun.start, pronoun.end + 1 + comma, "")


def _is_implied(who: Person, clause: Clause, speech: Speech) -> bool:
    index = speech.index(clause.start)
    predicate = clause.predicate
    if who == 2:
        return clause.mood == "ask" and (predicate.verb is not None or clause.slot == "explanation")
    last = speech.words[max(0, index - 2) : index + 1]
    feels = any(word.tag.lemma in WORDS["feelings"] for word in last)
    return feels and clause.mood == "tell" and predicate.kind != "guess"
