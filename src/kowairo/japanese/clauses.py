"""The places where a speech shows its style: each predicate, with the particles that close it."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import Literal, NamedTuple

from kowairo.japanese.grammar import ENDINGS, WORDS, Mood
from kowairo.japanese.lexicon import tagged_person, usual_spelling
from kowairo.japanese.morphology import Word
from kowairo.japanese.predicates import Predicate, bare_noun, predicate_at
from kowairo.japanese.speech import STOPS, Speech, is_mark, is_stop, sentences
from kowairo.patterns import regex

Place = Literal["final", "pause", "inside"]


def _any_of(words: Sequence[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_LINK, _ENDING = _any_of(list(WORDS["links"])), _any_of([*ENDINGS, "い", "ねぇ", "なぁ"])
_LAUGH = r"[ 　]?(?:[笑w]+(?!\w)|[(（]笑)"
_TAIL = regex(rf"({_LINK})?({_ENDING})(?=[^\w「『“〈《・]|\Z|{_LAUGH})")
_FINAL = regex(rf"\s*(?:[{STOPS}]|\.(?!\.)|\Z)|{_LAUGH}")
_FADING = regex(rf"(?:[…‥]+|\.\.+)(?:[{STOPS}]|\Z)")
_STOP = regex(f"[{STOPS}.]+")
_COURTEOUS = ("です", "ます", "ん", "う", "なさる", "くださる", "下さる", "いらっしゃる")
_KATAKANA = regex(r"[ァ-ヶー・]+")


class Clause(NamedTuple):
    predicate: Predicate
    text: str
    """As it stands, from the predicate to the last particle."""
    end: int
    place: Place
    """At the end of a sentence (a name may be called after it), before a mark, or neither."""
    link: str = ""
    ending: str = ""
    mood: Mood = "tell"
    mark: str = ""
    """The stop of a sentence that ends here."""
    vocative: bool = False
    asks_what: str = ""
    """The question word that bears on the predicate, if any."""
    addressed: bool = False
    """Whether it is surely a main clause said to the listener, and so can be made polite."""
    before: Word | None = None
    host: Predicate | None = None
    """The predicate that a の or a でしょ follows."""
    honours: bool = False
    """Whether its subject may be the listener or someone exalted, so that no humble verb fits."""

    @property
    def start(self) -> int:
        return self.predicate.start

    @property
    def slot(self) -> str:
        """Return what a final particle would follow here."""
        return "link" if self.link else self.predicate.kind

    @property
    def has_question_mark(self) -> bool:
        return any(mark in self.mark for mark in "？?⁉")

    @property
    def is_loud(self) -> bool:
        return self.mark.startswith(("！", "!")) and not self.has_question_mark

    @property
    def is_statement(self) -> bool:
        """Whether it surely only tells, so that a particle may stress it."""
        tells = self.mood == "tell" and not self.asks_what and not self.has_question_mark
        return tells and self.slot in ("verb", "inflected", "noun", "explanation")

    @property
    def protests(self) -> bool:
        """Whether it is like いいではありませんか, which only looks like a question."""
        return self.predicate.lead.endswith("では") or self.follows("じゃ")

    def follows(self, *surfaces: str) -> bool:
        return self.before is not None and self.before.surface in surfaces


def clauses(speech: Speech) -> list[Clause]:
    """Return the clauses of a speech in order. They never overlap."""
    found: list[Clause] = []
    free, host = 0, None
    for index in range(len(speech.words)):
        if index < free:
            continue
        if not (predicate := predicate_at(speech, index) or bare_noun(speech, index)):
            continue
        clause = _close(speech, predicate)
        if clause and (not found or found[-1].end <= clause.start):
            is_hosted = host and host.end == clause.start
            found.append(clause._replace(host=host) if is_hosted else clause)
            free = speech.index(clause.end)
        elif predicate.text:
            free, host = speech.index(predicate.end), predicate
    return found


def unparsed(speech: Speech, found: Sequence[Clause]) -> Iterator[Word]:
    """Yield each です and ます that is in no clause, and is neither reported nor a prayer."""
    covered = {at for clause in found for at in range(clause.start, clause.end)}
    for index, word in enumerate(speech.words):
        if word.tag.conjugation in ("特殊・デス", "特殊・マス") and word.start not in covered:
            rest = speech.words[index + 1 : index + 6]
            if not any(w.surface in WORDS["quoting"] or w.surface == "よう" for w in rest):
                yield word


def unparsed_plain(speech: Speech, found: Sequence[Clause]) -> Iterator[Word]:
    """Yield the last word of each plain sentence that is in no clause, such as an order."""
    covered = {at for clause in found for at in range(clause.start, clause.end)}
    for sentence in sentences(speech.words):
        word = speech.words[sentence.particles - 1]
        is_plain = word.tag.form.startswith(("基本形", "命令")) and word.tag.lemma not in _COURTEOUS
        if is_plain and word.start not in covered:
            yield word


def politeness(found: Sequence[Clause]) -> list[bool]:
    """Return whether each sentence that shows a style is in です・ます.

    A guess shows none, since でしょう is also a woman's plain speech.
    """
    return [
        clause.predicate.is_polite
        for clause in found
        if clause.place == "final"
        and (clause.addressed or clause.predicate.is_polite)
        and clause.predicate.kind != "guess"
    ]


def _close(speech: Speech, predicate: Predicate) -> Clause | None:
    if predicate.kind in ("phrase", "joining"):
        clause = _within(speech, predicate)._replace(addressed=predicate.kind == "phrase")
        asks = predicate.kind == "joining" and speech.text.startswith(("？", "?"), clause.end)
        return None if asks or _is_reported(speech, clause.end) else clause
    tail = _TAIL.match(speech.text, predicate.end)
    if not tail:
        return _inside(speech, predicate)
    link, ending, end = tail[1] or "", usual_spelling(tail[2]), tail.end()
    if _is_reported(speech, end) or not _can_close(predicate, link, ending):
        return None
    earlier, rest = speech.earlier(speech.index(predicate.start)), speech.later(speech.index(end))
    if rest and rest[0].start > end and rest[0].tag.pos in ("助詞", "助動詞"):
        return None  # The clause goes on after a space or a line end.
    vocative = _is_vocative(rest)
    is_final = vocative or bool(_FINAL.match(speech.text, end))
    if not (predicate.text or predicate.lead or is_final):
        return None
    clause = _within(speech, predicate, link + tail[2])._replace(
        place="final" if is_final else "pause",
        link=link,
        ending=ending,
        mark=_stop(speech, rest) if is_final or all(map(is_mark, rest)) else "",
        vocative=vocative,
        asks_what=_asks_what(earlier),
        honours=any(tagged_person(w) == 2 or w.surface in WORDS["exalted"] for w in earlier),
    )
    if ending == "い" and not (clause.has_question_mark or clause.asks_what):
        return None  # It may be the end of きょうだい.
    clause = _with_mood(clause)
    if not (predicate.text or predicate.lead or _is_complete(clause)):
        return None
    fades = bool(_FADING.match(speech.text, end))
    return clause._replace(addressed=_is_addressed(clause, earlier, rest, fades))


def _stop(speech: Speech, rest: Sequence[Word]) -> str:
    stop = _STOP.search(speech.text, rest[-1].start) if rest and is_stop(rest[-1]) else None
    return stop[0] if stop else ""


def _can_close(predicate: Predicate, link: str, ending: str) -> bool:
    if ending == "い":
        return predicate.text == "だ" and not link
    if not predicate.text and (link or ending.startswith(("わ", "の", "ぞ", "ぜ", "な", "や"))):
        return False
    if predicate.text == "だ" and ending.startswith("か") and not link:
        return False  # なんだか.
    if predicate.is_polite:
        return not link or predicate.kind != "request"
    if ending.startswith("の"):
        return False  # The の begins a predicate of its own.
    return ("link" if link else predicate.kind) in ENDINGS[ending].after.split()


def _has_particle(clause: Clause) -> bool:
    return bool(clause.ending) or clause.mood == "ask"


def _is_complete(clause: Clause) -> bool:
    """Return whether a noun with no copula is a predicate, and not a fragment."""
    return _has_particle(clause) or clause.follows(*WORDS["complete"])


def _inside(speech: Speech, predicate: Predicate) -> Clause | None:
    """Return a predicate that the sentence runs on from, if it has a style to show."""
    index = speech.index(predicate.end)
    following = speech.word(index)
    if following is None or following.start != predicate.end or predicate.kind == "request":
        return None
    if following.surface in WORDS["links"] and following.tag.detail == "接続助詞":
        if _is_reported(speech, following.end):
            return None
        clause = _within(speech, predicate, following.surface)
        if predicate.is_polite:
            return clause
        # With no comma, が may be the が of するがいい.
        contrasts = following.surface.startswith("け") and predicate.text
        is_main = contrasts and not _goes_on_to_report(speech.later(index))
        return clause._replace(addressed=True) if is_main else None
    if not predicate.is_polite:
        return None
    conditional = following.surface == "と" and following.tag.detail == "接続助詞"
    attributive = following.tag.pos == "名詞" and following.surface != "よう"
    guessed = following.tag.conjugation == "特殊・デス" and following.surface == "でしょ"
    if predicate.verb and predicate.kind != "proposal" and (conditional or attributive or guessed):
        return _within(speech, predicate)
    return None


def _within(speech: Speech, predicate: Predicate, link: str = "") -> Clause:
    end, before = predicate.end + len(link), speech.word(speech.index(predicate.start) - 1)
    return Clause(predicate, speech.text[predicate.start : end], end, "inside", link, before=before)


def _is_reported(speech: Speech, offset: int) -> bool:
    index = speech.index(offset)
    following = next(filterfalse(is_mark, speech.words[index : index + 4]), None)
    if following is None or following.surface not in WORDS["quoting"]:
        return False
    return following.start == offset or following.surface in ("と", "って", "という")


def _is_vocative(rest: Sequence[Word]) -> bool:
    if not rest or rest[0].surface not in "、，,":
        return False
    words = [word for word in rest[1:] if not is_stop(word) and word.surface != "・"]
    if not 0 < len(words) <= 4 or any(w.tag.pos not in ("名詞", "接頭詞") for w in words):
        return False
    last = words[-1]
    is_name = last.tag.finer == "人名" or _KATAKANA.fullmatch(last.surface)
    return bool(is_name or last.surface in WORDS["addresses"] or tagged_person(last) == 2)


def _asks_what(earlier: Sequence[Word]) -> str:
    for word in reversed(earlier):
        if word.surface in WORDS["question_words"]:
            return word.surface
        if word.surface in WORDS["indefinite"] or word.tag.lemma == "う":
            break
        if word.tag.detail == "接続助詞" and word.surface in WORDS["polite_links"]:
            break
    return ""


def _with_mood(clause: Clause) -> Clause:
    questioned = clause.has_question_mark
    if clause.ending == "い":
        return clause._replace(ending="かい", mood="ask")
    mood = ENDINGS[clause.ending].mood
    if questioned and clause.slot in ("verb", "inflected", "noun", "explanation"):
        emphatic = clause.asks_what and clause.ending in ("よ", "さ", "のよ", "ね")
        mood = "ask" if clause.ending in ("", "の") or emphatic else mood
    return clause if mood == clause.mood else clause._replace(mood=mood)


def _is_addressed(
    clause: Clause, earlier: Sequence[Word], rest: Sequence[Word], fades: bool
) -> bool:
    predicate = clause.predicate
    if clause.ending in ("かしら", "かなあ", "なあ", "や") or _is_cry(clause, earlier):
        return False
    if clause.place != "final" and _goes_on_to_report(rest):
        return False
    if clause.link:
        concedes = predicate.kind in ("guess", "proposal") and clause.place == "pause"
        return clause.link in WORDS["polite_links"] and not concedes
    if clause.place == "final" or fades or (all(map(is_mark, rest)) and _has_particle(clause)):
        return True
    if clause.mood == "ask":
        return clause.ending == "かい"
    if predicate.text == "くれ":
        return bool(clause.ending)  # 助けてくれ、 may go on to what happened next.
    # With nothing after it, a verb or an adjective may belong to the noun after the pause.
    if predicate.kind in ("verb", "inflected") or not predicate.text:
        words = [word for word in rest if not is_mark(word)]
        said = "".join(word.surface for word in earlier[-3:])
        is_modal = said.endswith(tuple(WORDS["before_a_modal"]))
        has_subject = predicate.verb or clause.follows("は", "が", "も")
        return bool(clause.ending or is_modal or (has_subject and _starts_afresh(words)))
    return True


def _goes_on_to_report(rest: Sequence[Word]) -> bool:
    quoting = next((n for n, word in enumerate(rest) if word.surface in ("と", "って")), len(rest))
    return any(word.tag.lemma in WORDS["reporting"] for word in rest[quoting:])


def _starts_afresh(words: Sequence[Word]) -> bool:
    is_topic = words and words[0].tag.detail == "代名詞" and "は" in [w.surface for w in words[:3]]
    return bool(is_topic or (words and words[0].tag.pos in ("接続詞", "感動詞")))


def _is_cry(clause: Clause, earlier: Sequence[Word]) -> bool:
    predicate, loud = clause.predicate, clause.is_loud
    said = "".join([word.surface for word in earlier]).rpartition("、")[2]
    if said.startswith(tuple(WORDS["exclaiming"])) and "か" not in said and "も" not in said:
        return clause.mood != "ask" and predicate.kind != "guess"
    if said + predicate.text in WORDS["cries"] and not _has_particle(clause) and not clause.link:
        return said != "そう" or clause.place == "pause"  # そうだ、 may be "oh, right".
    if said.endswith("が") and predicate.text in ("いい", "よい", "良い"):
        return len(earlier) > 1 and earlier[-2].tag.pos == "動詞"  # 行くがいい is an order.
    if loud and clause.ending == "か":
        return predicate.kind == "verb"  # 知るか！ denies.
    return loud and not (said or clause.ending or predicate.verb) and predicate.kind == "inflected"
