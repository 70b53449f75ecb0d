"""The desk as the page uses it: choosing a draft, being told what has changed, and exporting."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args

from kowairo import files
from kowairo.align.names import best_spelling
from kowairo.analysis import Quote
from kowairo.analysis.voices import Habit, VoiceCorrection
from kowairo.book import Span
from kowairo.corrections.editor import Editor, Outdated
from kowairo.corrections.edits import SetVoice
from kowairo.corrections.lines import touching
from kowairo.errors import KowairoError
from kowairo.revoice.lines import NARRATION
from kowairo.translation import outputs, recent
from kowairo.translation.decisions.placing import Placed, describe
from kowairo.translation.desk import Desk
from kowairo.translation.outputs import page
from kowairo.translation.records import DraftParagraph, Row
from kowairo.voices.file import save_voices
from kowairo.voices.listing import as_spreadsheet, stored_sheets

FileRole = Literal["draft", "glossary", "voices"]
_FILE_ROLES = get_args(FileRole)
_SHOWN_TRAITS = ("first_person", "second_person", "politeness", "suffix")
_stamps = itertools.count(1)
"""A counter of the changes to what the page shows. Each page sends the last value that it saw."""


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

    @property
    def overruling(self) -> Sequence[VoiceCorrection]:
        return self._desk.settings.corrections if self._desk else ()

    def check(self, voice: SetVoice) -> None:
        """Refuse a setting that the voices file would overrule."""
        analysis = self._editor.analysis
        wanted = set(voice.apply(analysis).analysis.corrections.voices)
        for new, old in itertools.product(wanted - {*analysis.corrections.voices}, self.overruling):
            for name, value in old.settings().items() if new.scope == old.scope else ():
                if new.settings().get(name, value) != value:
                    file = Path(self.opened().files.voices or "").name
                    raise KowairoError(
                        f"{file} sets this {name.replace('_', ' ')}, and overrules the page. "
                        "Change it in that file, or remove the file under Files."
                    )

    def reopen(self, **changes: Any) -> None:
        """Open the desk again, with some other arguments."""
        last = self._desk.files if self._desk else recent.Files(draft="")
        if not (opened := replace(last, **changes)).draft:
            raise KowairoError("Choose a draft first.")
        self._desk, self._trouble = Desk(self._editor, **asdict(opened)), ""

    def choose(self, role: FileRole, name: str, content: bytes) -> None:
        """Open a file that the browser has sent. It does not say where the file lies."""
        analysis = self._editor.path.absolute()
        name = Path(name.replace("\\", "/")).name.strip(". ") or "draft.txt"
        if not name.isprintable():
            raise KowairoError("Give the file another name.")
        folder = analysis.with_name(f"{analysis.name.partition('.')[0]}.drafts")
        copies = (folder / Path(name).with_stem(f"{Path(name).stem} ({n})") for n in range(2, 9999))
        beside = [analysis.with_name(name)] * _holds(analysis.with_name(name), content)
        places = itertools.chain(beside, [folder / name], copies)
        path = next(path for path in places if not path.exists() or _holds(path, content))
        if is_new := not path.exists():
            files.make_folder(folder)
            files.write_bytes(path, content)
        try:
            self.reopen(**{role: str(path)} | ({"draft_encoding": None} if role == "draft" else {}))
        except KowairoError as error:
            if is_new:
                path.unlink()
            raise KowairoError(str(error).replace(str(path), name)) from error

    def news(self, since: int, in_view: list[int] | None) -> dict[str, object] | None:
        """Return what has changed since a stamp, or None if nothing has.

        A page that is still opening has nothing `in_view`, and no work is started to slow it.
        """
        if (desk := self._desk) is None:
            return {"draft": None, "trouble": self._trouble, "stamp": 0} if since < 0 else None
        try:
            if in_view is not None:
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

        def read(span: Span) -> DraftParagraph:
            return desk.paragraph(span.start)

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
            "files": {role: Path(getattr(desk.files, role) or "").name for role in _FILE_ROLES},
            "rewrite": desk.files.rewrite,
            "notes": [note.replace("give --rewrite", "see Files") for note in translation.notes],
            "names": self._names(desk),
            "habits": _habits(translation.learned, desk.names),
            "usual": desk.usual_forms,
            "misfits": [self._misfit(each) for each in desk.misfits],
        }
        if summary != self._summary[0]:
            self._summary = summary, stamp
        is_relaid = self._layout_stamp > since
        shown = (self._shown[key] for key in self._rows.rows)
        rows = [row for _, changed, row in shown if changed > since]
        if is_relaid:
            self._shown = {key: self._shown[key] for key in self._rows.rows}
        if self._summary[1] <= since:
            if not (rows or is_relaid):
                return None
            summary = {"edition": desk.edition}
        english = translation.analysis.paragraphs
        layout = {"chapters": self._rows.chapters, "english": english} if is_relaid else {}
        return summary | layout | {"stamp": stamp, "rows": rows}

    def _names(self, desk: Desk) -> dict[str, dict[str, str]]:
        """Return, by id, the draft's spelling of each word of a character's names."""
        cast = self._editor.analysis.characters
        return {
            c.id: _spellings(c.aliases, tuple(desk.names[c.id])) for c in cast if c.id in desk.names
        }

    def _misfit(self, misfit: Placed) -> dict[str, object]:
        at = misfit.span.start if misfit.span else None
        return {"description": describe(misfit), "at": at, "english": misfit.english}

    def tried(self, voice: SetVoice, paragraphs: list[int]) -> list[dict[str, object]]:
        desk = self.opened()
        text = desk.suggested.draft.text
        return [page.paragraph(drafted, text) for drafted in desk.try_voice(voice, paragraphs)]

    def export(self, to: str) -> tuple[str, bytes, tuple[str, ...]]:
        """Return a file's name and content, and any notes. `to` is as "docx" or "docx clean"."""
        desk = self.opened()
        suffix, _, option = to.partition(" ")
        draft = Path(desk.files.draft)
        if suffix in ("csv", "toml"):
            return f"{draft.stem}.voices.{suffix}", _voices_file(desk, suffix), ()
        options = outputs.Options(
            draft=draft,
            book=self._book or self._editor.path,
            clean=option == "clean",
            vertical=option == "vertical",
        )
        content, notes = outputs.render(desk.translation(), f".{suffix}", options)
        return f"{draft.stem}.revoiced.{suffix}", content, notes


