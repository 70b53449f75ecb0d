"""Writing a clause, or a whole speech, in a style: polite or plain, in a manner and a role."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kowairo.book import Span
from kowairo.japanese import honorifics
from kowairo.japanese.clauses import Clause, clauses, unparsed, unparsed_plain
from kowairo.japanese.grammar import ENDINGS, TABLES, WORDS, Ending, Manner
from kowairo.japanese.roles import Role, as_command, invites
from kowairo.japanese.speech import Edit, Speech, apply
from kowairo.patterns import regex

_COPULAR = ("noun", "explanation")
_NAN = ("なん", "ん")
"""Neither can stand without its copula."""
_EXPLAINING = ("の", "のよ", "のね", "のじゃ")
_STILL_ASKING = ("か", "かい", "かね", "かな", "かのう", "かしら", "だい")
_EVERY = {"light": 0, "medium": 3, "full": 2}
"""A role puts its particle on one bare statement in this many, counting back from the last."""


class Style(NamedTuple):
    polite: bool
    manner: Manner = "neutral"
    casual: bool = False
    """Whether plain speech has んだ and じゃない for のだ and ではない."""
    keeps_ga: bool = False
    """Whether casual speech has が, and not けど."""
    role: Role | None = None

    def in_role(self, role: Role) -> "Style":
        casual = role.table.get("casual", self.casual)
        keeps_ga = role.name in ("elder", "royal") and role.manner == "masculine"
        keeps_ga = (self.keeps_ga or keeps_ga) and role.name not in ("boy", "girl")
        return Style(self.polite, role.manner or self.manner, casual, keeps_ga, role)


def describe(ending: str) -> Ending:
    if ending in ENDINGS:
        return ENDINGS[ending]
    # One that only the user knows: にゃ follows anything, and でござる stands for だ.
    is_copula = ending.startswith(("で", "じゃ", "ざ", "っす"))
    return Ending("tell", "verb inflected noun explanation", polite=not is_copula, bare=is_copula)


def own_ending(typed: str) -> str:
    """Return the particle of an ending as people name it: わ for だわ and ですわ."""
    particle = re.sub("^(?:ん?だ|ん?です|ます)", "", typed)
    return "かい" if particle == "い" else particle


def asks_for_politeness(typed: str) -> bool:
    """Return whether an ending as people name it is in です・ます, as ですわ is."""
    return bool(re.match("ん?です|ます", typed))


def can_restyle(clause: Clause, style: Style) -> bool:
    """Return whether a clause can safely be put in a style."""
    predicate = clause.predicate
    if style.polite:
        return predicate.is_polite or clause.addressed
    if style.manner == "feminine" and (clause.link in ("って", "とも") or _denies(clause)):
        return False  # ですって and ものですか are a woman's plain speech too.
    return (
        predicate.is_polite or clause.addressed or (clause.place == "final" and bool(clause.ending))
    )


def may_follow(clause: Clause, style: Style, ending: str) -> bool:
    """Return whether a final particle is grammatical after a clause, and keeps its mood."""
    row = describe(ending)
    is_the_roles = style.role and ending in (style.role.endings(row.mood, polite=True) or ())
    slots = row.after.split() + ["explanation"] * (style.polite and ending == "わ")  # のですわ.
    if clause.slot not in slots or (style.polite and not (row.polite or is_the_roles)):
        return False
    if clause.mood == "ask" and ending in ("", "の"):
        return not style.polite and clause.slot not in ("guess", "proposal")
    if style.polite and clause.slot == "explanation" and ending in _EXPLAINING:
        return False
    return row.mood == clause.mood


def suits(ending: str, style: Style) -> bool:
    return describe(ending).manner in ("neutral", style.manner)


def nearest_ending(clause: Clause, style: Style) -> str:
    """Return the clause's final particle, or the nearest one that the style allows."""
    ending, same = clause.ending, clause.predicate.is_polite == style.polite
    if clause.mood == "ask":
        return _question_ending(clause, style, same)
    if style.polite and ending == "かな" and not same:
        return "かね"
    if not (same and _may_stay(ending, style)):
        if clause.asks_what and clause.mood == "tell" and clause.slot in _COPULAR:
            ending = ""  # 何だよ asks, and 何ですよ would not.
        while ending and not (may_follow(clause, style, ending) and suits(ending, style)):
            ending = ENDINGS[ending].instead
    return _softened(clause, ending) if style.manner == "feminine" and not style.polite else ending


def _may_stay(ending: str, style: Style) -> bool:
    """Where nothing is known of a speaker's manner, the draft's guess is as good as ours."""
    return style.manner == "neutral" or suits(ending, style)


