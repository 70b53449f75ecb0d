"""Roles (役割語): the tables of `roles.toml`, and what they make of a clause."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from kowairo.analysis.voices import STRENGTHS, base_role
from kowairo.japanese.clauses import Clause
from kowairo.japanese.grammar import WORDS, Manner, Verb, conjugate
from kowairo.japanese.lexicon import usual_spelling
from kowairo.japanese.predicates import Predicate, verb_at
from kowairo.japanese.speech import Edit, Speech, is_stop
from kowairo.patterns import regex

_TABLES = tomllib.loads((files(__package__) / "roles.toml").read_text(encoding="utf-8"))

LABELS: dict[str, str] = {name: role["label"] for name, role in _TABLES["roles"].items()}
"""Each role's name in Japanese."""

_COPULAS = ("だ", "だった", "だろう", "で", "だったら")
_IRU = (Verb.of("い-る"), Verb.of("居-る"))


@dataclass(frozen=True, eq=False)
class Role:
    """One role at one strength. `roles.toml` explains the keys of `table`."""

    full_name: str
    """With any variant."""
    strength: str
    table: Mapping[str, Any]
    rules: Sequence[tuple[frozenset[str], re.Pattern[str], str]] = field(repr=False)
    phrases: Mapping[str, Mapping[str, str]] = field(repr=False)

    @property
    def name(self) -> str:
        return base_role(self.full_name)

    @property
    def manner(self) -> Manner | None:
        return self.table.get("manner")

    @property
    def is_polite(self) -> bool | None:
        """Whether the role is polite toward everyone, plain toward everyone, or neither."""
        return {"polite": True, "plain": False}.get(self.table.get("politeness", ""))

    def pronoun(self, trait: str, word: str, *, polite: bool = False, afresh: bool = False) -> str:
        """Return the role's own first or second person, unless `word` suits it and may stay."""
        words = self.pronouns(trait, polite=polite)
        stays = not afresh and not {word, usual_spelling(word)}.isdisjoint(words)
        return word if stays or not words else words[0]

    def pronouns(self, trait: str, *, polite: bool = False) -> list[str]:
        if trait == "second_person" and polite and trait in self.table:
            return str(self.table.get("polite_second_person", "あなた")).split()
        return str(self.table.get(trait, "")).split()

    def endings(self, mood: str, *, polite: bool) -> list[str] | None:
        """Return the role's final particles for a mood, or None where it takes anyone's."""
        words = self.table.get(f"polite_{mood}" if polite else mood)
        return None if words is None else words.split()

    def spelled(self, clause: Clause, text: str, *, polite: bool) -> str:
        """Return a clause, as it is written in a style, in the role's own forms."""
        if clause.predicate.kind == "phrase":
            return self._phrase(clause.predicate.polite, polite) or text
        found = set(constructions(clause, polite=polite))
        for needed, pattern, replacement in self.rules:
            if needed <= found:
                text = pattern.sub(replacement, text, count=1)
        return text

    def _phrase(self, phrase: str, polite: bool) -> str | None:
        return self.phrases.get(phrase, {}).get("polite" if polite else "plain")

    def word_edits(
        self, speech: Speech, clauses: Sequence[Clause], *, polite: bool
    ) -> Iterator[Edit]:
        """Yield the role's forms for the words outside the clauses, so that it holds throughout."""
        taken = {at for clause in clauses for at in range(clause.start, clause.end)}
        has_ja = "ja" in self.table.get("rules", "").split() and not polite
        for index, word in enumerate(speech.words):
            before, after = speech.word(index - 1), speech.text[word.end : word.end + 2]
            if word.start in taken:
                continue
            opens = (before is None or is_stop(before)) and after[:1] in ("", "、", "。", "！")
            if opens and (new := self._phrase(word.surface, polite)):
                yield Edit(word.start, word.end, new)
            elif has_ja and word.surface == "だ" and word.tag.conjugation == "特殊・ダ":
                follows_n = before and before.surface == "ん" and before.tag.pos == "動詞"
                if after.startswith(("から", "が", "し、")) and not follows_n:
                    yield Edit(word.start, word.end, "じゃ")
        if self.strength != "light" and not polite:
            yield from self._hosts(speech, clauses)

    def _hosts(self, speech: Speech, clauses: Sequence[Clause]) -> Iterator[Edit]:
        """Yield 知らん and おる for the verb before a のだ or a だろう."""
        for clause in clauses:
            host = clause.host
            goes_on = clause.predicate.kind in ("explanation", "guess")
            if host and host.verb and goes_on and not host.is_polite and host.end == clause.start:
                before = speech.joined(speech.index(host.start))
                text = host.lead + host.text
                inner = Clause(host, text, host.end, "inside", before=before)
                new = self.spelled(inner, text, polite=False)
                # ん cannot follow ん, and is written の only by the roles that have のじゃ.
                if not new.endswith("ん") or "ja" in self.table["rules"].split():
                    yield Edit(host.start, host.end, new)


@cache
def role_of(name: str, strength: str = "light", gender: str = "unknown") -> Role:
    """Return a role's table. A variant such as `rough-sailor` has that of its role."""
    tables = _TABLES["roles"].get(base_role(name), {})
    table: dict[str, Any] = {}
    for level in STRENGTHS[: STRENGTHS.index(strength) + 1]:
        table |= tables.get(level, {})
        table |= tables.get("female", {}).get(level, {}) if gender == "female" else {}
    return _compiled(name, strength, table)


