"""Compare a folder of corpora with the checksums in the lists beside this file.

python data/check.py DATA_DIR
"""

import argparse
import csv
import hashlib
import sys
from collections import Counter, defaultdict
from pathlib import Path

LISTS = Path(__file__).parent


def rows(name):
    with (LISTS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def checksums():
    """Return the SHA-256 of every listed file, by its path within DATA_DIR."""
    names = "aozora.tsv", "corpora.tsv", "midcentury.tsv", "modern.tsv", "novels.tsv"
    return {row["file"]: row["sha256"] for name in names for row in rows(name)} | {
        f"pairs/{row['slug']}/{language}.txt": row[f"{language}_sha256"]
        for row in rows("pairs.tsv")
        for language in ("en", "ja")
    }


def status(path, checksum):
    if not path.is_file():
        return "missing"
    return "same" if hashlib.sha256(path.read_bytes()).hexdigest() == checksum else "different"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    folder = parser.parse_args().data
    corpora = defaultdict(dict)
    for name, checksum in checksums().items():
        if (folder / (corpus := name.partition("/")[0])).is_dir():
            corpora[corpus][name] = status(folder / name, checksum)
    if not corpora:
        parser.error(f"{folder} holds none of the corpora; data/README.md gives the layout")
    lines = []
    for corpus, statuses in sorted(corpora.items()):
        counts = Counter(statuses.values())
        lines.append(f"{corpus}: " + ", ".join(f"{n} {word}" for word, n in counts.items()))
        lines += (f"  {word}: {name}" for name, word in statuses.items() if word != "same")
    sys.stdout.write("\n".join([*lines, ""]))
    return any(word != "same" for statuses in corpora.values() for word in statuses.values())


if __name__ == "__main__":
    sys.exit(main())
