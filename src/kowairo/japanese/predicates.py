"""The inflected end of a predicate, in both styles.

Only the last inflected word of a predicate shows politeness: 行かなかったんです is whatever comes
before, and んです. A verb is recognised by spelling out its forms and seeing which the text has, so
nothing is recognised that could not be written back.
"""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from kowairo.japanese.grammar import FORMS, TABLES, WORDS, Form, Verb, verb_after
from kowairo.japanese.morphology import Word
from kowairo.japanese.speech import Speech, is_mark
from kowairo.patterns import regex

PredicateKind = Literal[
    "verb", "inflected", "noun", "explanation", "guess", "proposal", "request", "joining", "phrase"
]
"""As in the table of endings. The て and たら forms are `joining`."""

_ARU = Verb.of("ある")
_KINDS: dict[str, PredicateKind] = {"present": "verb", "volitional": "proposal", "guess": "guess"}
_KINDS |= dict.fromkeys(("te", "tara", "negative tara"), "joining")
_UNINFLECTED = frozenset({"助詞", "記号"})
_INFLECTING = ("動詞", "形容詞", "助動詞")
_REQUESTS = dict.fromkeys(("くださいませ", "下さいませ", "ください", "下さい"), True)
_REQUESTS |= dict.fromkeys(("くれたまえ", "おくれ", "くれ", "ちょうだい"), False)
_BARE_REQUEST = regex(r"(\w{1,8}?[てで])([よね])?(?:[。！!]|\Z)")
_is_plain_and_n = lru_cache(maxsize=1 << 15)(re.compile("[ぁ-ゖ]+[うくぐすつぬぶむる]ん").fullmatch)
_AFTER_TE = regex(r"ね?(?!\w)")
_COPULAS = {
    text: (form, style == "polite")
    for form, styles in TABLES["copula"].items()
    for style, texts in styles.items()
    for text in texts.split()
    if text != "で"
}
_COPULA = regex("|".join(sorted(_COPULAS, key=len, reverse=True)))


class Predicate(NamedTuple):
    start: int
    text: str
    """As it stands, after `lead`."""
    kind: PredicateKind
    is_polite: bool
    polite: str
    plain: str
    feminine: str | None = None
    """What a woman says in plain speech, where that differs."""
    lead: str = ""
    """The の, では or て before it, which may change with it."""
    verb: Verb | None = None
    form: Form = "present"
    honorific: bool = False
    """Whether the styles have another verb than the text, so that it must be written anew."""

    @property
    def end(self) -> int:
        return self.start + len(self.lead) + len(self.text)


def predicate_at(speech: Speech, index: int) -> Predicate | None:
    """Return the predicate whose last inflected word starts at this word, if there is one."""
    surface, start, tag = word = speech.words[index]
    if speech.text[start : start + 2] in _PHRASES and (found := _phrase(speech, index)):
        return found
    first = surface[0]
    if tag.pos in _UNINFLECTED and first not in "く下おちのんなだでてい":
        return None
    if first in "く下おち" and (found := _request(speech, index)):
        return found
    if surface in ("の", "ん", "なん"):
        return _explanation(speech, index)
    if _is_plain_and_n(surface) and speech.before(start).endswith(("て", "で")):
        return _explained(speech, word.end)  # IPAdic reads とってくるんだ as "took and wrapped".
    if first in "だで" and (found := _noun(speech, index)):
        return found
    if tag.lemma in ("ない", "無い") and _is_negated_aru(speech.word(index - 1)):
        return _verb(speech, index, _ARU)
    if surface == "いい" and speech.text.startswith("です", word.end):
        return Predicate(start, "いいです", "inflected", True, "いいです", "いい")
    if tag.pos == "形容詞" or tag.lemma in ("たい", "らしい", "ない"):
        return _adjective(speech, index)
    verb = verb_at(speech, index)
    return verb and (_bare_request(speech, index, verb) or _verb(speech, index, verb))


