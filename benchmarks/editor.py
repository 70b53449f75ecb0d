"""An editor's judgement of revoicing: a packet for a blind reader, and the score of their answers.

python benchmarks/editor.py pack DATA_DIR PAIRS_DIR CACHE_DIR OUT_DIR [--seed N] [--fluent]
    [--flat DIR]
python benchmarks/editor.py score OUT_DIR

The reader gets packet.md alone, and writes answers.tsv: a line's number, a tab, and A, B or same.
A line that revoicing leaves alone is shown once, for context, and has no number.
--flat DIR adds flat drafts: DIR/STORY/en.txt, with a translation of some of it in Flat.txt.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

from kowairo import analyze, readers
from kowairo.align import align
from kowairo.evaluate.pairs import list_pairs, load_pair
from kowairo.revoice import revoice
from kowairo.training.politeness import flatten
from kowairo.voices.inference import give_voices
from measures.revoicing import Draft, without_guess

PASSAGE, PASSAGES, AROUND, CONTEXT = 30, 5, 160, 3
SHORT = range(55, 150)


def drafts(data, pairs, cache, rng, *, fluent, flat):
    """Yield a kind of draft, its analysis, the draft, its changes, and the lines to be judged."""

    def whole(kind, analysis, path):
        book = readers.read(path)
        draft = Draft(book, align(analysis, book))
        return kind, analysis, draft, revoice(analysis, *draft).changes, slice(None)

    for story in sorted((data / "drafts").iterdir()):
        analysis = give_voices(analyze(story / "en.txt"))
        for path in sorted(story.glob("reference.txt" if fluent else "[A-Z]*.txt")):
            yield whole("fluent" if fluent else "machine", analysis, path)
    if not fluent:
        for story in sorted(flat.iterdir()) if flat else ():
            analysis = give_voices(analyze(story / "en.txt"))
            yield whole("flat, model-written", analysis, story / "Flat.txt")
        yield from flattened(pairs, cache, rng)
        return
    oz = give_voices(analyze(data / "books" / "wizard_of_oz.md"))
    yield whole("fluent", oz, data / "drafts-model-written" / "oz-15.fluent.txt")
    held_out = [p for p in list_pairs(pairs) if p.fold >= 2 and p.present_day]
    for pair in rng.sample([p for p in held_out if p.is_ordinary_prose], PASSAGES):
        work = load_pair(pair, cache)
        analysis, human = without_guess(work.analysis), Draft(work.japanese, work.alignment)
        changes = revoice(analysis, *human, weights=None).changes
        yield "fluent", analysis, human, changes, slice(None)


def flattened(pairs, cache, rng):
    """Yield the same for a passage of each of some short works, which no other measure uses."""
    listed = list_pairs(pairs)
    used = {p.slug.partition("--")[0] for p in listed if p.is_ordinary_prose}
    short = [p for p in listed if p.fold >= 2 and p.present_day and p.speeches in SHORT]
    for turn, pair in enumerate(rng.sample([p for p in short if p.slug not in used], 2 * PASSAGES)):
        work = load_pair(pair, cache)
        count = len(work.alignment.lines)
        first = turn % 2 * (count // 3)
        flat = Draft(work.japanese, work.alignment).spoiled(flatten, first)
        if first:
            kind, analysis = "flat, after a human third", without_guess(work.analysis)
            changes = revoice(analysis, *flat, weights=None).changes
        else:
            kind, analysis = "flat, by the model", give_voices(work.analysis)
            changes = revoice(analysis, *flat).changes
        start = rng.randint(first, count - PASSAGE)
        yield kind, analysis, flat, changes, slice(start, start + PASSAGE)


def passage(analysis, rows, ours, first):
    """Yield the text of a passage. `ours` is A or B throughout, and `first` the first number."""
    shown, number = None, first
    for line, old, new in rows:
        if line.quotes:
            start, end = analysis.quotes[line.quotes[0]].start, analysis.quotes[line.quotes[-1]].end
            begin = max(shown or 0, start - (AROUND if shown else 4 * AROUND))
            stop = min(end + AROUND, analysis.text.find("\n\n", end) % (len(analysis.text) + 1))
            if begin < stop:
                yield "\nEnglish: …" + " ".join(analysis.text[begin:stop].split())
                shown = stop
        if old == new:
            yield f"Both: {old}"
        else:
            a, b = (new, old) if ours == "A" else (old, new)
            yield f"[{number}] A: {a}\n[{number}] B: {b}"
            number += 1


def pack(args):
    rng, totals, key, packet = random.Random(args.seed), Counter(), {}, []
    found = drafts(args.data, args.pairs, args.cache, rng, fluent=args.fluent, flat=args.flat)
    for kind, analysis, draft, changes, chosen in found:
        versions = draft.lines(), draft.revoiced(changes).lines()
        rows = list(zip(draft.alignment.lines, *versions, strict=True))[chosen]
        totals[kind] += len(rows)
        changed = [n for n, (_, old, new) in enumerate(rows) if old != new]
        near = sorted({at for n in changed for at in range(n - CONTEXT, n + CONTEXT + 1)})
        if changed:
            ours, kept = rng.choice("AB"), [rows[at] for at in near if 0 <= at < len(rows)]
            text = "\n".join(passage(analysis, kept, ours, len(key) + 1))
            packet.append(f"## Passage {len(packet) + 1}\n{text}\n")
            key |= dict.fromkeys(range(len(key) + 1, len(key) + len(changed) + 1), (kind, ours))
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "packet.md").write_text("\n".join(packet), encoding="utf-8")
    (args.out / "key.json").write_text(json.dumps({"lines": totals, "key": key}))


def score(args):
    stored = json.loads((args.out / "key.json").read_text())
    rows = (args.out / "answers.tsv").read_text(encoding="utf-8").splitlines()
    answers = dict(row.split("\t")[:2] for row in rows if row)
    counts = defaultdict(Counter)
    for number, (kind, ours) in stored["key"].items():
        answer = answers[number].strip()
        counts[kind]["same" if answer == "same" else "better" if answer == ours else "worse"] += 1
    print("| draft | lines | changed | better | the same | worse |\n|---|--:|--:|--:|--:|--:|")
    for kind, lines in stored["lines"].items():
        verdicts = (counts[kind][verdict] for verdict in ("better", "same", "worse"))
        print("|", " | ".join(map(str, (kind, lines, counts[kind].total(), *verdicts))), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command, names in (pack, ("data", "pairs", "cache", "out")), (score, ("out",)):
        each = commands.add_parser(command.__name__)
        each.set_defaults(run=command)
        for name in names:
            each.add_argument(name, type=Path)
    commands.choices["pack"].add_argument("--seed", type=int, default=0)
    commands.choices["pack"].add_argument("--fluent", action="store_true")
    commands.choices["pack"].add_argument("--flat", type=Path)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
