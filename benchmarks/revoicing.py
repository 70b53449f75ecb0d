"""The tables of docs/evaluation/revoicing.md.

python benchmarks/revoicing.py DATA_DIR PAIRS_DIR CACHE_DIR [--folds 2 3] [--only MEASURE ...]

CACHE_DIR keeps the analysed and aligned pairs. The shipped voice model has seen every pair, so each
measure on pairs is made without its guess. --voices DIR adds a row with the guess: DIR holds voice
weights, or else 0/ to 3/, each trained without that fold.
"""

import argparse
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median

from sacrebleu.metrics import CHRF

from kowairo import analyze, readers
from kowairo.align import align
from kowairo.evaluate.pairs import list_pairs, load_pair
from kowairo.revoice import revoice
from kowairo.revoice.habits import is_sure
from kowairo.revoice.reading import read_lines
from kowairo.revoice.report import commonest_share
from kowairo.revoice.targets import Planner
from kowairo.training.politeness import flatten
from kowairo.voices.inference import give_voices
from measures import cocoa
from measures.revoicing import Draft, agreement, masked_words, plant, scramble, without_guess

words_of = cache(masked_words)


def table(*rows):
    for number, row in enumerate(rows):
        print("|", " | ".join(f"{x:.1f}" if isinstance(x, float) else str(x) for x in row), "|")
        print(end="|---|" + "--:|" * (len(row) - 1) + "\n" if number == 0 else "")
    print(flush=True)


def percent(part, whole):
    return 100 * part / max(1, whole)


def chrf(lines, references):
    return CHRF().corpus_score(lines, [references]).score


def politeness(data):
    rows = [("CoCoA-MT", "matched accuracy", "judged", "references judged")]
    for split in ("test", "train"):
        for register in ("formal", "informal"):
            score = cocoa.score(cocoa.read_lines(data / "cocoa-mt", split), register)
            rows.append((f"{split}, to {register}", *score))
    table(*rows)


def machine_drafts(data):
    def paragraphs(text):
        return [line for line in text.split("\n") if line.strip()]

    texts, counts = defaultdict(list), Counter()
    for story in sorted((data / "drafts").iterdir()):
        analysis = give_voices(analyze(story / "en.txt"))
        reference = paragraphs((story / "reference.txt").read_text())
        for path in sorted(story.glob("[A-Z]*.txt")):
            book = readers.read(path)
            draft = Draft(book, align(analysis, book))
            result = revoice(analysis, *draft)
            after = draft.revoiced(result.changes)
            old, new = paragraphs(book.text), paragraphs(after.book.text)
            for name, rows in (("draft", old), ("revoiced", new), ("reference", reference)):
                texts[name] += rows
            flagged = {flag.span for flag in result.flags}
            counts["lines of speech"] += len(draft.alignment.lines)
            counts["changed"] += sum(map(str.__ne__, draft.lines(), after.lines()))
            counts["left and flagged"] += sum(x.spans[0] in flagged for x in draft.alignment.lines)
            counts["drafts whose chrF falls"] += chrf(new, reference) < chrf(old, reference)
    scores = [(f"chrF, {n}", f"{chrf(texts[n], texts['reference']):.2f}") for n in list(texts)[:2]]
    table(("machine drafts", ""), *scores, *counts.items())


def published(works):
    """Count the paragraphs of speech that change in translations that are taken to be right."""
    counts, shares = Counter(), []
    for work, run in works:
        result, ends = (
            run(Draft(work.japanese, work.alignment)),
            [p.end for p in work.japanese.paragraphs],
        )
        spans = [span for line in work.alignment.lines if line.marked for span in line.spans]
        spoken = {bisect_left(ends, span.end) for span in spans}
        changed = {bisect_left(ends, change.span.end) for change in result.changes}
        flagged = {bisect_left(ends, flag.span.end) for flag in result.flags}
        counts.update(
            spoken=len(spoken), changed=len(changed & spoken), other=len(changed - spoken)
        )
        lines = read_lines(work.analysis, work.japanese, work.alignment)
        settled = Planner(work.analysis, lines, (), {}, rewrite=False).lines
        doubted = [n for n, line in enumerate(lines) if not (line.obstacle or is_sure(line))]
        counts.update(doubted=len(doubted), settled=sum(is_sure(settled[n]) for n in doubted))
        counts.update(findings=len(result.findings), flagged=len(flagged))
        shares.append(percent(len(changed & spoken), len(spoken)))
    table(
        (f"{len(shares)} published translations", ""),
        ("paragraphs of speech", counts["spoken"]),
        ("changed, %", f"{percent(counts['changed'], counts['spoken']):.2f}"),
        ("in the median work, %", f"{median(shares):.2f}"),
        ("in the worst work, %", f"{max(shares):.2f}"),
        ("works over 2%", sum(share > 2 for share in shares)),
        ("other paragraphs changed", counts["other"]),
        ("findings for each 100 paragraphs", percent(counts["findings"], counts["spoken"])),
        (
            "doubtful speakers that the Japanese settles, %",
            percent(counts["settled"], counts["doubted"]),
        ),
        ("flagged, %", percent(counts["flagged"], counts["spoken"])),
    )