def conjugated(start: int, verb: Verb, form: Form, is_polite: bool) -> Predicate:
    """Return a form of a verb of present-day Japanese."""
    plain, polite = verb.inflect(form, polite=False) or "", verb.inflect(form, polite=True) or ""
    text, kind = polite if is_polite else plain, _KINDS.get(form, "inflected")
    return Predicate(start, text, kind, is_polite, polite, plain, verb=verb, form=form)


def verb_at(speech: Speech, index: int) -> Verb | None:
    word = speech.words[index]
    if word.surface in ("て", "で") and word.tag.detail == "接続助詞":
        follows_verb = (before := speech.joined(index)) and before.tag.pos == "動詞"
        return Verb(word.surface + "る", "一段") if follows_verb else None
    if word.tag.pos != "動詞" and word.tag.lemma not in ("ある", "ござる", "御座る"):
        return None
    before = speech.joined(index)
    if word.tag.lemma in ("ござる", "御座る") and before and before.surface.endswith("う"):
        return None
    if word.tag.lemma in WORDS["misread"] or (before and before.tag.pos == "連体詞"):
        return None  # The かえる of そのかえる is a frog.
    if _is_plain_and_n(word.surface) and not (before and before.surface == "を"):
        return None  # くるんだ may be くる and んだ, or the past of くるむ.
    if speech.text.startswith(("ちゃいまし", "ちゃいます"), max(0, word.start - 2)):
        return None  # The verb is ちゃう, and not いる.
    if word.surface in TABLES["homographs"]:
        return verb_after(speech.before(word.start), TABLES["homographs"][word.surface])
    return Verb(word.tag.lemma, word.tag.conjugation)


@cache
def _spellings(verb: Verb) -> list[tuple[str, Form, bool]]:
    """Return every form of a verb and whether it is polite, the longest first."""
    rows: list[tuple[str, Form, bool]] = []
    for form in FORMS:
        plain, polite = verb.inflect(form, polite=False), verb.inflect(form, polite=True)
        if plain is None or polite is None:
            return []
        rows.append((polite, form, True))
        if _KINDS.get(form) != "joining" and (form != "volitional" or verb != _ARU):
            rows.append((plain, form, False))
        if form in ("negative", "negative past"):
            rows.append((plain + "です", form, True))
        if form == "negative" and (verb.lemma in WORDS["takes_n"] or plain[0] > "ヿ"):
            rows.append((plain.removesuffix("ない") + "ん", form, False))
    return sorted(rows, key=lambda row: -len(row[0]))


def _verb(speech: Speech, index: int, verb: Verb) -> Predicate | None:
    word = speech.words[index]
    written = speech.text[word.start : word.end + 9]
    read = TABLES["stems"].get(word.surface, word.surface) + written[len(word.surface) :]
    for spelling, form, is_polite in [row for row in _spellings(verb) if read.startswith(row[0])]:
        length = len(spelling) + len(written) - len(read)
        if spelling.endswith("ん") and not is_polite and read.startswith(spelling + "な"):
            continue  # なさんな forbids.
        if speech.breaks_at(word.start + length):
            found = conjugated(word.start, verb, form, is_polite)._replace(text=written[:length])
            if form == "volitional" and verb.lemma in WORDS["states"]:
                guess = verb.lemma + "でしょう"
                return found._replace(kind="guess", plain=verb.lemma + "だろう", feminine=guess)
            return (
                _with_lead(speech, index, found) if found.plain[:2] in ("ない", "なか") else found
            )
    return None


def _with_lead(speech: Speech, index: int, found: Predicate) -> Predicate:
    """Take in the では or のでは before ない."""
    surfaces = [word.surface for word in speech.words[max(0, index - 2) : index]]
    if speech.before(found.start).endswith("では") and surfaces[-1] in ("は", "では"):
        at = speech.index(found.start - 2) - 1
        lead = speech.words[at].surface + "では" if _explains(speech, at) else "では"
        return found._replace(start=found.start - len(lead), lead=lead)
    if speech.before(found.start).endswith("で") and surfaces[-1] == "で":
        return found._replace(polite="は" + found.polite)
    return found


def _is_negated_aru(before: Word | None) -> bool:
    if before is None or before.tag.detail == "ナイ形容詞語幹":
        return before is None or before.surface in WORDS["before_arimasen"]
    is_stem = before.tag.form.startswith("未然") or before.surface in ("し", "やし", "ゃし")
    return before.tag.pos != "動詞" and not is_stem