def _voices_file(desk: Desk, suffix: str) -> bytes:
    """Return the sheets as a spreadsheet, or all that the next volume needs."""
    made = desk.translation()
    if suffix == "csv":
        return as_spreadsheet(made.analysis, stored_sheets(made.analysis))
    with TemporaryDirectory() as folder:
        path, earlier = Path(folder, "voices.toml"), Path(desk.files.voices or "")
        if earlier.suffix.lower() == ".toml":
            files.write_bytes(path, files.read_bytes(earlier))
        save_voices(path, made.analysis, made.learned, made.terms)
        return path.read_bytes()


@lru_cache(maxsize=4096)
def _spellings(aliases: tuple[str, ...], japanese: tuple[str, ...]) -> dict[str, str]:
    words = {word for alias in aliases for word in alias.split() if word[0].isupper()}
    return {word: found for word in sorted(words) if (found := best_spelling(word, japanese))}


def _habits(learned: Sequence[Habit], names: Mapping[str, Sequence[str]]) -> list[object]:
    """Return the draft's habits of speech. A suffix is given with its name, toward that person."""
    ids = {name: id for id, spellings in names.items() for name in spellings}
    habits: list[object] = []
    for speaker, trait, other, counts, _ in learned:
        if trait == "suffix" and other:
            counts = {other + suffix: n for suffix, n in counts.items()}
            other = ids.get(other)
        if trait in _SHOWN_TRAITS and other != NARRATION:
            habits.append({"speaker": speaker, "trait": trait, "other": other, "counts": counts})
    return habits


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
