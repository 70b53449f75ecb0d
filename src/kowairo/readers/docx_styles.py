"""What a Word paragraph or run gets from its styles: its level, its number, whether it is seen."""

import re
from collections.abc import Iterator

from lxml.etree import _Element as Element

from kowairo.patterns import regex
from kowairo.readers.limits import Archive

_HEADING = regex(r"heading ([1-9])")
_ASIDE = regex(r"toc \w+|caption|subtitle|author|date")
_OFF = ("0", "false", "off", "none")
_LEVELS = 9
_ROMAN = [
    *zip((1000, 900, 500, 400, 100, 90), ("M", "CM", "D", "CD", "C", "XC"), strict=True),
    *zip((50, 40, 10, 9, 5, 4, 1), ("L", "XL", "X", "IX", "V", "IV", "I"), strict=True),
]


def attribute(element: Element | None, name: str = "val") -> str:
    """An attribute in its element's namespace, which differs in the format's two editions."""
    if element is None:
        return ""
    return element.get(str(element.tag).rpartition("}")[0] + "}" + name, "")


def _children(archive: Archive, member: str, tag: str, key: str) -> dict[str, Element]:
    found = archive.xml(member).findall(f"{{*}}{tag}") if member in archive else []
    return {attribute(element, key): element for element in found}


class Styles:
    def __init__(self, archive: Archive) -> None:
        self._styles = _children(archive, "word/styles.xml", "style", "styleId")

    def tag(self, paragraph: Element) -> str:
        """Return the opening HTML tag. Built-in names are English whatever Word's language."""
        for depth, source in enumerate(self.sources(paragraph, "{*}pPr/{*}pStyle")):
            name = attribute(source.find("{*}name")).lower()
            level = attribute(source.find("{*}pPr/{*}outlineLvl"))
            if depth == 1 and _ASIDE.fullmatch(name):
                return 'p class="toc"'
            if level == "9":  # Outline levels 0 to 8 are headings, and 9 is body text.
                return "p"
            if re.fullmatch("[0-8]", level):
                return f"h{min(int(level) + 2, 6)}"  # The book's title takes h1.
            if heading := _HEADING.fullmatch(name):
                return f"h{min(int(heading[1]) + 1, 6)}"
            if depth == 1 and name == "title":
                return "h1"
        return "p"

    def switch(self, element: Element, reference: str, name: str) -> bool | None:
        """Return a property of runs such as italic, or None if nothing sets it."""
        for source in self.sources(element, reference):
            if (found := source.find(f"{{*}}rPr/{{*}}{name}")) is not None:
                return attribute(found) not in _OFF
        return None

    def sources(self, element: Element, reference: str) -> Iterator[Element]:
        """Yield an element, the style that it names, and each style that this is based on."""
        yield element
        name, seen = attribute(element.find(reference)), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = attribute(self._styles[name].find("{*}basedOn"))


class Numbering:
    """Counts the numbered paragraphs of a document, which must be given in order."""

    def __init__(self, archive: Archive, styles: Styles) -> None:
        self._styles = styles
        self._lists = _children(archive, "word/numbering.xml", "num", "numId")
        self._formats = _children(archive, "word/numbering.xml", "abstractNum", "abstractNumId")
        self._counts: dict[str, list[int | None]] = {}
        self._started: set[tuple[str, int]] = set()

    def next(self, paragraph: Element) -> str:
        """Return the number or the bullet that Word shows before a paragraph, or ""."""
        sources = list(self._styles.sources(paragraph, "{*}pPr/{*}pStyle"))
        list_id, depth_digit = (
            next(filter(None, (attribute(s.find(path)) for s in sources)), "")
            for path in ("{*}pPr/{*}numPr/{*}numId", "{*}pPr/{*}numPr/{*}ilvl")
        )
        if list_id not in self._lists:
            return ""
        own, depth = self._lists[list_id], min(_integer(depth_digit, 0), _LEVELS - 1)
        format_id = attribute(own.find("{*}abstractNumId"))
        levels = {
            _integer(attribute(level, "ilvl"), 0): level
            for source in (self._formats.get(format_id, own), own)
            for level in source.iter("{*}lvl")
        }
        if depth not in levels:
            return ""
        # Lists of one format share their count, unless one says where it starts again.
        counts = self._counts.setdefault(format_id, [None] * _LEVELS)
        count = counts[depth]
        count = _start(levels[depth]) if count is None else count + 1
        for override in (
            own.iterfind("{*}lvlOverride") if (list_id, depth) not in self._started else ()
        ):
            if attribute(override, "ilvl") == str(depth):
                count = _integer(attribute(override.find("{*}startOverride")), count)
        self._started.add((list_id, depth))
        counts[depth:] = [count] + [None] * (_LEVELS - depth - 1)

        def written(place: re.Match[str]) -> str:
            level = levels.get(int(place[1]) - 1, levels[depth])
            number = counts[int(place[1]) - 1]
            form = attribute(level.find("{*}numFmt"))
            return _written(_start(level) if number is None else number, form)

        return re.sub("%([1-9])", written, attribute(levels[depth].find("{*}lvlText")))


def _integer(digits: str, default: int) -> int:
    return int(digits) if re.fullmatch("[0-9]{1,4}", digits) else default


def _start(level: Element) -> int:
    return _integer(attribute(level.find("{*}start")), 1)


def _written(number: int, form: str) -> str:
    """Write a number in Roman numerals or letters if Word does, and otherwise in digits."""
    if form.endswith("Roman"):
        numeral = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            numeral += letters * times
    elif form.endswith("Letter"):
        numeral = chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        return "" if form == "none" else str(number)
    return numeral.lower() if form.startswith("lower") else numeral