def _adjective(speech: Speech, index: int) -> Predicate | None:
    word = speech.words[index]
    if word.tag.form == "連用ゴザイ接続":
        for text, ending in (("ございます", "い"), ("ございました", "かった")):
            if speech.text.startswith(text, word.end):
                plain, text = word.tag.lemma[:-1] + ending, word.surface + text
                return Predicate(word.start, text, "inflected", True, text, plain)
    if word.surface.endswith("かっ") and speech.text.startswith("た", word.end):
        plain = word.surface + "た"
    elif word.tag.form == "基本形" and word.surface.endswith("い"):
        plain = word.surface
    else:
        return None
    is_polite = speech.text.startswith(plain + "です", word.start)
    text = plain + "です" * is_polite
    return Predicate(word.start, text, "inflected", is_polite, plain + "です", plain)


def _copula(speech: Speech, offset: int) -> Predicate | None:
    if not (found := _COPULA.match(speech.text, offset)):
        return None
    form, is_polite = _COPULAS[found[0]]
    if form == "te" and not _AFTER_TE.match(speech.text, found.end()):
        return None  # そこでしています has no でして.
    plain, polite = (TABLES["copula"][form][s].split()[0] for s in ("plain", "polite"))
    kind = "noun" if form == "present" else _KINDS.get(form, "inflected")
    feminine = polite if kind == "guess" else None
    return Predicate(offset, found[0], kind, is_polite, polite, plain, feminine)


def _noun(speech: Speech, index: int) -> Predicate | None:
    word, before = speech.words[index], speech.joined(index)
    if word.tag.pos not in ("助動詞", "助詞", "接続詞") and word.surface != "だい":
        return None
    found = _copula(speech, word.start)
    if not found or not before or (is_mark(before) and before.tag.detail != "括弧閉"):
        return None
    if found.kind == "guess":
        return found
    if (
        before.tag.pos in ("助詞", "接続詞", "感動詞")
        and before.surface not in WORDS["before_copula"]
    ):
        return None
    is_inflected = before.tag.pos in _INFLECTING and before.tag.form in ("基本形", "連用タ接続")
    return None if is_inflected or word.tag.conjugation == "特殊・タ" else found


def _explains(speech: Speech, index: int) -> bool:
    """Return whether a word is the の of のだ, and not that of 私の."""
    before = speech.joined(index) if index > 0 else None
    if before is None or speech.words[index].surface not in ("の", "ん"):
        return False
    if before.surface == "な":
        noun = speech.joined(index - 1)
        return noun is not None and (not is_mark(noun) or noun.tag.detail == "括弧閉")
    return before.tag.form in ("基本形", "体言接続") and before.surface != "だ"


def _explanation(speech: Speech, index: int) -> Predicate | None:
    word, before = speech.words[index], speech.joined(index)
    if word.surface == "なん":
        # IPAdic reads the なん of そうなんです as "what" now and then.
        if not before or before.surface in ("一体", "いったい", "の", "に", "と", "で", "か"):
            return None
        if before.tag.pos not in ("名詞", "副詞") and before.surface not in WORDS["before_copula"]:
            return None
    elif not _explains(speech, index):
        return None
    return _explained(speech, word.end)


def _explained(speech: Speech, end: int) -> Predicate | None:
    """Return the predicate that starts with the の or ん before `end`."""
    lead, start = speech.text[end - 1], end - 1
    if found := _copula(speech, end):
        kind = "explanation" if found.kind == "noun" else found.kind
        return found._replace(start=start, lead=lead, kind=kind)
    return (
        Predicate(start, "", "explanation", False, "です", "だ", lead="の")
        if lead == "の"
        else None
    )


