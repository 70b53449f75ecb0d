"""The first and second persons of a speech, and which of them it can do without."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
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
from kowairo.patterns import regex

_SPELLINGS = sorted(
    (FIRST_PERSONS | SECOND_PERSONS).keys() - WORDS["unsafe_pronouns"] - {"俺ら"},
    key=len,
    reverse=True,
)
_PRONOUN = regex(rf"({'|'.join(_SPELLINGS)})(さん|さま|様)?(たち|達|ら|等|ども|共|がた|方)?")
AFTER_A_PERSON = regex(
    r"[はがのをにもとへやでだ]|から|まで|より|こそ|さえ|しか|なら|なん|など|なの|って|じゃ|"
    r"じしん|自身|一人|ひとり|みたい|\W|\Z"
)
_ADJECTIVE_ENDING = regex("[いくげや]|かっ")
_CERTAINLY = regex("[ゃまさ]あたしか(?!ら|しら)")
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
    """Yield each pronoun that the rest of the speech makes plain, and how to drop it.

    That is a sentence's only topic, where nobody else could be meant; the owner of what the topic
    handles, as in 私は私の傘を, or of what the listener is asked for, as in あなたの名前を教えて;
    and the 私に of a request, or of what the listener has said.
    """
    finals = {speech.index(clause.end): clause for clause in clauses if clause.place == "final"}
    topics: dict[int, Person] = {}  # By the index at which their sentence stops.
    for pronoun in found:
        index, after = speech.index(pronoun.start), speech.index(pronoun.end + 1)
        particle = speech.text[pronoun.end : pronoun.end + 1]
        if pronoun.plural or not speech.breaks_at(pronoun.end + 1):
            continue
        earlier, rest = speech.earlier(index), speech.later(after)
        first, stop = index - len(earlier), after + len(rest)
        clause = next((finals[at] for at in range(after, stop + 1) if at in finals), None)
        is_plain = False
        if particle == "は" and _is_only_topic(earlier, rest):
            topics[stop] = pronoun.person
            is_plain = clause is not None and (
                topics.get(first) == pronoun.person
                or _is_implied(pronoun.person, clause, speech)
                or (pronoun.person == 1 and _tells_of_self(clause, speech.words[:index], rest))
            )
        elif particle == "の" and _is_possession(rest):
            is_plain = _owner_is_plain(pronoun.person, earlier, rest, clause)
        elif particle == "に" and clause and pronoun.person == 1 and rest:
            is_plain = _is_told(clause, rest, topics.get(stop))
        if is_plain:
            comma = speech.text.startswith("、", pronoun.end + 1)
            yield pronoun, Edit(pronoun.start, pronoun.end + 1 + comma, "")


def _is_only_topic(earlier: Sequence[Word], rest: Sequence[Word]) -> bool:
    opens = all(is_mark(word) or word.tag.pos in ("接続詞", "感動詞") for word in earlier)
    opens = opens or (earlier[-1].surface == "、" and not _has_subject(earlier))
    others = (
        word.surface in WORDS["other_topics"] and (word.surface, before.surface) != ("は", "で")
        for before, word in pairwise([_NOTHING, *rest])
    )
    return opens and not any(others)


def _has_subject(words: Sequence[Word]) -> bool:
    """Return whether someone or something besides the speaker is a subject among some words."""
    return any(
        word.surface in ("は", "が", "も") and noun.tag.pos == "名詞" and tagged_person(noun) != 1
        for noun, word in pairwise(words)
    )


def _tells_of_self(clause: Clause, before: Sequence[Word], rest: Sequence[Word]) -> bool:
    """A verb with no subject is the speaker's, unless it follows talk of someone else."""
    is_verb = clause.predicate.verb or (clause.host and clause.host.verb)
    is_bare = len(rest) <= 2
    return bool(is_verb) and clause.is_statement and not (is_bare or _has_subject(before[-30:]))


def _is_possession(rest: Sequence[Word]) -> bool:
    """Return whether a の is followed by one ordinary noun: not 私のため, nor 私の言う."""
    if len(rest) < 2 or rest[0].surface in WORDS["relative_nouns"]:
        return False
    return rest[0].tag.detail in ("一般", "サ変接続") and rest[1].tag.pos == "助詞"


def _owner_is_plain(
    who: Person, earlier: Sequence[Word], rest: Sequence[Word], clause: Clause | None
) -> bool:
    """Return whether the noun that starts `rest` would be taken for this person's anyway."""
    noun, case = rest[0].surface, rest[1].surface
    if sum(word.surface == noun for word in (*earlier, *rest)) > 1:
        return False  # 私の傘をあなたの傘と間違えた.
    if who == 1 and noun in WORDS["own_kin"]:
        return True
    pairs = list(pairwise(earlier))
    subjects = [a for a, b in pairs if b.surface in ("は", "が", "も") and a.tag.pos == "名詞"]
    others = any(
        w.tag.detail in ("代名詞", "固有名詞") and tagged_person(w) != who for w in earlier
    )
    if subjects and tagged_person(subjects[-1]) == who and not others:
        # Before で it is stressed, as in 私の目で見た.
        is_place = case == "の" and any(word.surface in ("上", "中", "下") for word in rest[2:3])
        return is_place or case in ("を", "も", "に", "へ", "から")
    if who == 1 or case != "を" or others or clause is None:
        return False
    if noun in WORDS["own_kin"] or noun in WORDS["own_people"]:
        return False
    return clause.predicate.kind == "request" or clause.vocative


def _is_told(clause: Clause, rest: Sequence[Word], topic: Person | None) -> bool:
    verbs = [word.tag.lemma for word in rest if word.tag.pos == "動詞"]
    if rest[0].tag.pos == "助詞" or not verbs or verbs[0] not in WORDS["giving"]:
        return False
    return clause.predicate.kind == "request" or topic == 2


def _is_implied(who: Person, clause: Clause, speech: Speech) -> bool:
    index = speech.index(clause.start)
    predicate = clause.predicate
    if who == 2:
        return (clause.mood == "ask" or clause.vocative) and (
            predicate.verb is not None or clause.slot == "explanation"
        )
    last = speech.words[max(0, index - 2) : index + 1]
    feels = any(word.tag.lemma in WORDS["feelings"] for word in last)
    return feels and clause.mood == "tell" and predicate.kind != "guess"
