"""Throughput, scaling and memory of `kowairo library --fast`, and what 22,001 books would take.

python benchmarks/library.py BOOKS_DIR [-o LIBRARY_DIR]
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow.parquet as pq

from kowairo.library.folder import Folder, find_books

GUTENBERG = 22_001


class Run(NamedTuple):
    books: int
    failures: int
    words: int
    seconds: float
    megabytes: float
    """The peak of all its processes together."""


def measure(books, output, workers):
    command = [sys.executable, "-m", "kowairo", "library", books, "-o", output, "--fast"]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*command, "--workers", str(workers)])
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit("kowairo library failed")
    words = pq.read_table(Folder(output).table("books"))["words"].to_pylist()
    failures = json.loads(Folder(output).failures.read_bytes())
    return Run(len(words), len(failures), sum(words), seconds, peak / 1e6)


def show(label, run):
    print(
        f"| {label} | {run.books:,} | {run.failures} | {run.seconds:.1f} "
        f"| {run.words / run.seconds:,.0f} | {run.megabytes:.0f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("books", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="a new folder to keep the library in")
    parser.add_argument("--every", type=int, default=8, help="the subset is every Nth book by name")
    args = parser.parse_args()
    if args.output and args.output.exists():
        parser.error(f"{args.output} exists, and finished books would be skipped")
    with tempfile.TemporaryDirectory() as name:
        scratch, subset = Path(name), Path(name, "subset")
        output = args.output or scratch / "all"
        for source, path in sorted(find_books(args.books, output).books.items())[:: args.every]:
            (subset / source).parent.mkdir(parents=True, exist_ok=True)
            (subset / source).symlink_to(path.resolve())
        whole = measure(args.books, output, 2)
        again = measure(args.books, output, 2)
        one, two = (measure(subset, scratch / str(workers), workers) for workers in (1, 2))
        # What no number of workers shortens: starting, and writing the tables and the map.
        Folder(output).map.unlink()
        serial = measure(args.books, output, 2).seconds
        disk = sum(path.stat().st_size for path in output.rglob("*") if path.is_file())
    print("| run | books | failures | seconds | words a second | peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    show("all, two workers", whole)
    show(f"one book in {args.every}, one worker", one)
    show(f"one book in {args.every}, two workers", two)
    print(f"\nTwo workers are {one.seconds / two.seconds:.2f} times as quick as one.")
    print(f"A rerun with nothing to do takes {again.seconds:.1f} s.")
    scale, shared = GUTENBERG / whole.books, 2 * (whole.seconds - serial)
    tables = max(serial - again.seconds, 0)
    print(f"{GUTENBERG:,} books of {whole.words / whole.books:,.0f} words would take ", end="")
    estimates = (
        f"{scale * (shared / n + tables) / 60:,.0f} min on {n} cores" for n in (2, 16, 256)
    )
    print(f"{', '.join(estimates)}, and {scale * disk / 1e9:.0f} GB.")


if __name__ == "__main__":
    main()
