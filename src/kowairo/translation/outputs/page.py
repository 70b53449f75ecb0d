"""One page with both texts side by side, and each change marked and explained. It has no script."""

from collections.abc import Iterable
from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from kowairo.book import Span
from kowairo.export.briefing import Briefing
from kowairo.readers.blocks import one_line
from kowairo.translation import records
from kowairo.translation.records import Edit, Row, Translation

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# As on the review page: the leading characters are the furthest apart.
_HUES = (250, 30, 155, 315, 75, 200, 355, 120, 285, 55, 175, 225)
_OPEN_REPORT_ROWS = 12


def render(translation: Translation) -> bytes:
    title = translation.analysis.title or translation.draft.title or "Translation"
    root = Element("html", lang="en")
    head, body = SubElement(root, "head"), SubElement(root, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy"}, content=_POLICY)
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", title)
    _add(head, "style", files(__package__).joinpath("page.css").read_text(encoding="utf-8"))
    _summary(SubElement(body, "header"), translation, title)
    bar = _add(body, "nav", kind="bar")
    for name, words in (("only", "Only changed or flagged"), ("clean", "Hide the draft's words")):
        SubElement(SubElement(bar, "label"), "input", type="checkbox", id=name).tail = words
    contents = _add(bar, "details", kind="contents")
    _add(contents, "summary", "Chapters")
    chapters, main = SubElement(contents, "ol"), SubElement(body, "main")
    rows = _Rows(translation)
    for number, row in enumerate(translation.rows):
        main.append(element := rows.element(row))
        if row.is_heading:
            element.set("id", f"row-{number}")
            name = row.english.of(translation.analysis.text) or translation.revoiced(row.japanese)
            _add(SubElement(chapters, "li"), "a", one_line(name)).set("href", f"#row-{number}")
    if not len(chapters):
        bar.remove(contents)
    return f"<!doctype html>\n{tostring(root, encoding='unicode', method='html')}\n".encode()


def _add(parent: Element, tag: str, text: str = "", *, kind: str = "", lang: str = "") -> Element:
    attributes = {name: value for name, value in (("class", kind), ("lang", lang)) if value}
    element = SubElement(parent, tag, attributes)
    element.text = text
    return element


def _summary(header: Element, translation: Translation, title: str) -> None:
    _add(header, "h1", title)
    if translation.draft.title not in ("", title):
        _add(header, "p", translation.draft.title, kind="subtitle", lang="ja")
    counts = {
        "lines of speech": sum(entry.lines for entry in translation.report),
        "changes": len(translation.changes),
        "flagged": len(translation.flags),
        "not translated": len(translation.untranslated) or None,
    }
    figures = _add(header, "ul", kind="figures")
    for name, count in counts.items():
        if count is not None:
            _add(SubElement(figures, "li"), "b", f"{count:,}").tail = f" {name}"
    if rows := list(records.table(translation)):
        details = SubElement(
            header, "details", {"open": ""} if len(rows) <= _OPEN_REPORT_ROWS else {}
        )
        _add(details, "summary", "Consistency, before → after")
        table = SubElement(_add(details, "div", kind="scroll"), "table")
        for tag, cells in (("th", records.HEADINGS), *(("td", row) for row in rows)):
            line = SubElement(table, "tr")
            for cell in cells:
                _add(line, tag, str(cell))
        _add(details, "p", records.LEGEND, kind="hint")


class _Rows:
    def __init__(self, translation: Translation) -> None:
        self._translation = translation
        self._briefing = Briefing(translation.analysis)
        cast = translation.analysis.characters
        self._hues: dict[str | None, int] = {
            c.id: _HUES[place % len(_HUES)] for place, c in enumerate(cast)
        }

    def element(self, row: Row) -> Element:
        translation = self._translation
        element = Element("section", {"class": "row heading" if row.is_heading else "row"})
        element.tail = "\n"
        tag = "h2" if row.is_heading else "p"
        english = _add(element, "div", kind="english")
        self._speakers(english, row.english)
        source = row.english.of(translation.analysis.text)
        _add(english, tag, "\n".join(map(one_line, source.split("\n\n"))))
        self._japanese(_add(element, tag, kind="japanese", lang="ja"), row.japanese)
        warnings = [f"Not translated: {cause}." for cause in translation.failures_in(row)]
        warnings += [flag.reason for flag in translation.flags_in(row.japanese)]
        if not row.japanese.end and not row.is_heading:
            warnings.append("Nothing in the draft was matched to this.")
        self._notes(
            _add(element, "ul", kind="notes"), translation.changes_in(row.japanese), warnings
        )
        return element

    def _speakers(self, parent: Element, span: Span) -> None:
        if cues := self._briefing.cues(span):
            speakers = _add(parent, "div", kind="speakers")
            for cue in cues:
                name = _add(speakers, "span", cue.label, kind="speaker" if cue.speaker else "")
                name.set("style", f"--hue:{self._hues.get(cue.speaker, 0)}")
                name.set("title", cue.voice)

    def _japanese(self, parent: Element, span: Span) -> None:
        """Write the text with its changes, and with each flagged stretch underlined."""
        text, flags = self._translation.draft.text, self._translation.flags_in(span)
        at = span.start
        for piece in self._translation.pieces(span):
            if not isinstance(piece, str):
                self._change(parent, piece)
                at = piece.span.end
                continue
            end = at + len(piece)
            for flag in flags:
                start, stop = max(at, flag.span.start), min(end, flag.span.end)
                if start < stop:
                    _append(parent, text[at:start])
                    _add(parent, "mark", text[start:stop]).set("title", flag.reason)
                    at = stop
            _append(parent, text[at:end])

    def _change(self, parent: Element, change: Edit) -> None:
        for tag, words in (
            ("del", change.span.of(self._translation.draft.text)),
            ("ins", change.new),
        ):
            if words:
                _add(parent, tag, words).set("title", change.reason)

    def _notes(self, notes: Element, changes: Iterable[Edit], warnings: Iterable[str]) -> None:
        # A long speech may have a dozen changes for one reason.
        reasons: dict[tuple[str, str], dict[str, None]] = {}
        for change in changes:
            old = change.span.of(self._translation.draft.text)
            words = f"{old} → {change.new}" if change.new else f"−{old}"
            words = words if old else f"+{change.new}"
            reasons.setdefault((change.kind, change.reason), {})[words] = None
        for (kind, reason), edits in reasons.items():
            note = SubElement(notes, "li")
            _add(note, "b", " ／ ".join(edits), lang="ja").tail = " "
            _add(note, "i", kind)
            _add(note, "span", reason)
        for warning in dict.fromkeys(warnings):
            _add(notes, "li", warning, kind="flag")


def _append(parent: Element, text: str) -> None:
    text = text.replace("\n\n", "\n")
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
