"""Honorific verbs for everyday ones, and the other way round, where the meaning is sure."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from kowairo.book import Span
from kowairo.japanese import lexicon
from kowairo.japanese.clauses import Clause
from kowairo.japanese.grammar import TABLES, WORDS, Form, Verb, conjugate, stem_of, verb_after
from kowairo.japanese.predicates import Predicate, conjugated
from kowairo.japanese.speech import Edit, Speech
from kowairo.patterns import regex

_TABLE = TABLES["honorific"]
_STEMS = {
    f"{prefix}{conjugate(*verb, 'masu')}": verb
    for verb in map(Verb.of, _TABLE["verbs"].split())
    for prefix in "お御"
} | {noun: Verb.of(verb) for noun, verb in _TABLE["nouns"].items()}
_LONGEST_STEM = max(map(len, _STEMS))
_PREFIXES = ("お", "ご", "御")
_RESPECTFUL = regex(
    "おっしゃ|いらっしゃ|なさ[るっら]|[おご][一-鿿]{1,2}[ぁ-ん]{0,2}には?な(?=[るっりら])"
)


def everyday(speech: Speech, clause: Clause) -> Clause | None:
    """Return a polite clause without the honorifics that plain speech cannot carry.

    Returns None if it has one that cannot be taken out safely.
    """
    predicate, index = clause.predicate, speech.index(clause.start)
    if predicate.kind == "request":
        return _request(speech, clause)
    if predicate.verb is None or predicate.lead:
        return _state(speech, clause)
    lemma = lexicon.VERBS.get(predicate.verb.lemma, predicate.verb.lemma)
    if lemma in WORDS["respectful"] and _honours_another(speech, index) and clause.mood != "ask":
        return clause
    if found := _without_prefix(speech, predicate, lemma):
        return clause._replace(predicate=found)
    before = clause.before
    if before and before.tag.pos == "接頭詞":
        # お話しましょう is お話ししましょう, and not お and a verb.
        dropped = _respelled(speech, predicate, before.start, predicate.verb)
        return clause._replace(predicate=dropped) if lemma.endswith("す") else None
    verb = verb_after(speech.before(clause.start), TABLES["lowered"].get(lemma, {}))
    if lemma == "参る" and predicate.kind == "proposal" and verb is None:
        verb = Verb.of("行く")
    if verb is None or (_has_prefix(speech, index - 1) and lemma != "いたす"):
        return None if lemma in WORDS["only_polite"] else clause
    return clause._replace(predicate=_respelled(speech, predicate, clause.start, verb))


def everyday_inside(speech: Speech, start: int, end: int) -> Iterator[Edit]:
    """Yield everyday words for the honorific ones from `start` to `end`, in `end`'s sentence."""
    stop = speech.index(end)
    for index in range(max(speech.index(start), stop - len(speech.earlier(stop))), stop):
        word, following = speech.words[index], speech.word(index + 1)
        lemma = lexicon.VERBS.get(word.tag.lemma, word.tag.lemma)
        if word.surface in _TABLE["formal"]:
            yield Edit(word.start, word.end, _TABLE["formal"][word.surface])
        if word.tag.pos != "動詞" or lemma not in TABLES["lowered"] or following is None:
            continue
        stem = stem_of(word, following)
        goes_on = following.surface.startswith(("ない", "なかっ", "なけれ", "たい"))
        if stem in ("command", "u") or (stem in ("nai", "masu") and not goes_on):
            continue
        verb = verb_after(speech.before(word.start), TABLES["lowered"][lemma])
        if verb and not _has_prefix(speech, index - 1) and not _honours_another(speech, index):
            yield Edit(word.start, word.end, conjugate(*verb, stem) or word.surface)


def courteous(speech: Speech, clause: Clause) -> Clause | None:
    """Return a clause with an honorific verb, if its subject is the speaker or the listener."""
    predicate, before = clause.predicate, clause.before
    if predicate.verb is None or predicate.lead or before is None or predicate.kind == "joining":
        return None
    lemma, index = lexicon.VERBS.get(predicate.verb.lemma), speech.index(clause.start)
    row = TABLES["raised"].get(lemma, {}).get(_courtesy(speech, index), {})
    verb = verb_after(speech.before(clause.start), row)
    is_action = before.surface == "を" or before.tag.detail == "サ変接続"  # Not 気がする.
    if verb is None or (lemma == "する" and not is_action):
        return None
    if predicate.kind == "proposal" and verb.lemma in WORDS["respectful"]:
        return None
    return clause._replace(predicate=_respelled(speech, predicate, clause.start, verb))


def _respelled(speech: Speech, predicate: Predicate, start: int, verb: Verb) -> Predicate:
    """Return a predicate with another verb, which stands for all the text from `start`."""
    new = conjugated(start, verb, predicate.form, predicate.is_polite)
    return new._replace(text=speech.text[start : predicate.end], honorific=True)