def _softened(clause: Clause, ending: str) -> str:
    """Return what a woman has for a bare だ."""
    if clause.slot == "noun" and ending in ("", "よ") and clause.predicate.text:
        if clause.follows(*WORDS["seeming"], *_NAN):
            return "わ"
        return "の" if clause.asks_what else "よ"
    if ending:
        return ending
    return "の" if clause.slot == "explanation" and (clause.predicate.text or clause.ending) else ""


def _question_ending(clause: Clause, style: Style, same: bool) -> str:
    ending = clause.ending
    is_soft = style.manner == "feminine" and not style.polite
    if is_soft and clause.slot == "guess":
        return "かしら"
    is_blunt = clause.has_question_mark and (ending == "か" or clause.text.endswith("だ"))
    if same and _may_stay(ending, style) and not (is_soft and is_blunt):
        return ending
    if ending == "かね" and not style.polite and suits(ending, style):
        return ending
    # A bare question mark suits anyone, where nothing is known of a speaker.
    is_bare = is_soft or (
        not style.polite and style.manner == "neutral" and clause.has_question_mark
    )
    if not is_bare or clause.slot in ("proposal", "guess"):
        return "か"
    if clause.protests and not clause.has_question_mark:
        return "の"
    if clause.place != "final" or not (clause.has_question_mark or _can_mark(clause)):
        return "かしら" if clause.vocative and not clause.asks_what else "の"
    if clause.slot == "noun" and clause.before:
        stands_alone = clause.before.tag.detail == "形容動詞語幹" or clause.asks_what
        return "" if stands_alone and not clause.follows(*_NAN) else "の"
    return "の" if clause.asks_what else ""


def role_endings(
    found: Sequence[Clause], endings: Sequence[str], style: Style, *, closes: bool = True
) -> list[str]:
    """Return the final particles of a speech's clauses, as the style's role has them.

    A particle that the role lacks gives way to one of its own. With `closes`, the last statement
    gains one if it has none, and a stronger role adds more.
    """
    role, result = style.role, list(endings)
    if role is None:
        return result
    statements = [n for n, c in enumerate(found) if c.is_statement and _is_main(c)]
    due = statements[:: -_EVERY[role.strength]] if _EVERY[role.strength] else statements[-1:]
    for number, (clause, ending) in enumerate(zip(found, endings, strict=True)):
        own = role.endings(clause.mood, polite=style.polite)
        if own is None or clause.slot in ("phrase", "joining") or clause.place == "inside":
            continue
        if clause.mood == "ask":
            result[number] = _role_question(clause, style, ending, own)
            continue
        fits = [each for each in own if may_follow(clause, style, each)]
        if clause.mood != "tell":
            keeps = ending in own and role.strength == "light"
            result[number] = ending if keeps or not fits else fits[0]
        elif clause.is_statement and ending not in own and (ending or (closes and number in due)):
            fresh = [each for each in fits if each not in result[max(0, number - 2) : number]]
            result[number] = _for_statement(clause, fresh or fits * bool(ending))
        elif ending not in ("", "よ", "の", *own):
            result[number] = ""
    return result


def _is_main(clause: Clause) -> bool:
    return clause.place == "final" and clause.addressed and not clause.link


def _for_statement(clause: Clause, fits: Sequence[str]) -> str:
    """Take the role's favourite particle two times in three, and otherwise its next."""
    # のよ and の explain, so they go only where the draft has a のです.
    if clause.slot != "explanation":
        fits = [ending for ending in fits if ending not in _EXPLAINING]
    fits = [ending for ending in fits if ending != "さ" or clause.slot in _COPULAR]
    return fits[(clause.start % 3 == 1) % len(fits)] if fits else ""


def _role_question(clause: Clause, style: Style, ending: str, own: Sequence[str]) -> str:
    is_open = clause.has_question_mark or clause.asks_what or _can_mark(clause)
    if (
        not is_open
        or clause.place != "final"
        or clause.protests
        or clause.is_loud
        or _denies(clause)
        or clause.link
    ):
        return ending
    # かのう wonders, so it suits only a guess or a question that has yes or no for its answer.
    fits = [
        each
        for each in own
        if may_follow(
            clause._replace(mood="ask" if each == "の" else describe(each).mood), style, each
        )
        if each != "の" or clause.has_question_mark or _can_mark(clause)
        if each != "かのう" or clause.slot == "guess" or not clause.asks_what
        if each != "の" or not (invites(clause) or clause.predicate.plain in ("いい", "よろしい"))
    ]
    if "の" in own and not fits and clause.slot == "inflected" and clause.has_question_mark:
        return ""  # 来てくれない？
    return fits[0] if fits else ending


