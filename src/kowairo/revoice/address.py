"""Forms of address in a draft: 船長 or ワトソン君 where the English has "you".

A name in place of あなた changes the meaning if the listener is mistaken, so it goes only where the
talk around a line bears the listener out.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from kowairo.align.names import best_spelling
from kowairo.japanese.lexicon import SUFFIXES
from kowairo.japanese.speech import Edit
from kowairo.patterns import regex
from kowairo.revoice.choices import Choice, Chooser
from kowairo.revoice.habits import is_sure
from kowairo.revoice.lines import UNMARKED, Line, ParsedSpeech, Use, word_of
from kowairo.voices.address import LATIN_NAME, variants

_SEVERAL = regex(
    r"(?i)\b(?:you (?:all|both|two|three|people|guys|fellows|men|lot)|(?:all|both|any|one) of you"
    r"|yourselves|gentlemen|ladies|boys|girls|children|lads|everybody|everyone)\b"
)
_BEFORE_CALL = regex(r"^|(?<=[、。！？!?\s])")
_AFTER_CALL = regex("(?=[、。！？!?…]|$)")
_A_WORD = ("という", "って")
"""Where these follow, あなた is cited as a word, and addresses nobody."""


class Addresser:
    def __init__(
        self, chooser: Chooser, lines: Sequence[Line], names: Mapping[str, Sequence[str]]
    ) -> None:
        """`names` has the draft's words for each character's name."""
        self._chooser, self._lines, self._names = chooser, lines, names

    def calls(self, index: int, line: Line, *, guesses: bool) -> Choice | None:
        """Return what a line's speaker calls its listener, as the draft spells names."""
        if line.is_narration or not line.listener:
            return None
        typed, sheet = self._chooser.setting(line, "calls"), self._chooser.sheet_for(line)
        address = sheet.toward.get(line.listener) if sheet and guesses else None
        form = (address.calls if address else "") if typed is None else str(typed)
        if not (form and self._is_heard(index, line)):
            return None
        if not (form := self._spelled(form, line.listener)):
            return None
        if typed is None:
            return Choice(self._as_suffixed(form, line), 0.7, "model")
        return Choice(form, 1.0, "user")

    def _is_heard(self, index: int, line: Line) -> bool:
        called = {use.named for use in line.uses if use.named and _is_called(line, use)}
        if not is_sure(line) or _SEVERAL.search(line.english) or called - {line.listener}:
            return False
        near = [x for x in self._lines[max(0, index - 2) : index + 3] if not x.is_narration]
        at = next((n for n, x in enumerate(near) if x.span == line.span), 0)
        beside = near[max(0, at - 1) : at + 2]
        return bool(called) or any(x.speaker == line.listener and is_sure(x) for x in beside)

    def _spelled(self, form: str, listener: str) -> str:
        """Return a form with its name in Japanese, or nothing if the draft lacks that name."""
        if not (name := LATIN_NAME.search(form)):
            return form
        spelling = best_spelling(name[0].split()[-1], self._names.get(listener, ()))
        return spelling and form.replace(name[0], spelling)

    def _as_suffixed(self, form: str, line: Line) -> str:
        """Give a name the suffix that the user has set, or the translator has shown."""
        name = self.name_in(form, line)
        if not name or form.removeprefix(name) not in ("", *SUFFIXES):
            return form
        if (suffix := self._chooser.setting(line, "suffix")) is not None:
            return f"{name}{suffix}"
        shown = self._chooser.guess(line, "suffix", name, line.listener)
        return name + shown.form if shown.source == "translator" else form

    def name_in(self, form: str, line: Line) -> str:
        names = self._names.get(line.listener or "", ())
        return max(filter(form.startswith, names), key=len, default="")

    def forms(
        self, line: Line, calls: Choice, chosen: Mapping[Use, Choice], *, for_you: bool
    ) -> dict[Use, Choice]:
        """Return some choices with the form of address for each あなた, and after the name."""
        forms, name = dict(chosen), self.name_in(calls.form, line)
        if name and calls.source != "user":
            # A guessed name with no title, or one that is repeated, reads as a third person's.
            yous = sum(use.trait == "second_person" for use in line.uses)
            has_title = calls.form.removeprefix(name) not in ("", *SUFFIXES)
            is_clear = has_title or _owns_after_call(line, name, calls.form)
            for_you = for_you and is_clear and yous == 1 and "!" not in line.english
        for use in line.uses:
            now = chosen.get(use)
            is_free = calls.source == "user" or not now or now.source == "model"
            if name and use.other == name and use.named == line.listener:
                suffix = calls.form.removeprefix(name)
                is_default = use.form == UNMARKED["suffix"] and _is_called(line, use)
                if calls.source == "user" or (is_free and is_default):
                    forms[use] = calls._replace(form=suffix)
            elif for_you and is_free and _stands_for_you(line, use, (now or use).form, calls.form):
                forms[use] = calls
        return {use: choice for use, choice in forms.items() if choice.form != use.form}


def _is_called(line: Line, use: Use) -> bool:
    passage = line.passage_of(use)
    start, end = (at - passage.start for at in use.span)
    return bool(_BEFORE_CALL.match(passage.text, start) and _AFTER_CALL.match(passage.text, end))


def _owns_after_call(line: Line, name: str, form: str) -> bool:
    """Return whether あなたの follows a call such as アシュビーさん, which shows who is meant."""
    calls = [use.span.start for use in line.uses if use.other == name and _is_called(line, use)]
    return form != name and any(
        use.trait == "second_person"
        and use.pronoun
        and line.passage_of(use).text.startswith("の", use.pronoun.end)
        and any(start < use.span.start for start in calls)
        for use in line.uses
    )


def _stands_for_you(line: Line, use: Use, word: str, form: str) -> bool:
    """Return whether a pronoun is one あなた, in a sentence that does not call its listener too."""
    if use.trait != "second_person" or not use.pronoun or use.pronoun.plural:
        return False
    passage = line.passage_of(use)
    speech, index = passage.speech, passage.speech.index(use.pronoun.start)
    sentence = "".join(each.surface for each in (*speech.earlier(index), *speech.later(index)))
    named = [u.other for u in line.uses if u.other and u.named == line.listener]
    return (
        word_of(word).startswith("あなた")
        and not any(each in sentence for each in (*variants(form), *named))
        and not passage.text.startswith(_A_WORD, use.pronoun.end)
        and not _is_called(line, use)
    )


def kin_edits(passage: ParsedSpeech, form: str) -> Iterator[Edit]:
    """Yield the speaker's own word wherever the draft calls out another: お母さま for お母さん."""
    words = "|".join(map(re.escape, variants(form)))
    called = f"(?:{_BEFORE_CALL.pattern})(?:{words}){_AFTER_CALL.pattern}"
    for found in re.finditer(called, passage.speech.text):
        yield Edit(*found.span(), form)