def _prefixed_stem(speech: Speech, end: int) -> tuple[int, Verb] | None:
    """Return where an お待ち that ends at `end` starts, and its verb."""
    for start in range(max(0, end - _LONGEST_STEM), end):
        if (verb := _STEMS.get(speech.text[start:end])) and speech.breaks_at(start):
            return start, verb
    return None


def _prefixed_noun(speech: Speech, end: int) -> tuple[int, Verb] | None:
    """Return the same for ご安心."""
    index = speech.index(end) - 1
    if index > 0 and speech.words[index].tag.detail == "サ変接続":
        prefix = speech.words[index - 1]
        if prefix.surface in ("ご", "御"):
            return prefix.start, Verb.of(speech.words[index].surface + "する")
    return None


def _without_prefix(speech: Speech, predicate: Predicate, lemma: str) -> Predicate | None:
    """Return 待つ for お待ちになる and お待ちする, and 待ってくれる for お待ちくださる."""
    row = _TABLE["helpers"].get(lemma)
    if row is None or not speech.before(predicate.start).endswith(row.get("between", "")):
        return None
    end, helper = predicate.start - len(row.get("between", "")), row.get("then")
    found = _prefixed_stem(speech, end) or (lemma != "なる" and _prefixed_noun(speech, end))
    if not found:
        return None
    start, verb = found
    if helper:
        second = Verb.of(helper)
        verb = second._replace(lemma=f"{verb.inflect('te', polite=False)}{second.lemma}")
    return _respelled(speech, predicate, start, verb)


def _request(speech: Speech, clause: Clause) -> Clause | None:
    predicate, before = clause.predicate, clause.before
    said = speech.before(clause.start)
    if predicate.lead:
        # ご覧になってください is ご覧ください, and いらして may be any of three verbs.
        found = said.endswith("になっ") and _prefixed_stem(speech, clause.start - 3)
        if not found:
            return None if said.endswith("いらし") else clause
    elif before and before.tag.pos in ("助詞", "副詞"):
        return clause
    elif not (
        found := _prefixed_stem(speech, clause.start) or _prefixed_noun(speech, clause.start)
    ):
        return None
    start, verb = found
    te = verb.inflect("te", polite=False)
    text = speech.text[start : predicate.end]
    new = predicate._replace(
        start=start, lead="", text=text, plain=f"{te}くれ", feminine=te, honorific=True
    )
    return clause._replace(predicate=new)


def _state(speech: Speech, clause: Clause) -> Clause:
    """Return 知っている for ご存知です."""
    predicate = clause.predicate
    form: Form = "past" if predicate.plain == "だった" else "present"
    for noun, verb in _TABLE["states"].items():
        if predicate.plain in ("だ", "だった") and speech.before(clause.start).endswith(noun):
            start = clause.start - len(noun)
            new = _respelled(speech, predicate._replace(form=form), start, Verb.of(verb))
            return clause._replace(predicate=new)
    return clause


def _has_prefix(speech: Speech, index: int) -> bool:
    """Return whether a word is a noun or a stem with お or ご."""
    word, before = speech.word(index), speech.word(index - 1)
    if word is None or word.tag.pos not in ("名詞", "動詞", "形容詞", "接頭詞"):
        return False
    if word.surface == "有":
        return True  # IPAdic splits 有仰る.
    return word.surface.startswith(_PREFIXES) or bool(before and before.surface in _PREFIXES)


def still_respectful(speech: Speech, lowered: Iterable[range]) -> Iterator[Span]:
    """Yield each honorific for the listener that is in no place which is written anew.

    In a role's plain speech it would stand beside お前, or before くれ.
    """
    taken = set().union(*lowered)
    has_you = any(lexicon.tagged_person(word) == 2 for word in speech.words)
    for found in _RESPECTFUL.finditer(speech.text):
        is_asked = speech.text.startswith(("てくだ", "て下", "ってくだ"), found.end())
        if (has_you or is_asked) and taken.isdisjoint(range(*found.span())):
            yield Span(*found.span())


def _honours_another(speech: Speech, index: int) -> bool:
    return any(word.surface in WORDS["exalted"] for word in speech.earlier(index))


def _courtesy(speech: Speech, index: int) -> str:
    """Return the kind of honorific that fits a sentence's subject, if it has only one."""
    pairs = list(pairwise(speech.earlier(index)))
    if any(a.surface in ("か", "から", "けど") and b.surface == "、" for a, b in pairs):
        return ""  # The subject is another clause's.
    subjects = [a for a, b in pairs if b.surface in ("は", "が", "も")]
    who = lexicon.tagged_person(subjects[0]) if len(subjects) == 1 else None
    return {1: "humble", 2: "respectful", None: ""}[who]
