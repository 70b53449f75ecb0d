"""The desk as the page uses it: choosing a draft, being told what has changed, and exporting."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from kowairo import files
from kowairo.analysis import Quote
from kowairo.analysis.voices import Habit
from kowairo.book import Span
from kowairo.corrections.editor import Editor, Outdated
from kowairo.corrections.edits import SetVoice
from kowairo.corrections.lines import touching
from kowairo.errors import KowairoError
from kowairo.translation import outputs, recent
from kowairo.translation.decisions.placing import Placed, describe
from kowairo.translation.desk import Desk
from kowairo.translation.outputs import page
from kowairo.translation.records import Reading, Row

_stamps = itertools.count(1)
"""Each change to what the page shows gets the next of these, and a page says the last it saw."""


class DeskPage:
    def __init__(self, editor: Editor, desk: Desk | None = None, book: Path | None = None) -> None:
        self._editor, self._book, self._trouble = editor, book, ""
        if desk is None and (last := recent.last_files(editor.path)):
            try:
                desk = Desk(editor, **asdict(last))
            except KowairoError as error:
                self._trouble = str(error)
        self._desk = desk
        self._laid_out: tuple[Row, ...] = ()
        self._shown: dict[str, tuple[object, int, dict[str, object]]] = {}
        self._summary: tuple[object, int] = None, 0
        self._edition = 0

    def opened(self, edition: int | None = None) -> Desk:
        """Return the desk, if its draft is the `edition` that a page is showing."""
        if self._desk is None:
            raise KowairoError("Choose a draft first.")
        self._desk.refresh(wait=False)
        if edition not in (None, self._desk.edition):
            raise Outdated("The draft has changed. This is the latest; try again.")
        return self._desk

    def choose(self, name: str, content: bytes) -> None:
        """Open a file that the browser has sent. It does not say where the file lies."""
        analysis = self._editor.path.absolute()
        name = Path(name.replace("\\", "/")).name.strip(". ") or "draft.txt"
        if not name.isprintable():
            raise KowairoError("Give the draft's file another name.")
        folder = analysis.with_name(f"{analysis.name.partition('.')[0]}.drafts")
        copies = (folder / Path(name).with_stem(f"{Path(name).stem} ({n})") for n in range(2, 9999))
        beside = [analysis.with_name(name)] * _holds(analysis.with_name(name), content)
        places = itertools.chain(beside, [folder / name], copies)
        path = next(path for path in places if not path.exists() or _holds(path, content))
        if is_new := not path.exists():
            files.make_folder(folder)
            files.write_bytes(path, content)
        last = self._desk.files if self._desk else recent.Files(draft="")
        try:
            opened = replace(last, draft=str(path), draft_encoding=None)
            self._desk, self._trouble = Desk(self._editor, **asdict(opened)), ""
        except KowairoError as error:
            if is_new:
                path.unlink()
            raise KowairoError(str(error).replace(str(path), name)) from error

    def news(self, since: int, in_view: list[int]) -> dict[str, object] | None:
        """Return what has changed since a stamp, or None if nothing has."""
        if (desk := self._desk) is None:
            return {"draft": None, "trouble": self._trouble, "stamp": 0} if since < 0 else None
        try:
            desk.refresh(in_view, wait=False)
            self._trouble = ""
        except KowairoError as error:
            self._trouble = str(error)
        translation, quotes = desk.suggested, self._editor.analysis.quotes
        stamp = next(_stamps)
        if desk.edition != self._edition:
            self._edition, self._laid_out, self._shown = desk.edition, (), {}
        if translation.rows != self._laid_out:
            self._rows, self._laid_out = page.Rows(translation), translation.rows
            self._layout_stamp = stamp
            self._quotes: tuple[Quote, ...] | None = None
        if quotes is not self._quotes:
            self._quotes = quotes
            self._spoken = {
                key: [(n, quotes[n]) for n in touching(quotes, row.english)]
                for key, row in self._rows.rows.items()
            }

        def read(span: Span) -> Reading:
            return desk.reading(span.start)

        for key, blocks in self._rows.blocks.items():
            made_of = self._spoken[key], list(map(read, blocks))
            if key not in self._shown or self._shown[key][0] != made_of:
                self._shown[key] = made_of, stamp, self._rows.shown(key, quotes, read)
        summary = {
            "draft": Path(desk.files.draft).name,
            "path": desk.files.draft,
            "trouble": self._trouble,
            "edition": desk.edition,
            "working": desk.is_working,
            "notes": translation.notes,
            "names": {id: names[0] for id, names in desk.names.items() if _is_whole(names)},
            "habits": _habits(translation.learned, desk.names),
            "misfits": [self._misfit(each) for each in desk.misfits],
        }
        if summary != self._summary[0]:
            self._summary = summary, stamp
        is_relaid = self._layout_stamp > since
        shown = (self._shown[key] for key in self._rows.rows)
        rows = [row for _, changed, row in shown if changed > since]
        if is_relaid:
            self._shown = {key: self._shown[key] for key in self._rows.rows}
        if not (rows or is_relaid or self._summary[1] > since):
            return None
        english = translation.analysis.paragraphs
        layout = {"chapters": self._rows.chapters, "english": english} if is_relaid else {}
        return summary | layout | {"stamp": stamp, "rows": rows}

    def _misfit(self, misfit: Placed) -> dict[str, object]:
        at = misfit.span.start if misfit.span else None
        return {"description": describe(misfit), "at": at, "english": misfit.english}

    def tried(self, voice: SetVoice, paragraphs: list[int]) -> list[dict[str, object]]:
        desk = self.opened()
        text = desk.suggested.draft.text
        return [page.paragraph(reading, text) for reading in desk.try_voice(voice, paragraphs)]

    def export(self, to: str) -> tuple[str, bytes, tuple[str, ...]]:
        """Return a file's name and content, and any notes. `to` is as "docx" or "docx clean"."""
        desk = self.opened()
        suffix, _, option = to.partition(" ")
        draft = Path(desk.files.draft)
        options = outputs.Options(
            draft=draft,
            book=self._book or self._editor.path,
            clean=option == "clean",
            vertical=option == "vertical",
        )
        content, notes = outputs.render(desk.translation(), f".{suffix}", options)
        return f"{draft.stem}.revoiced.{suffix}", content, notes


def _is_whole(names: Sequence[str]) -> bool:
    """Whether a name's first spelling is surely all of it. MeCab cuts one in hiragana anywhere."""
    return bool(names) and not "ぁ" <= names[0][0] <= "ゖ"


def _habits(learned: Sequence[Habit], names: Mapping[str, Sequence[str]]) -> list[object]:
    """Return the draft's habits, with the person's id in place of the name before a suffix."""
    ids = {name: id for id, spellings in names.items() for name in spellings}
    return [
        {"speaker": speaker, "trait": trait, "other": ids.get(other or "", other), "counts": counts}
        for speaker, trait, other, counts, _ in learned
        if trait not in ("ending", "contraction", "conjunction", "manner")
    ]


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
