"""Time and peak memory of every command, reader and exporter, and how they grow with the text.

python benchmarks/everything.py NOVELS_DIR/NOVEL.txt PAIRS_DIR/PAIR [--parts ...]

PAIR holds a novel as en.txt and its translation as ja.txt. The other books are taken from beside
these two. Each figure is one whole process, from a cold start.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from pathlib import Path

import speed_inputs as inputs
from speed import BASELINE, compile_package, measure

from kowairo.export import FORMATS

SIZES = ("story", "novel", "ten")
KOWAIRO = [sys.executable, "-m", "kowairo"]

# A row is a command, or the Python that does the same. Those marked "*" are left out at the
# largest size unless --all is given: they take long, and share nearly all their work with another.
COMMANDS = {
    "analyze": "analyze {book} -o {out}/book.json",
    "kowairo.analyze()*": "kowairo.analyze(book)",
    "analyze --fast*": "analyze {book} --fast -o {out}/book.json",
    "analyze --method label-free*": "analyze {book} --method label-free -o {out}/book.json",
    "review": "review {analysis} --no-browser --port 0",
    "kowairo.review_analysis()": "kowairo.review_analysis(analysis, port=0, browser=False).close()",
    "voices": "voices {analysis}",
    "kowairo.voice_sheets()": "kowairo.voice_sheets(kowairo.load(analysis))",
    "similar": "similar {analysis} {lead}",
    "kowairo.similar_characters()": "kowairo.similar_characters(analysis, lead)",
    "library*": "library {shelf} -o {out}/library",
    "kowairo.build_library()*": "kowairo.build_library(shelf, out + '/library')",
}
EXPORTS = {
    **{f"export --to {to}": f"export {{analysis}} --to {to} -o {{out}}/export" for to in FORMATS},
    "kowairo.export_analysis()": "kowairo.export_analysis(analysis, 'jsonl', out + '/export')",
}
READERS = {
    name: f"import kowairo.readers; kowairo.readers.read(folder + '/{name}')"
    for name in ("shelf/book.txt", "book.md", "book.html", "book.epub", "book.docx", "aozora.txt")
}
TRANSLATE = "translate {analysis} --draft {draft} -o {out}/book"
REWRITE = f"{TRANSLATE}.txt --rewrite"
TRANSLATIONS = {
    "translate -o .html": f"{TRANSLATE}.html",
    **{f"translate -o {s}*": TRANSLATE + s for s in (".txt", ".docx", ".epub", ".xlf")},
    "translate --rewrite": REWRITE,
    # Each of these follows a first run without its change; see `change`.
    "translate, again with one voice changed": f"{TRANSLATE}.txt --voices {{voice}}",
    "translate, again with one edit rejected": f"{TRANSLATE}.txt".replace("analysis", "verdict"),
    "translate, again with one speaker changed*": f"{TRANSLATE}.txt".replace("analysis", "speaker"),
    "translate --rewrite, again with one voice changed*": f"{REWRITE} --voices {{voice}}",
    "translate --rewrite, again with one edit rejected*": REWRITE.replace("analysis", "verdict"),
    "translate --rewrite, again with one speaker changed*": REWRITE.replace("analysis", "speaker"),
    "kowairo.translate()*": "kowairo.translate(analysis, draft=draft)",
}
CHANGES = ("voice", "verdict", "speaker")
PARTS = ("commands", "exports", "readers", "translate", "shapes")


class Bench:
    def __init__(self, args, folder):
        self._args, self._folder = args, folder

    def commands(self):
        seconds, _ = min(measure([*KOWAIRO, "--help"]) for _ in range(5))
        print(f"`kowairo --help` answers in {seconds:.2f} s.\n")
        self._table("command", COMMANDS, self._words, "shelf/book.txt")

    def exports(self):
        self._table("export", EXPORTS, self._words, "shelf/book.txt")

    def readers(self):
        words = self._words
        for size in SIZES:
            in_subprocess(inputs.write_formats, self._folder / size, self._args.pair / "ja.txt")
        self._table("`read()`", READERS, words, "shelf/book.txt")

    def translate(self):
        words = in_subprocess(inputs.write_pairs, self._args.pair, self._folder)
        self._table("after analysis, with `--draft`", TRANSLATIONS, words, "en.txt")
        if python := self._args.spacy_python:
            seconds, _ = measure([python, "-c", BASELINE, self._args.pair / "en.txt"])
            print(f"The spaCy baseline takes {seconds:.1f} s on this novel.\n")

    def shapes(self):
        small, large = (
            in_subprocess(inputs.write_shapes, self._args.novel, self._folder, scale)
            for scale in (1, 10)
        )
        heading(["`analyze` on", "a tenth of it", "all of it"])
        for name in large:
            runs = [
                self._run("analyze {book} -o {out}/book.json", book=paths[name])
                for paths in (small, large)
            ]
            row([name, *map(cell, runs), *growth(*runs, 10)])
        print()

    @cached_property
    def _words(self):
        return in_subprocess(inputs.write_books, self._args.novel, self._folder)

    def _table(self, title, rows, words, book):
        heading([title, *(f"{size}, {words[size]:,} words" for size in SIZES)])
        for name, work in rows.items():
            sizes = SIZES[:2] if name.endswith("*") and not self._args.all else SIZES
            runs = [self._run_on(work, self._folder / size, book) for size in sizes]
            label = f"`{name.removesuffix('*').removeprefix('shelf/')}`"
            if len(runs) < len(SIZES):
                row([label, *map(cell, runs), "", "", ""])
            else:
                row([label, *map(cell, runs), *growth(*runs[1:], words["ten"] / words["novel"])])
        print()

    def _run_on(self, work, folder, name):
        book = folder / name
        analysis = folder / f"{book.stem}.json"
        names = {"book": book, "shelf": book.parent, "folder": folder, "draft": folder / "ja.txt"}
        if ("analysis" in work or "translate" in work) and not analysis.exists():
            measure([*KOWAIRO, "analyze", book, "--fast", "-o", analysis])
        if "lead" in work:
            names["lead"] = in_subprocess(leading_character, analysis)
        return self._run(work, analysis=analysis, **names)

    def _run(self, work, **names):
        with tempfile.TemporaryDirectory(dir=self._folder) as out:
            names = {name: str(value) for name, value in names.items()} | {"out": out}
            os.environ["XDG_CACHE_HOME"] = out  # Or else `translate` would find its earlier work.
            for kind in (kind for kind in CHANGES if f"{{{kind}}}" in work):
                first = REWRITE if "--rewrite" in work else f"{TRANSLATE}.txt"
                names[kind] = in_subprocess(change, kind, names, first == REWRITE)
                measure([*KOWAIRO, *(word.format(**names) for word in first.split())])
            if "kowairo." in work:
                settings = "".join(f"{name} = {value!r}; " for name, value in names.items())
                return measure([sys.executable, "-c", f"import kowairo; {settings}{work}"])
            result = measure([*KOWAIRO, *(word.format(**names) for word in work.split())])
            if work == COMMANDS["analyze"] and "analysis" in names:  # Later rows start from it.
                shutil.move(Path(out, "book.json"), names["analysis"])
            return result


def in_subprocess(function, *arguments):
    """Call a function in another process, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def leading_character(analysis):
    from kowairo import load

    return load(analysis).characters[0].id


