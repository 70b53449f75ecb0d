"""One person while the cast is being gathered: their forms of name, and what is known of them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

from kowairo.analysis import Character
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon
from kowairo.mentions.names import Name
from kowairo.mentions.records import Agreement


@dataclass(eq=False)
class Identity:
    forms: dict[Form, Usage] = field(default_factory=dict)
    listed: Character | None = None
    """The entry of the user's cast list that this is."""
    scene: tuple[int, int] | None = None
    """Of several who share a description: this one's chapter, and their order within it."""
    told: dict[Form, Usage] = field(default_factory=dict)
    """The "I" of the chapters that they narrate."""
    shown: Form | None = None
    """The form to call them by, where a model has chosen it."""
    _scenes: dict[str, Counter[int]] = field(default_factory=dict)

    @property
    def names(self) -> list[Name]:
        return [name for described, name in self.forms if not described]

    @property
    def usual_names(self) -> list[Name]:
        """The names that are more than a slip or a joke."""
        rare = 0 if self.listed else min(self.count() // 40, 3)
        return [
            name for name in self.names if self.forms[Form(False, name)].total > rare or not rare
        ]

    @property
    def titles(self) -> set[str]:
        return {name.title for name in self.usual_names} - {""}

    @property
    def full_names(self) -> list[Name]:
        return [name for name in self.names if len(name.parts) > 1]

    @property
    def is_stub(self) -> bool:
        """Whether this is an entry of the user's list with one word or description, and no more."""
        if not self.listed or set(self.listed.aliases) - {self.listed.name}:
            return False
        return all(not name.title and len(name.parts) == 1 for name in self.names)

    @property
    def takes_article(self) -> bool:
        return 2 * self.count("with_article") > self.count()

    def count(self, what: str = "total") -> int:
        return sum(map(getattr, self.forms.values(), repeat(what)))

    def linked(self, relation: str, other: "Identity") -> int:
        """Count the signs of one of `Usage`'s relations between two identities."""
        total = 0
        for usage in self.forms.values():
            if found := getattr(usage, relation):
                total += sum(map(found.get, other.forms, repeat(0)))
        return total

    def apart(self, other: "Identity") -> int:
        return self.linked("apart", other)

    def together(self, other: "Identity") -> int:
        return self.linked("together", other)

    def scenes(self, how: str = "scenes") -> Counter[int]:
        if how not in self._scenes:
            self._scenes[how] = Counter()
            for usage in self.forms.values():
                self._scenes[how].update(getattr(usage, how))
        return self._scenes[how]

    @cached_property
    def gender(self) -> Agreement:
        """The label-free method's vote among titles, given names and pronouns."""
        if self.listed and self.listed.gender != "unknown":
            return self.listed.gender
        votes: Counter[Agreement] = Counter()
        its = 0
        for (described, name), usage in self.forms.items():
            votes.update(usage.pronouns)
            its += usage.pronouns["unknown"] + usage.pronouns["neutral"]
            if described:
                votes[lexicon.PERSON_NOUNS.get(name.parts[-1], "unknown")] += 3 * usage.total
            else:
                if usage.takes_article and not name.title:
                    votes[lexicon.PERSON_NOUNS.get(name.parts[-1], "unknown")] += 3 * usage.total
                    continue
                titled = lexicon.TITLE_GENDER.get(name.title, "unknown") != "unknown"
                votes[name.gender] += 20 * usage.total + 20 if titled else 3 + usage.total // 8
        female, male = votes["female"], votes["male"]
        if max(female, male) > 2 * min(female, male) + its:
            return "female" if female > male else "male"
        return "unknown"

    def absorb(self, other: "Identity") -> None:
        """Take over another's forms, which leaves them with none."""
        self.forms |= other.forms
        other.forms = {}
        self._scenes.clear()
        vars(self).pop("gender", None)
