"""The voice sheets and the grid of who calls whom what (呼称表), as CSV for a spreadsheet.

A row is a speaker, or a speaker and one listener. A guess ends in a question mark, and is not read
back; so only what the user has set or typed comes back as a setting.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from kowairo.analysis import Analysis, Character
from kowairo.analysis.voices import SETTINGS, Address, VoiceSheet
from kowairo.cast.names import key
from kowairo.dialogue import utterance
from kowairo.errors import KowairoError
from kowairo.files import as_cell
from kowairo.japanese.styles import Style, in_style
from kowairo.patterns import regex
from kowairo.voices.overrides import role_toward

SUFFIXES = (".csv", ".tsv")
_WHO = ("speaker", "listener", "from_chapter")
_NOTES = ("lines", "rank", "closeness", "sample_in_english", "sample_in_japanese")
"""For the reader only."""
_SAMPLE = "私は何も知りません。あなたはどこへ行くのですか？　ここで待ってください。もう夜です。"
_SAMPLE_LENGTH = 70
_GUESS = ("?", "？")
_LOST = regex(r"\?{2,}")
"""What an Excel that is not Japanese makes of 私? or 先生, when it saves a plain CSV."""


class SheetRow(NamedTuple):
    speaker: str
    listener: str | None
    from_chapter: str | None
    typed: dict[str, Any]


def sample(sheet: VoiceSheet, gender: str, toward: str | None = None) -> str:
    """Return a statement, a question and a request in a voice, to hear it by."""
    way = sheet.toward.get(toward or "") or sheet
    role = role_toward(sheet, toward, gender)
    manner: Any = {"female": "feminine", "male": "masculine"}.get(gender, "neutral")
    style = Style(way.politeness >= 0.5, manner, casual=True).in_role(role)
    text = in_style(_SAMPLE, style)
    you = way.calls if way.calls and way.second_person == "あなた" else way.second_person
    return text.replace("私", way.first_person).replace("あなた", you)


def sheet_bytes(analysis: Analysis, headings: Mapping[str, str], delimiter: str = ",") -> bytes:
    """Return the sheets of everyone who has a voice. `headings` has each id's name."""
    table = io.StringIO()
    writer = csv.DictWriter(table, (*_WHO, *SETTINGS, *_NOTES), delimiter=delimiter)
    writer.writerow({name: name.replace("_", " ") for name in writer.fieldnames})
    said: dict[tuple[str | None, str | None], list[str]] = {}
    for quote in analysis.quotes:
        for listener in {None, quote.addressee}:
            said.setdefault((quote.speaker, listener), []).append(utterance(analysis, quote))
    for character in analysis.characters:
        for listener, cells in _rows(character, said):
            cells |= {"speaker": headings[character.id], "listener": headings.get(listener, "")}
            writer.writerow({n: as_cell(v) if isinstance(v, str) else v for n, v in cells.items()})
    # Without a byte-order mark, Excel reads the file in the system's legacy encoding.
    return table.getvalue().encode("utf-8-sig")


def _rows(
    character: Character, said: Mapping[tuple[str | None, str | None], list[str]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    if character.voice is None:
        return
    sheet = character.voice.ja
    ways: dict[str, VoiceSheet | Address] = {"": sheet}
    ways |= {id: way for id, way in sheet.toward.items() if way.lines or way.calls or way.fixed}
    for listener, way in ways.items():
        lines = said.get((character.id, listener or None), [])
        inherited = () if way is sheet else sheet.fixed
        cells: dict[str, Any] = {
            name: _cell(name, getattr(way, name), is_set=name in way.fixed)
            for name in SETTINGS
            if name in way.fixed or name not in inherited
        }
        if isinstance(way, Address):
            cells |= {"rank": way.rank, "closeness": way.closeness}
        english = min(lines, key=lambda line: abs(len(line) - _SAMPLE_LENGTH), default="")
        japanese = sample(sheet, character.gender, listener)
        cells |= {"lines": len(lines), "sample_in_english": english, "sample_in_japanese": japanese}
        yield listener, cells
    for _, later in sheet.later:
        cells = {name: _cell(name, value, is_set=True) for name, value in later.settings().items()}
        # A spreadsheet would make 2.1 of a bare 2.10.
        chapter = re.sub(r"^(?=[\d.]+$)", "chapter ", later.from_chapter or "")
        yield later.toward or "", cells | {"from_chapter": chapter}


def _cell(name: str, value: Any, *, is_set: bool) -> str:
    if value is None or (not is_set and (name == "as_drafted" or (name == "calls" and not value))):
        return ""
    if name == "politeness":
        share = value if is_set else value >= 0.5
        text = {0: "plain", 1: "polite"}.get(share, f"{share:.0%}")
    elif name == "as_drafted":
        text = "yes" if value else "no"
    else:
        text = ("、".join(value) if isinstance(value, tuple) else value) or "none"
    return text if is_set else text + _GUESS[0]


def has_headings(text: str) -> bool:
    """Return whether a file starts as a sheet does. Excel names its "Unicode text" .txt."""
    return bool(re.match(r'(?i)\s*(?:[^\n#=]*\t)?"?speaker"?\t', text))


def read_rows(text: str) -> Iterator[SheetRow]:
    """Yield what each row sets. Columns go by their headings, and unknown ones are the user's."""
    text = re.sub(r"\Asep=.\n", "\n", text)  # Excel's way to name the delimiter.
    first = text.lstrip().partition("\n")[0]
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=first.count), strict=True)
    try:
        rows = [cells for cells in reader if any(map(str.strip, cells))]
    except csv.Error as error:
        raise KowairoError(f"line {reader.line_num} has a quotation mark out of place.") from error
    columns = [re.sub(r"[\s-]+", "_", key(cell)) for cell in (rows[0] if rows else ())]
    if "speaker" not in columns:
        raise KowairoError("its first row needs the headings, with one column named speaker.")
    if twice := [name for name in (*_WHO, *SETTINGS) if columns.count(name) > 1]:
        raise KowairoError(f"two columns are named {twice[0].replace('_', ' ')}.")
    for row in rows[1:]:
        cells = {n: cell.strip().removeprefix("'") for n, cell in zip(columns, row, strict=False)}
        if any(_LOST.fullmatch(cells.get(name, "")) for name in SETTINGS):
            raise KowairoError("its Japanese has become question marks; save it as CSV UTF-8.")
        # An ending such as かい？ asks, and is no guess.
        cells["endings"] = cells.get("endings", "").replace("？", "")
        typed = {n: v for n in SETTINGS if (v := cells.get(n)) and not v.endswith(_GUESS)}
        if typed and not cells.get("speaker"):
            raise KowairoError(f"a row sets {next(iter(typed.values()))}, and names no speaker.")
        if typed:
            speaker, listener, chapter = (cells.get(name) for name in _WHO)
            yield SheetRow(speaker or "", listener or None, chapter or None, typed)