def bare_noun(speech: Speech, index: int) -> Predicate | None:
    """Return the copula that is left out after a word, as in 本当よ. A name called out has none."""
    word = speech.words[index]
    stands_alone = word.surface in WORDS["predicative"] or word.tag.detail == "形容動詞語幹"
    if not stands_alone:
        if word.tag.pos != "名詞":
            return None
        if not speech.text.startswith(("？", "?", "よ", "ね", "さ", "か"), word.end):
            return None
        if word.tag.detail in ("代名詞", "副詞可能") and speech.text[word.end] not in "？?":
            return None
        clause = "".join(w.surface for w in speech.earlier(index) if w.tag.pos in ("助詞", "記号"))
        if not {"は", "が"} & set(clause.rpartition("、")[2]):
            return None
    before, following = speech.joined(index), speech.word(index + 1)
    if before and before.tag.conjugation in ("特殊・マス", "特殊・デス", "不変化型"):
        return None
    if word.surface in WORDS["not_predicative"] or (following and following.tag.detail == "接尾"):
        return None
    return Predicate(word.end, "", "noun", False, "です", "だ")


def _request(speech: Speech, index: int) -> Predicate | None:
    word, before = speech.words[index], speech.joined(index)
    if before is None:
        return None
    text = next((text for text in _REQUESTS if speech.text.startswith(text, word.start)), None)
    if text is None or speech.text.startswith("ま", word.start + len(text)):
        return None
    if not speech.breaks_at(word.start + len(text)) or _continues(speech, word.start + len(text)):
        return None
    found = Predicate(
        word.start, text, "request", _REQUESTS[text], "ください", "くれ", "ちょうだい"
    )
    if before.surface in ("て", "で"):
        return found._replace(start=before.start, lead=before.surface, feminine="")
    return found if _REQUESTS[text] or before.surface == "を" else None


def _bare_request(speech: Speech, index: int, verb: Verb) -> Predicate | None:
    """Return a 待って or a 泣かないで that ends a sentence, if it surely asks."""
    start, before = speech.words[index].start, speech.joined(index)
    match = _BARE_REQUEST.match(speech.text, start)
    if not match or speech.text.endswith(("でして", f"お{match[1]}"), 0, match.end(1)):
        return None
    text, earlier = match[1], [word.surface for word in speech.earlier(index)]
    first = max((n + 2 for n, w in enumerate(earlier) if w in WORDS["before_a_request"]), default=0)
    if {"が", "は"}.intersection(earlier[first:]) or WORDS["explaining"].intersection(earlier):
        return None
    if text == verb.inflect("te", polite=False):
        noun = before.surface if before and before.tag.detail == "サ変接続" else ""
        is_asked = verb.lemma in WORDS["requested"] or WORDS["asking"].intersection(earlier)
        if not (is_asked or noun or match[2] == "ね") or {verb.lemma, noun} & WORDS["involuntary"]:
            return None
    elif text != f"{verb.inflect('negative', polite=False)}で" or text in WORDS["involuntary"]:
        return None
    return Predicate(start, text, "request", False, f"{text}ください", text, text)


def _continues(speech: Speech, offset: int) -> bool:
    following = speech.word(speech.index(offset))
    return following is not None and following.tag.pos == "助動詞"


def _phrases() -> dict[str, list[tuple[str, str, dict[str, str]]]]:
    """Return the set phrases by their first two characters, the longest first."""
    rows = [(text, where, row) for where, t in TABLES["phrases"].items() for text, row in t.items()]
    found: dict[str, list[tuple[str, str, dict[str, str]]]] = {}
    for row in sorted(rows, key=lambda row: -len(row[0])):
        found.setdefault(row[0][:2], []).append(row)
    return found


_PHRASES = _phrases()


def _phrase(speech: Speech, index: int) -> Predicate | None:
    start, whole = speech.words[index].start, speech.text
    for text, where, row in _PHRASES[whole[start : start + 2]]:
        end, before = start + len(text), speech.word(index - 1)
        opens = before is None or (is_mark(before) and before.tag.detail != "括弧閉")
        closes = not whole[end : end + 1].isalnum()
        fits = {"start": opens, "end": closes, "alone": opens and closes}.get(where, True)
        if fits and whole.startswith(text, start) and speech.breaks_at(end):
            polite, plain = row.get("polite", text), row.get("plain", text)
            return Predicate(
                start, text, "phrase", "plain" in row, polite, plain, row.get("feminine")
            )
    return None