def restyle(clause: Clause, style: Style, ending: str) -> Edit:
    """Return the edit that puts a clause in a style. It may change nothing.

    The clause must be one that `can_restyle`, and the ending one that `may_follow` it.
    """
    predicate = clause.predicate
    same = predicate.is_polite == style.polite
    if predicate.kind in _COPULAR and not style.polite:
        kept = same and (ending, _link(clause, style)) == (clause.ending, clause.link)
        kept = kept and not _jars(clause, style)
        new = clause.text if kept else _plain_copula(clause, style, ending)
    else:
        new = _inflected(clause, style, ending)
    if style.role:
        new = style.role.spelled(clause, new, polite=style.polite)
    if clause.mood == "ask" and not clause.has_question_mark and _can_mark(clause):
        still_asks = new.endswith(_STILL_ASKING) or clause.protests
        if not still_asks and (not same or ending != clause.ending):
            return Edit(clause.start, clause.end + len(clause.mark), new + "？")
    return Edit(clause.start, clause.end, new)


def _jars(clause: Clause, style: Style) -> bool:
    """Return whether a plain copula belongs to the other manner: 誰だ？ or 本当よ."""
    if clause.mood == "ask":
        return style.manner == "feminine" and clause.predicate.text == "だ"
    is_soft = not clause.predicate.text and clause.ending in ("", "よ", "ね", "よね")
    return style.manner == "masculine" and is_soft and not clause.asks_what


def _inflected(clause: Clause, style: Style, ending: str) -> str:
    predicate = clause.predicate
    same = predicate.is_polite == style.polite
    lead, core = predicate.lead, predicate.text
    if style.polite:
        core = core if same and not predicate.honorific else predicate.polite
        lead = "ん" if lead == "の" and not predicate.text else lead
        return lead + core + clause.link + ending
    if predicate.kind == "guess" and ending == "かしら" and not predicate.verb:
        return ("の" if lead else "") + ending
    is_mild = ending.startswith("ね") or (style.manner == "neutral" and not same and bool(lead))
    soft = style.manner == "feminine" or (predicate.kind == "request" and is_mild)
    if soft and predicate.feminine is not None:
        core = core if core == "でしょ" else predicate.feminine
    elif not same:
        core = predicate.plain
    # んだった remembers or regrets, where のでした only tells.
    if style.casual and not same and core not in (predicate.text, "だった"):
        lead = TABLES["contractions"].get(lead, lead)
    if clause.mood == "ask" and clause.asks_what and clause.slot in ("verb", "inflected"):
        # A question word takes no か in plain speech.
        changed = not same or ending != clause.ending
        if changed and ending == "か" and (clause.has_question_mark or _can_mark(clause)):
            ending = ""
        elif changed and ending == "かい":
            ending = "んだい"
    return lead + core + _link(clause, style) + ending


def _plain_copula(clause: Clause, style: Style, ending: str) -> str:
    explains = clause.predicate.kind == "explanation"
    is_casual = style.casual or not clause.predicate.text or ending in ("ぜ", "かい")
    lead = "ん" if explains and is_casual else clause.predicate.lead
    if explains and clause.before and clause.before.surface.endswith(("ん", "ぬ")):
        lead = "の"  # 知らんのだ.
    link = _link(clause, style)
    if link in ("ので", "んで", "のに"):
        return ("" if explains else "な") + link + ending
    if link:
        return f"{lead}だ{link}{ending}"
    if ending in _EXPLAINING:
        return ending if explains else "な" + ending
    bare = "の" * explains + ending
    after_nan = clause.follows(*_NAN) and not explains
    if clause.mood == "ask":
        blunt = {"か": "だ", "かい": "だい", "かね": "だね", "かのう": "だ"}.get(ending)
        asks_what = (clause.asks_what or after_nan) and not _denies(clause)
        return lead + blunt if blunt and asks_what else bare
    soft = style.manner == "feminine" and ending.startswith(("よ", "ね"))
    return bare if (describe(ending).bare or soft) and not after_nan else f"{lead}だ{ending}"


def _link(clause: Clause, style: Style) -> str:
    soft = style.manner == "feminine" or (style.casual and clause.predicate.is_polite)
    soft = soft and not style.keeps_ga
    return "けど" if clause.link == "が" and soft else clause.link


def _can_mark(clause: Clause) -> bool:
    """Return whether a question mark can take the place of the stop."""
    return clause.place == "final" and not clause.vocative and clause.mark in ("", "。")


