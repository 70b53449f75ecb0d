"""Alice's neighbours, retrieval of recurring characters across books, and search speed.

python benchmarks/neighbours.py LIBRARY_DIR --alice ALICE.txt
"""

import argparse
import tempfile
import time
import tomllib
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import kowairo
from kowairo.library.folder import Folder
from kowairo.library.mapping import write_map

ENOUGH_LINES = 20


def table_3(library, alice):
    print("| likeness | character | book | typical line |\n|--:|---|---|---|")
    for found in library.similar(alice, "Alice", count=13):
        book = f"{found.title} ({found.author})"
        print(f"| {found.likeness:.3f} | {found.name} | {book} | {found.typical_line} |")


def appearances(folder):
    """Yield each recurring person's name, and their id in every book where they say enough."""
    columns = ["book", "id", "aliases", "lines"]
    rows = pq.read_table(folder.table("characters"), columns=columns).to_pylist()
    rows = sorted((r for r in rows if r["lines"] >= ENOUGH_LINES), key=lambda r: r["lines"])
    labels = tomllib.loads(Path(__file__).with_name("recurring.toml").read_text(encoding="utf-8"))
    for series in labels["series"]:
        cast = [row for row in rows if row["book"].endswith(tuple(series["books"]))]
        for names in series["people"]:
            ids = {row["book"]: row["id"] for row in cast if {*names} & {*row["aliases"]}}
            if len(ids) > 1:
                yield names[0], ids


def recurrence(library, folder):
    """Ask for each appearance's neighbours in other books, and rank the same person there."""
    ranks = {}
    for name, ids in appearances(folder):
        for book, id in ids.items():
            found = library.similar(folder.analysis(book), id, count=5, other_books=True)
            same = [rank for rank, n in enumerate(found, 1) if ids.get(n.book) == n.id]
            ranks.setdefault(name, []).append(min(same, default=None))
    rows = {name: ranks[name] for name in ("Holmes", "Watson", "Anne") if name in ranks}
    rows[f"all {len(ranks)} people"] = [rank for own in ranks.values() for rank in own]
    print("| character | appearances | first | in the top five |\n|---|--:|--:|--:|")
    for name, own in rows.items():
        print(f"| {name} | {len(own)} | {own.count(1)} | {len(own) - own.count(None)} |")


def enlarge(folder, larger, size):
    """Write tables of `size` voices or more: copies of the real ones, each moved a little."""
    books, people = (pq.read_table(folder.table(name)) for name in ("books", "characters"))
    people = people.filter(people["embedding"].is_valid())
    embeddings = pc.list_flatten(people["embedding"]).to_numpy().reshape(len(people), -1)
    random = np.random.default_rng(0)
    with (
        pq.ParquetWriter(larger.table("books"), books.schema) as book_writer,
        pq.ParquetWriter(larger.table("characters"), people.schema) as people_writer,
    ):
        for copy in range(-(-size // len(people))):
            noise = random.standard_normal(embeddings.shape, np.float32)
            moved = embeddings + 0.2 * noise / embeddings.shape[1] ** 0.5
            moved /= np.linalg.norm(moved, axis=1, keepdims=True)
            book_writer.write_table(as_another(books, copy))
            people_writer.write_table(refill(as_another(people, copy), "embedding", moved.ravel()))


def as_another(table, copy):
    """Give rows other books and other lines, so that they are not taken for reprints."""
    names = pc.binary_join_element_wise(table["book"], str(copy), "-")
    hashes = pc.list_flatten(table["sketch"]).to_numpy() ^ np.uint32(copy)
    return refill(table.set_column(0, "book", names), "sketch", hashes)


def refill(table, name, values):
    index = table.schema.get_field_index(name)
    lists = pa.ListArray.from_arrays(table[name].combine_chunks().offsets, values)
    return table.set_column(index, table.field(name), lists.cast(table.field(name).type))


def search_speed(folder, alice, size, keep):
    with tempfile.TemporaryDirectory() as scratch:
        larger = Folder(keep or Path(scratch))
        larger.workings.mkdir(parents=True, exist_ok=True)
        enlarge(folder, larger, size)
        start = time.perf_counter()
        library = kowairo.Library(larger.root)
        print(f"Loading {len(library):,} voices: {time.perf_counter() - start:.1f} s.")
        for options in ({}, {"minor": True}, {"other_authors": True}):
            seconds = []
            for _ in range(5):
                start = time.perf_counter()
                library.similar(alice, "Alice", **options)
                seconds.append(time.perf_counter() - start)
            print(f"Search {options}: median {median(seconds):.2f} s, worst {max(seconds):.2f} s.")
        write_map(larger.table("books"), larger.table("characters"), larger.map)
        print(f"Their map: {larger.map.stat().st_size / 1e6:.0f} MB.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library", type=Path)
    parser.add_argument("--alice", type=Path, required=True, help="Alice in Wonderland, as a book")
    parser.add_argument("--voices", type=int, default=500_000, help="the size to time; 0 skips it")
    parser.add_argument("--keep", type=Path, help="a new folder for the enlarged tables and map")
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} exists")
    folder, library = Folder(args.library), kowairo.Library(args.library)
    alice = replace(kowairo.analyze(args.alice), author="Lewis Carroll")
    notable = pc.sum(pq.read_table(folder.table("characters"), columns=["notable"])[0])
    print(f"{len(library):,} voices, of which {notable.as_py():,} are notable.\n")
    table_3(library, alice)
    print()
    recurrence(library, folder)
    print()
    if args.voices:
        search_speed(folder, alice, args.voices, args.keep)


if __name__ == "__main__":
    main()