def change(kind, names, rewrite):
    """Return a voices file with one setting, or a copy of the analysis with one decision."""
    import kowairo
    from kowairo.corrections.edits import Assign
    from kowairo.translation.decisions.acts import Judge

    if kind == "voice":
        voice = f'[{json.dumps(leading_character(names["analysis"]))}]\nfirst_person = "わし"\n'
        (path := Path(names["out"], "voices.toml")).write_text(voice, encoding="utf-8")
        return path
    editor = kowairo.Editor(shutil.copy(names["analysis"], Path(names["out"], "changed.json")))
    if kind == "speaker":
        quotes, people = editor.analysis.quotes, editor.analysis.characters
        middle = len(quotes) // 2
        editor.apply(Assign([middle], next(c.id for c in people if c.id != quotes[middle].speaker)))
    else:
        desk = kowairo.Desk(editor, names["draft"], rewrite=rewrite)
        items = [(each.span.start, item) for each in desk.paragraphs for item in each.items]
        at, item = max(items, key=lambda row: bool(row[1].made))
        desk.decide(Judge([(at, item.id)], "reject"))
    return editor.path


def growth(small, large, text):
    """Return by how much the time and the memory grow for exactly ten times the text."""
    return [f"{b / a * 10 / text:.1f}×" for a, b in zip(small, large, strict=True)]


def cell(run):
    seconds, megabytes = run
    return f"{seconds:.2f} s, {megabytes:,.0f} MB"


def heading(titles):
    row([*titles, "time grows", "memory grows"])
    print("|---|" + "--:|" * (len(titles) + 1))


def row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("novel", type=Path)
    parser.add_argument("pair", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--all", action="store_true", help="fill in the slow cells too")
    parser.add_argument("--spacy-python", help="a Python that has spaCy and en_core_web_sm")
    args = parser.parse_args()
    compile_package()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, Path(folder))
        for part in args.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
