"""A folder of works in both languages: `<slug>/en.txt`, `<slug>/ja.txt`, and perhaps an index."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kowairo import files, readers
from kowairo.align import align
from kowairo.align.records import AlignedLine, Alignment
from kowairo.analysis import Analysis
from kowairo.book import Book
from kowairo.errors import KowairoError
from kowairo.japanese.morphology import is_old_kana
from kowairo.readers import aozora
from kowairo.readers.decoding import read_text

FOLDS = 4
SURE_ABOVE = 0.8

_VERSION = re.compile(r"--v\d+$")
_CREDIT = re.compile(r"\s|(?:改?[訳譯]|やく)$")
_ORDINARY_SPEECHES = range(150, 1301)
# JSON has no ranges, so a bead's are stored as their two ends.
_DECODER = msgspec.json.Decoder(
    tuple[Analysis, Book, Alignment], dec_hook=lambda _, ends: range(*ends)
)


@dataclass(frozen=True, slots=True)
class Pair:
    slug: str
    folder: Path
    """Where this work's two files are."""
    group: str
    """Works that share a text or a cast, and so must be held out together."""
    translator: str
    """The last to revise it; empty without an index."""
    author: str
    present_day: bool
    """Whether it is lent under a Creative Commons licence, and so not old enough to be free."""
    old_kana: bool
    fold: int
    speeches: int = 0
    """In the Japanese, by the index, if the work is prose."""

    @property
    def is_ordinary_prose(self) -> bool:
        """Whether it has enough speech to show habits, and too little to outweigh the others."""
        return self.speeches in _ORDINARY_SPEECHES and not self.old_kana


@dataclass(frozen=True, slots=True)
class PairedWork:
    pair: Pair
    analysis: Analysis
    japanese: Book
    alignment: Alignment

    def sure_lines(self) -> list[AlignedLine]:
        """Return the lines that are fit to learn from: surely paired, and in one person's words."""
        return [
            line
            for line in self.alignment.lines
            if line.speaker and line.confidence > SURE_ABOVE and line.marked and line.quoted < 0.5
        ]

    @property
    def aligned_share(self) -> float:
        """The share of the English quotes that some Japanese line translates."""
        aligned = {quote for line in self.alignment.lines for quote in line.quotes}
        return len(aligned) / max(1, len(self.analysis.quotes))


def list_pairs(folder: files.StrPath) -> list[Pair]:
    """Return a folder's works, by slug."""
    root = Path(folder)
    found = sorted(p.parent for p in root.glob("*/en.txt") if p.with_name("ja.txt").is_file())
    if not found:
        raise KowairoError(f"{root} holds no folder with both an en.txt and a ja.txt.")
    index = _index(root)
    groups = {path: _group(path.name, index.get(path.name, {})) for path in found}
    sizes: Counter[str] = Counter()
    for path in found:
        sizes[groups[path]] += (path / "en.txt").stat().st_size
    folds = _folds(sizes)
    return [
        Pair(
            slug=path.name,
            folder=path,
            group=groups[path],
            translator=_translator(index.get(path.name, {})),
            author=index.get(path.name, {}).get("author", ""),
            present_day=index.get(path.name, {}).get("ja_licence", "").startswith("CC"),
            old_kana=is_old_kana(aozora.resolve(read_text(path / "ja.txt")[:40_000])),
            fold=folds[groups[path]],
            speeches=_speeches(index.get(path.name, {})),
        )
        for path in found
    ]


def load_pair(pair: Pair, cache: files.StrPath | None = None) -> PairedWork:
    """Analyse and align a work, unless `cache` holds the result under its slug."""
    stored = Path(cache, f"{pair.slug}.json") if cache else None
    if stored and stored.exists():
        try:
            parts = _DECODER.decode(files.read_bytes(stored))
        except msgspec.DecodeError as error:
            raise KowairoError(f"{stored} is not a paired work; delete it.") from error
        return PairedWork(pair, *parts)
    from kowairo.pipeline import analyze  # Slow to import, and a cached work does not need it.

    analysis, japanese = analyze(pair.folder / "en.txt"), readers.read(pair.folder / "ja.txt")
    work = PairedWork(pair, analysis, japanese, align(analysis, japanese))
    if cache:
        save_pair(work, Path(cache))
    return work


def save_pair(work: PairedWork, cache: Path) -> None:
    files.make_folder(cache)
    parts = (work.analysis, work.japanese, work.alignment)
    content = msgspec.json.encode(parts, enc_hook=lambda run: (run.start, run.stop))
    files.write_bytes(cache / f"{work.pair.slug}.json", content)


def _index(folder: Path) -> dict[str, dict[str, str]]:
    """Return each slug's row of `index.tsv`, without its empty cells."""
    if not (path := folder / "index.tsv").exists():
        return {}
    rows = csv.reader(read_text(path).splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    columns = [name.strip().lower() for name in next(rows, [])]
    if "slug" not in columns:
        raise KowairoError(f"{path} has no column named slug.")
    records = (
        {name: cell.strip() for name, cell in zip(columns, row, strict=False) if cell}
        for row in rows
    )
    return {record.get("slug", ""): record for record in records}


def _group(slug: str, row: dict[str, str]) -> str:
    return row.get("series") or row.get("work_group") or _VERSION.sub("", slug)


def _speeches(row: dict[str, str]) -> int:
    count = row.get("ja_speech_count", "")
    return int(count) if count.isdecimal() and row.get("kind") == "prose" else 0


def _folds(sizes: Counter[str]) -> dict[str, int]:
    """Give each group, the largest first, to the fold that has the least."""
    totals, folds = [0] * FOLDS, {}
    for group in sorted(sizes, key=lambda group: (-sizes[group], group)):
        folds[group] = totals.index(min(totals))
        totals[folds[group]] += sizes[group]
    return folds


def _translator(row: dict[str, str]) -> str:
    """The `translator` column gives one spelling to a name that the credits spell in several."""
    return row.get("translator") or _CREDIT.sub("", row.get("translator_ja", "").rpartition("/")[2])
