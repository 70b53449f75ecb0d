"""Verb conjugation, and the tables of `grammar.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from kowairo.japanese.morphology import Word

Stem = Literal["plain", "nai", "masu", "ta", "ba", "u", "command"]
"""A stem, named for what follows it."""

Form = Literal[
    "present", "past", "negative", "negative past", "volitional", "te", "tara", "negative tara"
]

_STEMS: tuple[Stem, ...] = ("plain", "nai", "masu", "ta", "ba", "u", "command")
_GODAN = {
    "う": "う わ い っ え お え",
    "く": "く か き い け こ け",
    "ぐ": "ぐ が ぎ い げ ご げ",
    "す": "す さ し し せ そ せ",
    "つ": "つ た ち っ て と て",
    "ぬ": "ぬ な に ん ね の ね",
    "ぶ": "ぶ ば び ん べ ぼ べ",
    "む": "む ま み ん め も め",
    "る": "る ら り っ れ ろ れ",
}
_SPECIAL = {
    "一段・クレル": "る - - - れ よ -",
    "一段": "る - - - れ よ ろ",
    "カ変・来ル": "る - - - れ よ い",
    "カ変・クル": "くる こ き き くれ こよ こい",
    "サ変・−ズル": "ずる じ じ じ ずれ じよ じろ",
    "サ変": "する し し し すれ しよ しろ",
    "五段・ラ行特殊": "る ら い っ れ ろ い",
    "五段・カ行促音便": "く か き っ け こ け",
}
"""By the start of IPAdic's name for the conjugation. A dash is no ending."""

_IRREGULAR: dict[tuple[str, Stem], str | None] = {
    ("問う", "ta"): "問う",
    ("乞う", "ta"): "乞う",
    ("請う", "ta"): "請う",
    ("ゆく", "ta"): "いっ",
    ("愛する", "nai"): "愛さ",
    ("うる", "masu"): None,
}
_FORMS: dict[Form, tuple[Stem, str, str]] = {
    "present": ("plain", "", "ます"),
    "past": ("ta", "た", "ました"),
    "negative": ("nai", "ない", "ません"),
    "negative past": ("nai", "なかった", "ませんでした"),
    "volitional": ("u", "う", "ましょう"),
    "te": ("ta", "て", "まして"),
    "tara": ("ta", "たら", "ましたら"),
    "negative tara": ("nai", "なかったら", "ませんでしたら"),
}
"""The stem and the ending of the plain form, and the ending of the polite one."""
FORMS = tuple(_FORMS)

_VOICED = str.maketrans("たて", "だで")
_ARU = ("ある", "有る", "在る")
_BY_LEMMA = {"くる": "カ変・クル", "来る": "カ変・来ル"}
_BY_LEMMA |= dict.fromkeys(("行く", "いく"), "五段・カ行促音便")
_BY_LEMMA |= dict.fromkeys(("いらっしゃる", "おっしゃる", "なさる", "くださる"), "五段・ラ行特殊")


class Verb(NamedTuple):
    lemma: str
    conjugation: str

    @classmethod
    def of(cls, entry: str) -> "Verb":
        """Return a verb as the tables write it, where a hyphen marks the 一段 kind: 見-る."""
        if "-" in entry:
            return cls(entry.replace("-", ""), "一段")
        return cls(entry, "サ変" if entry.endswith("する") else _BY_LEMMA.get(entry, "五段"))

    def inflect(self, form: Form, *, polite: bool) -> str | None:
        """Return a form of the verb, or None for a classical verb."""
        name, plain, masu = _FORMS[form]
        stem = conjugate(*self, "masu" if polite else name)
        if stem is None:
            return None
        if polite:
            return stem + masu
        if name == "nai" and self.lemma in _ARU:
            return plain
        if name == "ta" and self.lemma[-1] in "ぐぬぶむ":
            return stem + plain.translate(_VOICED)
        return stem + plain


def conjugate(lemma: str, conjugation: str, stem: Stem) -> str | None:
    """Return a stem of a verb of one of IPAdic's conjugations, or None for a classical one."""
    if (lemma, stem) in _IRREGULAR:
        return _IRREGULAR[lemma, stem]
    endings = _endings(conjugation, lemma[-1])
    if not (endings and lemma.endswith(endings["plain"])):
        return None
    return lemma.removesuffix(endings["plain"]) + endings[stem]


@cache
def _endings(conjugation: str, last: str) -> dict[Stem, str]:
    row = next((row for name, row in _SPECIAL.items() if conjugation.startswith(name)), None)
    if row is None and conjugation.startswith("五段"):
        row = _GODAN.get(last)
    return dict(zip(_STEMS, row.replace("-", "").split(" "), strict=True)) if row else {}


def stem_of(verb: Word, following: Word | None) -> Stem:
    """Return the stem that a verb stands in."""
    form, after = verb.tag.form, following.surface if following else ""
    if form.startswith("連用"):
        takes_ta = after in ("て", "た", "たら", "たり", "たろ", "ちゃ", "てる")
        return "ta" if takes_ta or form == "連用タ接続" else "masu"
    if form == "未然ウ接続":
        return "u"
    starts: dict[str, Stem] = {"未然": "nai", "仮定": "ba", "命令": "command"}
    return starts.get(form[:2], "plain")


Manner = Literal["feminine", "masculine", "neutral"]
Mood = Literal["tell", "agree", "ask", "wonder"]

TABLES = tomllib.loads((files(__package__) / "grammar.toml").read_text(encoding="utf-8"))
WORDS = {name: frozenset(words.split()) for name, words in TABLES["words"].items()}


class Ending(NamedTuple):
    """A row of the table of final particles, where its fields are explained."""

    mood: Mood
    after: str
    manner: Manner = "neutral"
    polite: bool = False
    bare: bool = False
    instead: str = ""


ENDINGS = {name: Ending(**row) for name, row in TABLES["endings"].items()}


def verb_after(before: str, verbs: dict[str, str]) -> Verb | None:
    """Return the first of a row's verbs that may follow the text `before`."""
    for verb, contexts in verbs.items():
        if contexts == "*" or before.endswith(tuple(contexts.split())):
            return Verb.of(verb)
    return None