def settling(works):
    """Put every fifth sure line in doubt between its speaker and its listener, either way round."""
    counts = Counter()
    for work, _ in works:
        lines = read_lines(work.analysis, work.japanese, work.alignment)
        sure = [n for n, x in enumerate(lines) if is_sure(x) and x.certainty >= 0.9 and x.listener]
        truth = {n: lines[n].speaker for n in sure[::5] if not lines[n].is_narration}
        for turn, n in enumerate(truth):
            first, second = (lines[n].speaker, lines[n].listener)[:: -1 if turn % 2 else 1]
            lines[n] = replace(lines[n].said_by(first, second, 0.5), rivals={second: 0.45})
        settled = Planner(work.analysis, lines, (), {}, rewrite=False).lines
        answers = [settled[n].speaker == who for n, who in truth.items() if is_sure(settled[n])]
        counts.update(doubted=len(truth), settled=len(answers), right=sum(answers))
    table(
        ("lines put in doubt", counts["doubted"]),
        ("settled, %", percent(counts["settled"], counts["doubted"])),
        ("rightly, %", percent(counts["right"], counts["settled"])),
    )


def planted(works):
    """A slip is located if a finding covers it, and restored if its line is as it was published."""
    counts = defaultdict(Counter)
    for work, run in works:
        human = Draft(work.japanese, work.alignment)
        slips = sorted(plant(read_lines(work.analysis, *human), work.pair.slug), key=lambda s: s[1])
        draft = human.edited(edit for _, edit in slips)
        result, shift = run(draft), 0
        restored, original = draft.revoiced(result.changes).lines(), human.lines()
        places = {f.span.start for f in result.findings if f.kind != "politeness"}
        for use, (start, end, new) in slips:
            at = next(
                index
                for index, line in enumerate(work.alignment.lines)
                if any(span.start <= start < span.end for span in line.spans)
            )
            for name in use.trait, "all":
                counts[name].update(
                    planted=1,
                    located=start + shift in places,
                    restored=restored[at] == original[at],
                )
            shift += len(new) - (end - start)
    table(
        ("planted slips", "count", "located, %", "restored exactly, %"),
        *(
            (name, c["planted"], *(percent(c[k], c["planted"]) for k in ("located", "restored")))
            for name, c in sorted(counts.items())
        ),
    )


def closeness(title, works, human_share):
    """Flatten the speech after a share of each work, and score the surely aligned lines there."""
    versions, each = defaultdict(list), []
    for work, run in works:
        human, first = (
            Draft(work.japanese, work.alignment),
            int(human_share * len(work.alignment.lines)),
        )
        flat, sure = human.spoiled(flatten, first), set(work.sure_lines())
        kept = [n for n, line in enumerate(work.alignment.lines) if n >= first and line in sure]
        own = {}
        for name, draft in (
            ("human", human),
            ("flat", flat),
            ("ours", flat.revoiced(run(flat).changes)),
        ):
            lines = draft.lines()
            own[name] = [lines[n] for n in kept]
            versions[name] += own[name]
        before, after = (chrf(own[name], own["human"]) for name in ("flat", "ours"))
        each.append(100 * (after - before) / (100 - before))
    words, scores = [words_of(line) for line in versions["human"]], {}
    for name in "flat", "ours":
        shared, total = agreement([words_of(line) for line in versions[name]], words)
        scores[name] = chrf(versions[name], versions["human"]), 100 * shared / total
    closed = (
        100 * (a - b) / (100 - b) for a, b in zip(scores["ours"], scores["flat"], strict=True)
    )
    table(
        (f"{title}: {len(words):,} lines", "chrF", "masked words, F1"),
        ("flat", *scores["flat"]),
        ("revoiced", *scores["ours"]),
        ("distance closed, %", *closed),
        ("in the median work, %", median(each), ""),
    )


def scrambled(works):
    uses = defaultdict(list)
    for work, run in works:
        draft = Draft(work.japanese, work.alignment).spoiled(scramble)
        for name, version in ("before", draft), ("after", draft.revoiced(run(draft).changes)):
            uses[name] += [
                ((work.pair.slug, line.speaker, line.listener), use.pronoun.word)
                for line in read_lines(work.analysis, *version)
                for use in line.uses
                if use.trait == "first_person" and line.speaker and not line.is_narration
            ]
    rows = ((name, len(found), 100 * commonest_share(found)) for name, found in uses.items())
    table(("scrambled first persons", "count", "steady, %"), *rows)


ON_DATA = {"politeness": politeness, "machine": machine_drafts}
ON_PAIRS = {
    "published": published,
    "settling": settling,
    "planted": planted,
    "third": lambda works: closeness("first third human", works, 1 / 3),
    "flat": lambda works: closeness("wholly flat", works, 0),
    "scrambled": scrambled,
}


def runner(work, voices):
    """Return a function that revoices a draft of a work, with the guess of some weights or none."""
    weights = voices and (voices / str(work.pair.fold) if (voices / "0").is_dir() else voices)
    analysis = give_voices(work.analysis, weights) if weights else without_guess(work.analysis)
    return lambda draft: revoice(analysis, *draft, weights=weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "pairs", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=[2, 3])
    parser.add_argument("--voices", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth work")
    parser.add_argument("--only", nargs="+", choices=[*ON_DATA, *ON_PAIRS])
    args = parser.parse_args()
    wanted = args.only or [*ON_DATA, *ON_PAIRS]
    for name in filter(ON_DATA.__contains__, wanted):
        ON_DATA[name](args.data)
    if ON_PAIRS.keys() & set(wanted):
        pairs = [p for p in list_pairs(args.pairs) if p.fold in args.folds and p.is_ordinary_prose]
        loaded = [load_pair(pair, args.cache) for pair in pairs[:: args.every]]
        works = [(work, runner(work, args.voices)) for work in loaded]
        for name in filter(ON_PAIRS.__contains__, wanted):
            ON_PAIRS[name](works)


if __name__ == "__main__":
    main()
