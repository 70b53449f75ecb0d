"""One person while the cast is being gathered: their forms of name, and their pooled evidence."""

from collections import Counter
from dataclasses import dataclass, field

from kowairo.analysis import Character, Gender
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon
from kowairo.english.names import Name


@dataclass(eq=False)
class Identity:
    forms: dict[Form, Usage] = field(default_factory=dict)
    listed: Character | None = None
    """The entry of the user's cast list that this is."""

    @property
    def names(self) -> list[Name]:
        return [name for described, name in self.forms if not described]

    @property
    def titles(self) -> set[str]:
        return {name.title for name in self.names} - {""}

    @property
    def full_names(self) -> list[Name]:
        return [name for name in self.names if len(name.parts) > 1]

    def count(self, what: str = "total") -> int:
        return sum(getattr(usage, what) for usage in self.forms.values())

    def apart(self, other: "Identity") -> int:
        return sum(usage.apart[form] for usage in self.forms.values() for form in other.forms)

    def together(self, other: "Identity") -> int:
        return sum(usage.together[form] for usage in self.forms.values() for form in other.forms)

    def scenes(self) -> Counter[int]:
        return sum((usage.scenes for usage in self.forms.values()), Counter())

    @property
    def gender(self) -> Gender:
        if self.listed and self.listed.gender != "unknown":
            return self.listed.gender
        votes: Counter[Gender] = Counter()
        its = 0
        for (described, name), usage in self.forms.items():
            votes.update(usage.pronouns)
            its += usage.pronouns["unknown"]
            if described:
                votes[lexicon.PERSON_NOUNS.get(name.parts[-1], "unknown")] += 3 * usage.total
            else:
                titled = lexicon.TITLE_GENDER.get(name.title, "unknown") != "unknown"
                votes[name.gender] += 20 * usage.total + 20 if titled else 3 + usage.total // 8
        female, male = votes["female"], votes["male"]
        if max(female, male) > 2 * min(female, male) + its:
            return "female" if female > male else "male"
        return "unknown"

    def absorb(self, other: "Identity") -> None:
        self.forms |= other.forms
        self.listed = self.listed or other.listed