@cache
def with_rules(role: Role | None, *names: str) -> Role:
    """Return a role, or none, with more rule sets: "ja" for じゃ in place of every だ."""
    role = role or role_of("neutral")
    more = {
        key: " ".join([role.table.get(key, ""), *(n for n in names if n in _TABLES[key])])
        for key in ("rules", "phrases")
    }
    return _compiled(role.full_name, role.strength, {**role.table, **more})


SIGNS = {
    name: [regex(each.replace("¶", "(?=[よねなぞぜさ、。！？!?…]|か[^ら]|$)")) for each in patterns]
    for name, patterns in _TABLES["signs"].items()
}
"""For some rule sets, the patterns of what they write and of what they replace."""


def idioms(text: str) -> list[tuple[str, bool]]:
    """Return the rule set of each place for a form such as じゃ, and whether it has that form."""
    return [
        (name, pattern is patterns[0])
        for name, patterns in SIGNS.items()
        for pattern in patterns
        for _ in pattern.findall(text)
    ]


def _compiled(name: str, strength: str, table: Mapping[str, Any]) -> Role:
    rules = [
        (frozenset(construction.split()), re.compile(pattern), replacement)
        for each in table.get("rules", "").split()
        for construction, pattern, replacement in _TABLES["rules"][each]
    ]
    phrases = {
        phrase: forms
        for each in table.get("phrases", "").split()
        for phrase, forms in _TABLES["phrases"][each].items()
    }
    return Role(name, strength, table, rules, phrases)


def constructions(clause: Clause, *, polite: bool) -> Iterator[str]:
    """Yield the names by which the rules of `roles.toml` pick out a clause."""
    predicate, verb = clause.predicate, clause.predicate.verb
    after_te = clause.follows("て", "で") and bool(
        clause.before and clause.before.tag.pos == "助詞"
    )
    after_verb = bool(clause.before and clause.before.tag.pos == "動詞")
    # IPAdic reads the でない of お分かりでない as a verb.
    is_present = predicate.form == "negative" and predicate.plain != "でない"
    asks = clause.mood == "ask" and clause.has_question_mark
    is_main = clause.place == "final" and not clause.link
    facts = {
        "any": True,
        "plain": not polite,
        "request": predicate.kind == "request",
        "guess": predicate.kind == "guess" and not polite,
        "copula": not verb and predicate.plain in _COPULAS,
        "noun": not verb and not (clause.before and clause.before.surface.endswith("ん")),
        "question": asks and is_main and not invites(clause),
        "invitation": asks and is_main and invites(clause),
        "statement": clause.is_statement and is_main and not polite and _is_inflected(predicate),
        "negative": is_present and not polite and predicate.plain != "ない",
        "suru": is_present and not polite and bool(verb and verb.conjugation.startswith("サ変")),
        "nai": not polite and predicate.plain.endswith("ない") and _is_negation(predicate),
        "aru": bool(verb and verb.lemma == "ある"),
        # A plain いる that follows no て may be 要る.
        "iru": verb in _IRU and (after_te or predicate.is_polite or "negative" in predicate.form),
        "teru": bool(verb and verb.lemma in ("てる", "でる") and after_verb),
        "progressive": verb in _IRU and after_te and not polite,
        "telling": clause.is_statement,
        "opinion": clause.follows("と"),
        "humble": clause.mood == "tell" and not clause.honours,
    }
    return (name for name, holds in facts.items() if holds)


def invites(clause: Clause) -> bool:
    """Return whether a question may ask for something, as 行きませんか and くれますか do."""
    verb = clause.predicate.verb
    is_favour = verb is not None and verb.lemma.endswith(("くれる", "もらえる", "いただける"))
    return is_favour or clause.predicate.form == "negative"


def _is_inflected(predicate: Predicate) -> bool:
    return predicate.kind in ("verb", "inflected") and predicate.plain not in _COPULAS


def _is_negation(predicate: Predicate) -> bool:
    """危ない and 少ない negate nothing."""
    return predicate.verb is not None or predicate.plain == "ない"


def as_command(speech: Speech, clause: Clause) -> Clause:
    """Return 待て for 待ってください and 言うでない for 言わないでください. A plea stays one."""
    predicate, index = clause.predicate, speech.index(clause.start) - 1
    if predicate.kind != "request" or not predicate.lead or clause.ending not in ("", "よ"):
        return clause
    forbids = clause.follows("ない")
    index -= forbids
    verb = verb_at(speech, index) if index >= 0 else None
    pleads = any(word.surface in WORDS["pleading"] for word in speech.earlier(max(0, index)))
    if not verb or pleads or verb.lemma in WORDS["involuntary"] or len(verb.lemma) < 2:
        return clause
    start = speech.words[index].start
    te = (
        f"{verb.inflect('negative', polite=False)}で"
        if forbids
        else verb.inflect("te", polite=False)
    )
    order = conjugate(*verb, "command")
    if te != speech.text[start : clause.start + 1] or not order or verb.lemma == "てる":
        return clause
    order = "せよ".join(order.rsplit("しろ", 1)) if verb.conjugation.startswith("サ変") else order
    order = f"{verb.lemma}でない" if forbids else re.sub("ろ$", "よ", order)
    text = speech.text[start : clause.end]
    new = Predicate(start, text, "phrase", True, text, order)
    return clause._replace(predicate=new, text=text, ending="")
