"""The voice that a line should have: as the user set it, as the translator showed, or as guessed.

The translator's counts are smoothed toward the model's guess, so the guess decides only where they
show little. A part of the draft that is not believed counts only by how one speaker differs from
the rest of it: 私 and です everywhere say nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

from kowairo.analysis import Analysis
from kowairo.analysis.voices import Address, VoiceSheet
from kowairo.files.memo import NO_MEMO, Memo
from kowairo.japanese.grammar import TABLES, WORDS, Manner
from kowairo.japanese.roles import SIGNS, Role, with_rules
from kowairo.japanese.styles import Style, asks_for_politeness, describe, own_ending
from kowairo.revoice.habits import ANYONE, MARKED, Habits, by_style, by_word
from kowairo.revoice.lines import NARRATION, PLAIN, POLITE, UNMARKED, Line, Trait, Use, word_of
from kowairo.revoice.politeness import Standing, formality, trained, wording
from kowairo.voices.overrides import role_toward, sheet_at

Source = Literal["user", "translator", "model"]
Odds = dict[str, float]

_PRIOR = 1.5
"""Smoothing: the pseudo-count of each wider source, as a prior for the next narrower one."""
_PEERS_PRIOR = 3.0
"""The guess's pseudo-count, in speakers, against the translator's others of the same gender."""
_UNBELIEVED = 8.0
"""A cap on the counts from a draft that is not believed."""
_PLAIN_FROM, _PLAIN_BY_GUESS = 0.6, 0.8
"""The probability that the plain style needs, since です・ます is the safer mistake. It needs more
where the translator has shown nothing."""
_SURE_SUFFIX = 0.6
_ENOUGH = 2
_IDIOM = 0.5


class Choice(NamedTuple):
    form: str
    confidence: float
    source: Source
    seen: int = 0
    """How often the translator has it."""


class Chooser:
    def __init__(
        self,
        analysis: Analysis,
        believed: Habits,
        unbelieved: Sequence[Line],
        *,
        uneven: bool = False,
        memo: Memo = NO_MEMO,
    ) -> None:
        self._uneven = uneven
        self._cast = {character.id: character for character in analysis.characters}
        self._starts = [chapter.span.start for chapter in analysis.chapters]
        self._believed, self._drafted = believed, Habits(unbelieved)
        spoken = [line for line in unbelieved if not line.is_narration]
        formalities = [
            memo(("formality", line.texts), float, partial(_formality, line)) for line in spoken
        ]
        self._standing = Standing(self._cast, believed, spoken, formalities)
        self.plain_from = _PLAIN_FROM if believed.of(ANYONE, "politeness") else _PLAIN_BY_GUESS
        self._shares: dict[Line, bool] = {}
        self._sheet_in = cache(lambda id, n: sheet_at(self._cast[id], self._starts[n]))
        self._choose, self._peers = cache(self._weigh), cache(self._of_peers)
        self._idioms = cache(self._of_idioms)

    def sheet(self, speaker: str | None) -> VoiceSheet | None:
        character = self._cast.get(speaker or "")
        return character.voice.ja if character and character.voice else None

    def sheet_for(self, line: Line) -> VoiceSheet | None:
        """Return the speaker's sheet as it stands in the line's chapter."""
        sheet = self.sheet(line.speaker)
        return self._sheet_in(line.speaker, line.chapter) if sheet and sheet.later else sheet

    def setting(self, line: Line, field: str, other: str | None = None) -> object:
        """Return what the user has set for a speaker toward their listener, or `other`; or None."""
        if sheet := self.sheet_for(line):
            for source in sheet.toward.get(other or line.listener or ""), sheet:
                if source and field in source.fixed:
                    return getattr(source, field)
        return None

    def _role(self, line: Line) -> Role:
        sheet = self.sheet_for(line)
        assert sheet and line.speaker
        return role_toward(sheet, line.listener, self._cast[line.speaker].gender)

    def role_as_set(self, line: Line) -> Role | None:
        """To set a strength is to accept the role that was guessed."""
        is_set = self.setting(line, "role") or self.setting(line, "strength")
        return role if is_set and (role := self._role(line)).table else None

    def _pronoun_of_role(self, line: Line, trait: Trait, drafted: str = "") -> str | None:
        """Return a role's pronoun. The translator's own stays if it suits the role."""
        role, sheet = self.role_as_set(line), self.sheet_for(line)
        if not (role and sheet):
            return None
        shown = self._believed.of(line.speaker, trait)
        own = getattr(sheet.toward.get(line.listener or "") or sheet, trait)
        wanted = self.politeness_as_set(line) or self.guess(line, "politeness", line.listener)
        words = (
            *[drafted] * bool(shown[drafted]),
            *(word for word, _ in shown.most_common(1)),
            own,
        )
        suited = [role.pronoun(trait, word, polite=wanted.form == POLITE) for word in words]
        return next((word for word in words if word in suited), suited[-1])

    def endings(self, line: Line) -> tuple[str, ...] | None:
        """Return the final particles that the user has set, if they have."""
        typed = self.setting(line, "endings")
        return tuple(map(own_ending, typed)) if isinstance(typed, tuple) else None

    def as_set(self, line: Line, use: Use) -> Choice | None:
        if use.trait == "politeness":
            return self.politeness_as_set(line)
        value = self.setting(line, use.trait, use.named)
        if value is None and use.pronoun:
            value = self._pronoun_of_role(line, use.trait, use.form)
        return None if value is None else Choice(str(value), 1.0, "user")

    def politeness_as_set(self, line: Line) -> Choice | None:
        """Besides a politeness, a role may ask for one style, as do お前, ぜ and ですわ."""
        share = self.setting(line, "politeness")
        if isinstance(share, int | float):
            return Choice(POLITE if self._shares.get(line, share >= 0.5) else PLAIN, 1.0, "user")
        endings = self.endings(line)
        typed = self.setting(line, "endings")
        if isinstance(typed, tuple) and any(map(asks_for_politeness, typed)):
            return Choice(POLITE, 1.0, "user")
        is_blunt = self.setting(line, "second_person") in WORDS["blunt"]
        if is_blunt or (endings and not any(describe(ending).polite for ending in endings)):
            return Choice(PLAIN, 1.0, "user")
        if (role := self.role_as_set(line)) and role.is_polite is not None:
            return Choice(POLITE if role.is_polite else PLAIN, 1.0, "user")
        return None

    def share_out(self, lines: Sequence[Line]) -> None:
        """Obey a politeness such as 40%: whole speeches are polite, to the most respected first."""
        groups: defaultdict[tuple[object, ...], list[Line]] = defaultdict(list)
        for line in lines:
            share = self.setting(line, "politeness")
            if isinstance(share, float) and 0 < share < 1 and line.styles:
                groups[line.speaker, share].append(line)
        for (_, share), group in groups.items():
            assert isinstance(share, float)
            wanted = share * sum(len(line.styles) for line in group)
            for line in sorted(group, key=self._respect, reverse=True):
                self._shares[line] = wanted >= len(line.styles) / 2
                wanted -= len(line.styles) * self._shares[line]

    def _respect(self, line: Line) -> tuple[bool, float, float]:
        choice = self.guess(line, "politeness", line.listener)
        chance = choice.confidence if choice.form == POLITE else 1 - choice.confidence
        return line.defers, sum(line.styles) / len(line.styles), chance

    def guess(
        self, line: Line, trait: Trait, other: str | None, named: str | None = None
    ) -> Choice:
        """Return the likeliest form, leaving the user's settings aside."""
        assert line.speaker
        return self._choose(line.speaker, trait, other, named)

    def form(self, line: Line, use: Use, *, polite: bool, titled: bool) -> Choice | None:
        """Return the form of a pronoun or a suffix in a line that is not believed."""
        if choice := self.as_set(line, use):
            return choice
        choice = self.guess(line, use.trait, use.other, use.named)
        is_guess = choice.source == "model"
        if is_guess and word_of(choice.form) == word_of(use.form) and not use.pronoun:
            return None
        if use.trait == "second_person" and polite:
            # 君 goes with です・ます only where the translator has shown it between these two.
            is_shown = self._believed.of(line.speaker, use.trait, use.other)[choice.form]
            is_unfit = word_of(choice.form) != "あなた" and (line.is_respectful or not is_shown)
            if is_unfit or choice.form in WORDS["blunt"]:
                return None if use.form not in WORDS["blunt"] else choice._replace(form="あなた")
        if use.trait == "suffix":
            # A guess may take a machine's さん away, but adds no suffix, and takes no 様 or Mr.
            is_safe = use.form == UNMARKED["suffix"] and not titled
            loses_title = titled and use.form and not choice.form
            if choice.confidence < _SURE_SUFFIX or loses_title or (is_guess and not is_safe):
                return None
        return choice

    def _weigh(self, speaker: str, trait: Trait, other: str | None, named: str | None) -> Choice:
        pair = self._believed.of(speaker, trait, other)
        # For a suffix, what others call this person says more than what the speaker calls others.
        wider = (ANYONE, trait, other) if trait == "suffix" else (speaker, trait, ANYONE)
        own = self._believed.of(*wider)
        if trait == "politeness":
            odds = self._politeness(speaker, other)
        elif trait == "suffix":
            guess = self._suffixes(speaker, named)
            odds = _smoothed(_capped(by_word(own - pair), 2 * _PRIOR), guess, _PRIOR)
        else:
            odds = self._pronouns(speaker, trait, other)
        lean = self._lean(speaker, trait, ANYONE if trait == "first_person" else other)
        if not own:
            odds = _smoothed(lean, odds, 2 * _PRIOR)
        elif trait != "first_person":
            odds = _smoothed(lean, odds, 3 * _PRIOR)
        if trait != "politeness":  # The regression has weighed these counts.
            odds = _smoothed(by_word(pair), odds, _PRIOR * (2 if trait == "first_person" else 1))
        word = max(odds, key=lambda w: odds[w] + (2 * self.plain_from - 1) * (w == POLITE))
        seen = by_word(pair)[word] or (trait != "suffix") * by_word(own)[word]
        spellings = (
            pair if other == NARRATION else own,
            self._believed.of(ANYONE, trait),
            self._drafted.of(speaker, trait),
            self._drafted.of(ANYONE, trait),
        )
        forms = (form for table in spellings for form, _ in table.most_common())
        form = next((form for form in forms if word_of(form) == word), word)
        return Choice(form, round(odds[word], 3), "translator" if seen else "model", seen)

    def _address(self, speaker: str, other: str | None) -> tuple[VoiceSheet, Address | None]:
        sheet = self.sheet(speaker)
        assert sheet
        return sheet, sheet.toward.get(other or "")

    def _suffixes(self, speaker: str, named: str | None) -> Odds:
        _, address = self._address(speaker, named)
        return (address.suffixes or {address.suffix: 1.0}) if address else {"さん": 0.5, "": 0.5}

    def _politeness(self, speaker: str, other: str | None) -> Odds:
        sheet, address = self._address(speaker, other)
        cues = self._standing.cues(speaker, other, (address or sheet).politeness)
        polite = trained("pairs")(cues)[POLITE]
        return {POLITE: polite, PLAIN: 1 - polite}

    def _pronouns(self, speaker: str, trait: Trait, other: str | None) -> Odds:
        """Start from the model, and go by the translator's words in lines of the same style."""
        sheet, address = self._address(speaker, other)
        table = sheet.first_persons if trait == "first_person" else sheet.second_persons
        odds = dict(table) or {getattr(sheet, trait): 1.0}
        # The sheet has a table for the speaker, and only the best word for each listener.
        best, usual = getattr(address or sheet, trait), max(odds, key=odds.__getitem__)
        odds[usual], odds[best] = odds.get(best, 0.0), odds[usual]
        style = (
            PLAIN if other == NARRATION else self._choose(speaker, "politeness", other, None).form
        )
        peers = self._peers(self._cast[speaker].gender, by_style(trait), style)
        odds = _smoothed(_capped(peers, 4 * _PRIOR), odds, _PEERS_PRIOR)
        odds = self._elsewhere(speaker, trait, other, odds)
        return _smoothed(
            _capped(by_word(self._believed.of(speaker, by_style(trait), style)), 6),
            odds,
            2 * _PRIOR,
        )

    def _elsewhere(self, speaker: str, trait: Trait, other: str | None, odds: Odds) -> Odds:
        """Add how others address this listener, which shows their rank, and the speaker's habit."""
        pair = self._believed.of(speaker, trait, other)
        own: Mapping[str, float] = by_word(self._believed.of(speaker, trait) - pair)
        if trait != "first_person":
            toward = by_word(self._believed.of(ANYONE, trait, other) - pair) if other else {}
            odds = _smoothed(_capped(toward, _PRIOR / 2), odds, _PRIOR)
            # Each listener counts once, since plain talk to one friend says little of the rest.
            tables = self._believed.by_listener(speaker, trait)
            each = (
                _capped(by_word(t), 1) for whom, t in tables.items() if whom not in (other, None)
            )
            own = sum(map(Counter, each), Counter())
        return _smoothed(own, odds, _PRIOR)

    def _of_peers(self, gender: str, trait: str, other: str) -> Odds:
        """Return the translator's words for the people of one gender, each person counting once."""
        total: defaultdict[str, float] = defaultdict(float)
        for character in self._cast.values():
            if character.gender == gender:
                counts = by_word(self._believed.of(character.id, trait, other))
                for word, share in _capped(counts, 1).items():
                    total[word] += share
        return total

    def _lean(self, speaker: str, trait: Trait, other: str | None) -> Odds:
        """Return, as counts, how much more of each word a speaker has than the unbelieved draft."""
        own = by_word(self._drafted.of(speaker, trait, other))
        if self._uneven:  # The machine chose these by the English. A default word counts half.
            counts = {word: count * (1 + (word != UNMARKED[trait])) for word, count in own.items()}
            return _capped(counts, 2 * _UNBELIEVED)
        everyone = by_word(self._drafted.of(ANYONE, trait))
        weight = _UNBELIEVED * own.total() / (own.total() + 2)
        return {
            word: weight * max(0.0, count / own.total() - everyone[word] / everyone.total())
            for word, count in own.items()
        }

    def style(self, line: Line, *, polite: bool, guesses: bool = False) -> Style:
        """With `guesses`, a role need not be the user's."""
        assert line.speaker
        first = self.setting(line, "first_person") or self._pronoun_of_role(line, "first_person")
        first = word_of(str(first or self.guess(line, "first_person", line.listener).form))
        manner = self._manner(line, first)
        is_formal = first in WORDS["formal_pronouns"] and manner != "feminine"
        casual = self._chance(line, "contraction", "ん", 0.6 if is_formal else 0.9) >= 0.7
        keeps_ga = self._chance(line, "conjunction", "が", 0.8 if is_formal else 0.4) >= 0.5
        style = Style(polite, manner, casual, keeps_ga)
        guessed = self._guessed_role(line, first, manner) if guesses else None
        if role := self.role_as_set(line) or guessed:
            style = style.in_role(role)
        if any("じゃ" in ending for ending in self.endings(line) or ()):
            style = style._replace(role=with_rules(style.role, "ja"), casual=False)
        if guesses and not self.role_as_set(line) and (idioms := self._idioms(line.speaker)):
            style = style._replace(role=with_rules(style.role, *idioms))
        return style

    def _of_idioms(self, speaker: str) -> list[str]:
        """Return the rule sets, such as that of じゃ, that the translator mostly gives someone."""
        counts = {name: self._believed.of(speaker, "idiom", name) for name in SIGNS}
        return [name for name, c in counts.items() if c[MARKED] >= _IDIOM * (c.total() + 2)]

    def _guessed_role(self, line: Line, first: str, manner: Manner) -> Role | None:
        """A guess gives way to the translator's own endings, and to a voice that belies it."""
        role, is_shown = self._role(line), self._believed.of(line.speaker, "ending").total()
        fits = role.pronoun("first_person", first) == first and role.manner in (None, manner)
        is_free = is_shown <= _ENOUGH and self.endings(line) is None
        odds = sheet.roles if (sheet := self.sheet_for(line)) else {}
        gentry = max(odds.get("gentleman", 0), odds.get("lady", 0))
        if role.name == "servant" and 2 * gentry > odds.get("servant", 1):
            return None  # The gentry say "sir" too, and ございます would demean them.
        return role if role.table and fits and is_free else None

    def _chance(self, line: Line, trait: str, form: str, guess: float) -> float:
        odds = _smoothed(_capped(self._believed.of(ANYONE, trait), 6), {form: guess}, 2)
        return _smoothed(self._believed.of(line.speaker, trait), odds, 2)[form]

    def _manner(self, line: Line, first: str) -> Manner:
        """Go by the user's endings, the translator's, the first person, and last the gender."""
        shown = self._believed.of(line.speaker, "manner")
        by_gender: dict[str, Manner] = {"female": "feminine", "male": "masculine"}
        signs = (
            {describe(ending).manner for ending in self.endings(line) or ()},
            {manner for manner, n in shown.items() if n >= max(_ENOUGH + 1, 0.7 * shown.total())},
            {TABLES["manners"].get(first, "neutral")},
            {by_gender.get(self._cast[line.speaker or ""].gender, "neutral")},
        )
        marked = (sign - {"neutral"} for sign in signs)
        return next((sign.pop() for sign in marked if len(sign) == 1), "neutral")  # type: ignore[misc]


def _smoothed(counts: Mapping[str, float], prior: Mapping[str, float], weight: float) -> Odds:
    total = sum(counts.values()) + weight
    return {w: (counts.get(w, 0) + weight * prior.get(w, 0)) / total for w in (*prior, *counts)}


def _capped(counts: Mapping[str, float], most: float) -> Odds:
    scale = min(1.0, most / (sum(counts.values()) or 1))
    return {word: scale * count for word, count in counts.items()}


def _formality(line: Line) -> float:
    return formality(wording(line), trained("wording"))