def _denies(clause: Clause) -> bool:
    """Return whether a clause is like 行くものですか or 知りますか！, which ask nothing."""
    if clause.ending != "か" or clause.has_question_mark:
        return False
    if clause.slot == "noun":
        return clause.follows("もの", "もん")
    return clause.slot == "verb" and clause.is_loud


class Restyling(NamedTuple):
    clauses: list[Clause]
    """Those that can take the style, less any honorifics that it cannot carry."""
    words: list[Edit]
    """Everyday words for the honorific ones inside the sentences that become plain."""
    left: list[Span]
    """What is in the other style and has no safe form in this one."""


def prepare(speech: Speech, found: Sequence[Clause], style: Style) -> Restyling:
    unread = unparsed_plain if style.polite else unparsed
    left = [Span(word.start, word.end) for word in unread(speech, found)]
    result, done = Restyling([], [], left), 0
    for clause in found:
        fit = clause if can_restyle(clause, style) else None
        if fit and clause.predicate.is_polite and not style.polite:
            fit = honorifics.everyday(speech, clause)
            if fit:
                result.words.extend(honorifics.everyday_inside(speech, done, fit.start))
            else:
                left.append(Span(clause.start, clause.end))
        elif fit and style.polite:
            fit = _through_host(fit)
        if fit and fit.start >= done:
            result.clauses.append(_in_role(speech, fit, style, done))
        done = clause.end
    if style.role and not style.polite:
        anew = [range(c.start, c.end) for c in result.clauses if c.predicate.honorific]
        anew += [range(edit.start, edit.end) for edit in result.words]
        left += honorifics.still_respectful(speech, anew)
    if style.role:
        taken = {at for c in result.words for at in range(c.start, c.end)}
        edits = style.role.word_edits(speech, result.clauses, polite=style.polite)
        result.words.extend(e for e in edits if taken.isdisjoint(range(e.start, e.end)))
    return result


def _in_role(speech: Speech, clause: Clause, style: Style, done: int) -> Clause:
    """Return a clause with the honorific verb or the command that its role has."""
    table, new = style.role.table if style.role else {}, None
    if style.polite and table.get("honorifics"):
        new = honorifics.courteous(speech, clause)
    elif not style.polite and table.get("commands"):
        new = as_command(speech, clause)
    return new if new and new.start >= done else clause


def _through_host(clause: Clause) -> Clause:
    """Make the verb polite where what follows it is only voice: 行ったの and 分かるでしょ."""
    host = clause.host
    if (
        host is None
        or host.verb is None
        or host.is_polite
        or host.kind not in ("verb", "inflected")
    ):
        return clause
    if clause.text in ("でしょ", "だろ") and not clause.asks_what:
        clause = clause._replace(ending="よね", mood="agree")
    elif clause.text != "の" or clause.is_loud:
        return clause
    elif clause.mood == "ask":
        # 行かないの？ is no invitation, and a question of why wants its んです.
        if host.form.startswith("negative") or clause.asks_what in WORDS["asking_why"]:
            return clause
    elif not clause.is_statement:
        return clause
    text = host.lead + host.text + clause.text
    return clause._replace(predicate=host._replace(text=host.text + clause.text), text=text)


def in_style(text: str, style: Style) -> str:
    """Return a speech in a style. Only a role adds final particles."""
    speech = Speech(text)
    fit, words, _ = prepare(speech, clauses(speech), style)
    endings = role_endings(fit, [nearest_ending(clause, style) for clause in fit], style)
    written = (restyle(c, style, ending) for c, ending in zip(fit, endings, strict=True))
    return apply(text, [*words, *written])


_ROLE_WORD = regex(f"(?:{'|'.join(sorted(WORDS['role_words']))})(?=[はがの]|こそ|には)")
_OLD_ENDING = regex(
    r"(?:[^そこあれ、。]じゃ|じゃろう?|[てで]おる|ござる)[よなぞのうがわい]{0,2}(?:[。！？!?]|$)"
)


def has_role(speech: Speech) -> bool:
    """Return whether a speech is in a style that the grammar cannot write, such as 余 or じゃ."""
    return bool(_OLD_ENDING.search(speech.text)) or any(
        _is_role_word(speech, word) for word in _ROLE_WORD.finditer(speech.text)
    )


def _is_role_word(speech: Speech, found: re.Match[str]) -> bool:
    word = speech.word(index := speech.index(found.start()))
    if word is None or (word.start, word.end) != found.span():
        return False
    before = speech.joined(index)
    return before is None or before.tag.pos != "名詞"  # 十年余の.
