"""What Kowairo adds to a strong language model, measured through request files.

    python benchmarks/language_model.py translate WORK_DIR BOOK... [--stretches 6] [--seed 0]
    python benchmarks/language_model.py score WORK_DIR
    python benchmarks/language_model.py consult WORK_DIR PDNC_DIR NOVEL... [--folds FOLDS_DIR]

Each is run again until nothing is waiting. None prints a book's text, so they suit sealed books.

`translate` picks stretches of about 3,000 words that are rich in speech, and has them translated
twice: by Kowairo, and in the same pieces with a bare instruction. It then writes a blind packet
for each stretch in WORK_DIR/packets. `score` reads the editor's verdicts from beside them.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from rapidfuzz import fuzz

from kowairo import readers
from kowairo.align import align, lexicon
from kowairo.analysis import Analysis, excerpt
from kowairo.book import Span
from kowairo.consultation import consult
from kowairo.errors import Waiting
from kowairo.evaluate import pdnc
from kowairo.evaluate.speakers import judge
from kowairo.files import storage
from kowairo.japanese.pronouns import pronouns
from kowairo.japanese.speech import Speech
from kowairo.pipeline import Decider, analyze
from kowairo.speakers.learned import SHIPPED
from kowairo.translation import by_model, replies
from kowairo.translation.engine import Request, ask_round
from kowairo.translation.prompts import Scene
from kowairo.translation.request_files import RequestFiles
from kowairo.translation.sources import ModelDraft, Workfiles, as_draft, story_items
from kowairo.translation.terms import find_names
from kowairo.voices.file import VoicesFile

WORDS = 3000
PLAIN = (
    "Translate this passage of a novel into Japanese. Reply with JSON only: "
    '{"paragraphs":[{"n":1,"text":"…"},…]}, one entry for each numbered paragraph.'
)
LIKENESS = 60
ARMS = ("kowairo", "plain")
ADDRESS = re.compile("さん|さま|様|ちゃん|くん|君|殿|どの|先生|船長|艦長|隊長|氏|夫人|嬢")


class Counting(RequestFiles):
    """Counts the characters of the requests that are answered, by the type of their reply."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "model")
        self.sizes: dict[str, int] = {}

    def chat(self, request: Request) -> str:
        reply = super().chat(request)
        self.sizes[f"{request.shape is Scene} {request.topic}"] = len(
            request.system + request.prompt
        )
        return reply


def stretches(analysis: Analysis, count: int, seed: int) -> list[Span]:
    """Pick, from each of `count` equal parts of a book, a stretch that is rich in speech."""
    paragraphs, starts = analysis.paragraphs, [quote.start for quote in analysis.quotes]
    words = [len(span.of(analysis.text).split()) for span in paragraphs]
    found = []
    for first, stop in pairwise(len(paragraphs) * n // count for n in range(count + 1)):
        options = []
        for start in range(first, stop, 5):
            end, size = start, 0
            while end < stop and size < WORDS:
                end, size = end + 1, size + words[end]
            if size >= WORDS or start == first:
                options.append(Span(paragraphs[start].start, paragraphs[end - 1].end))
        options.sort(key=lambda span: -sum(span.start <= at < span.end for at in starts))
        found.append(random.Random(seed + first).choice(options[: len(options) // 2 + 1]))
    return found


def translate_book(book: Path, folder: Path, count: int, seed: int) -> None:
    """Leave in `folder/result.json` both arms' paragraphs, and the figures that need no editor."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "analysis.json").exists():
        storage.save(analyze(book), folder / "analysis.json")
    analysis = storage.load(folder / "analysis.json")
    within, engine = stretches(analysis, count, seed), Counting(folder / "kowairo")
    names = ("glossary.tsv", "cast.toml", "cache.sqlite")
    source = ModelDraft(engine, Workfiles(*(folder / name for name in names)))
    items = list(story_items(analysis))
    pieces = source.translator(analysis, within).scenes()
    waiting, texts = [], {}
    try:
        texts["plain"] = plain_arm([item.text for item in items], pieces, folder / "plain")
    except Waiting as advice:
        waiting.append(advice)
    try:
        analysis = source.cast(analysis, VoicesFile(analysis=analysis), lambda stage, done: None)
        assert source.translator(analysis, within).scenes() == pieces
        lines = by_model(analysis, source, within).text.strip().split("\n\n")
        texts["kowairo"] = dict(zip((i for piece in pieces for i in piece), lines, strict=True))
    except Waiting as advice:
        waiting.append(advice)
    finally:
        # What is cached is not asked for again, so each run adds to the count.
        ledger = folder / "sizes.json"
        sizes = (json.loads(ledger.read_text()) if ledger.exists() else {}) | engine.sizes
        ledger.write_text(json.dumps(sizes))
    if waiting:
        raise Waiting("\n".join(map(str, waiting)))
    asked = sum(len(items[index].text) for index in texts["plain"])
    scenes = sum(size for key, size in sizes.items() if key.startswith("True"))
    # The cast is paid for once a book, so the stretches bear their share of it.
    share = asked / sum(len(item.text) for item in items)
    result = {
        "source": asked,
        "prompts": scenes + (sum(sizes.values()) - scenes) * share,
        "drift": {arm: drift(analysis, within, pieces, texts[arm]) for arm in ARMS},
        "stretches": [
            [
                {"english": items[i].text, "is_speech": has_speech(analysis, items[i].block.span)}
                | {arm: texts[arm][i] for arm in ARMS}
                for i in texts["plain"]
                if span.start <= items[i].block.span.start < span.end
            ]
            for span in within
        ],
    }
    (folder / "result.json").write_text(json.dumps(result, ensure_ascii=False), "utf-8")


def plain_arm(texts: Sequence[str], pieces: Sequence[range], folder: Path) -> dict[int, str]:
    prompts = ("\n".join(f"[{n}] {texts[i]}" for n, i in enumerate(p, 1)) for p in pieces)
    requests = [Request(prompt, 0, PLAIN, Scene) for prompt in prompts]
    found: dict[int, str] = {}
    for piece, reply in zip(
        pieces, ask_round(RequestFiles(folder, "model"), requests), strict=True
    ):
        numbered = ((each.n, each.text) for each in reply.paragraphs)
        lines = replies.by_number(numbered, [texts[index] for index in piece], "")
        found |= {index: line or "…" for index, line in zip(piece, lines, strict=True)}
    return found


def has_speech(analysis: Analysis, span: Span) -> bool:
    return any(span.start <= quote.start < span.end for quote in analysis.quotes)


def drift(
    analysis: Analysis, within: Sequence[Span], pieces: Sequence[range], texts: dict[int, str]
) -> Counter[str]:
    """Count the times that a habit's commonest form changes from one piece to a later one."""
    items = list(story_items(analysis))
    draft = as_draft(analysis, {index: items[index] for index in texts}, texts)
    piece_of = [number for number, piece in enumerate(pieces) for _ in piece]
    seen: defaultdict[tuple[str, ...], defaultdict[int, Counter[str]]]
    seen = defaultdict(lambda: defaultdict(Counter))
    story = excerpt(analysis, within)
    names = {word for name in find_names(analysis) for word in name.split()}
    for line in align(story, draft.book, draft.beads).lines:
        if line.speaker and line.quotes and not story.quotes[line.quotes[0]].doubtful:
            piece = piece_of[draft.book.text.count("\n\n", 0, line.spans[0].start)]
            english = " ".join(story.quotes[q].words(story.text) for q in line.quotes)
            for habit, form in habits(line.words(draft.book.text), english, line.addressee, names):
                seen[habit[0], line.speaker, *habit[1:]][piece][form] += 1
    for piece, index in zip(piece_of, texts, strict=True):
        for name, found in spelled(items[index].text, texts[index], names):
            seen["name spelling", name][piece][found[0]] += 1
        chapter = items[index].chapter
        if chapter is not None and (narrator := analysis.chapters[chapter].narrator):
            for word in pronouns(Speech(texts[index])):  # Speech blanks out what is quoted.
                if word.person == 1:
                    seen["first person", narrator, "narrating"][piece][word.stem] += 1
    changes: Counter[str] = Counter()
    for habit, by_piece in seen.items():
        forms = [by_piece[piece].most_common(1)[0][0] for piece in sorted(by_piece)]
        changes[habit[0]] += sum(a != b for a, b in pairwise(forms))
    return changes


def habits(
    speech: str, english: str, listener: str | None, names: set[str]
) -> Iterator[tuple[tuple[str, ...], str]]:
    for word in pronouns(Speech(speech)):
        if word.person == 1:
            yield ("first person",), word.stem + word.suffix
        elif word.person == 2 and listener:
            yield ("form of address", listener), word.stem + word.suffix
    for name, found in spelled(english, speech, names):
        suffix = ADDRESS.match(speech, found.end())
        # "Mr. Vale" and "Vale" are the author's own two forms.
        title = re.search(rf"(?:[A-Z]\S+ )?{name}", english)
        yield ("form of address", title[0] if title else name), suffix[0] if suffix else ""


def spelled(english: str, japanese: str, names: set[str]) -> Iterator[tuple[str, re.Match[str]]]:
    """Pair each katakana word with the English name that sounds most like it, if any does."""
    present = sorted(names.intersection(re.findall(r"\w+", english)))
    for found in lexicon.KATAKANA.finditer(japanese) if present else ():
        likeness = {n: fuzz.ratio(lexicon.spelling(n), lexicon.spelling(found[0])) for n in present}
        name = max(present, key=likeness.__getitem__)
        if lexicon.key(name) == lexicon.key(found[0]) and likeness[name] >= LIKENESS:
            yield name, found


def write_packets(work: Path, results: Sequence[dict]) -> None:
    """Each stretch has one order throughout, so that an editor can follow a voice along it."""
    (work / "packets").mkdir(exist_ok=True)
    rows = [stretch for result in results for stretch in result["stretches"]]
    orders = [ARMS, ARMS[::-1]] * len(rows)
    orders = random.Random(len(str(rows))).sample(orders[: len(rows) + 1], len(rows))
    for number, (stretch, (a, b)) in enumerate(zip(rows, orders, strict=True), 1):
        blocks = (
            f"{f'[{n}] JUDGE' if row['is_speech'] else '(narration)'}\n"
            f"EN: {row['english']}\nA: {row[a]}\nB: {row[b]}\n"
            for n, row in enumerate(stretch, 1)
        )
        (work / "packets" / f"{number}.txt").write_text("\n".join(blocks), "utf-8")
    (work / "key.json").write_text(json.dumps([order[0] for order in orders]))


def run_translate(args: argparse.Namespace) -> None:
    folders, is_done = [args.work / f"book{n}" for n in range(len(args.books))], True
    for number, (book, folder) in enumerate(zip(args.books, folders, strict=True)):
        try:
            count = len(range(number, args.stretches, len(args.books)))
            translate_book(book, folder, count, args.seed)
        except Waiting as advice:
            print(advice)
            is_done = False
    if is_done:
        results = [json.loads((folder / "result.json").read_text("utf-8")) for folder in folders]
        write_packets(args.work, results)
        ratio = sum(r["prompts"] for r in results) / sum(r["source"] for r in results)
        print(f"Prompt size over source size: {ratio:.2f}")
        for arm in ARMS:
            changes = sum((Counter(r["drift"][arm]) for r in results), Counter[str]())
            print(f"Changes between pieces, {arm}: {changes.total()} {dict(changes)}")
        print(f"DONE: the packets are in {args.work / 'packets'}")


def run_score(args: argparse.Namespace) -> None:
    total: Counter[str] = Counter()
    for number, first in enumerate(json.loads((args.work / "key.json").read_text()), 1):
        verdicts = json.loads(
            (args.work / "packets" / f"{number}.verdicts.json").read_text("utf-8")
        )
        ours, theirs = "AB" if first == "kowairo" else "BA"
        counts = Counter(
            {ours: "better", theirs: "worse", "=": "same"}[v] for v in verdicts.values()
        )
        print(f"Stretch {number}: {dict(sorted(counts.items()))}")
        total += counts
    print(
        f"All: {dict(sorted(total.items()))}; {total['better'] / max(total['worse'], 1):.1f} to 1"
    )


def run_consult(args: argparse.Namespace) -> None:
    totals: Counter[str] = Counter()
    for name in args.novels:
        novel, folder = pdnc.load(args.pdnc / name), args.work / name
        weights = args.folds / str(pdnc.folds(args.pdnc)[name]) if args.folds else SHIPPED
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "analysis.json").exists():
            fresh = analyze(readers.from_text(novel.text), weights=weights)
            storage.save(fresh, folder / "analysis.json")
        before = storage.load(folder / "analysis.json")
        try:
            decider = partial(Decider, weights=weights)
            result = consult(before, requests=folder, model="model", decider=decider)
        except Waiting as advice:
            print(advice)
            totals["waiting"] += 1
            continue
        old, new = (judge(novel, each).verdicts for each in (before, result.analysis))
        counts = Counter(spans=len(old), sent=result.sent, text=len(novel.text))
        counts.update(before=sum(not v.right for v in old), after=sum(not v.right for v in new))
        print(name, summary(counts))
        totals += counts
    if not totals["waiting"]:
        print("DONE:", summary(totals), "" if args.folds else "(the weights saw these novels)")


def summary(counts: Counter[str]) -> str:
    before, after = (1 - counts[when] / counts["spans"] for when in ("before", "after"))
    return (
        f"right {before:.1%} → {after:.1%}; errors {counts['before']} → {counts['after']} "
        f"({1 - counts['after'] / counts['before']:.0%} removed); "
        f"sent {counts['sent'] / counts['text']:.1%} of the text"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    translate, score, speakers = map(commands.add_parser, ("translate", "score", "consult"))
    for command, run in ((translate, run_translate), (score, run_score), (speakers, run_consult)):
        command.add_argument("work", type=Path)
        command.set_defaults(run=run)
    translate.add_argument("books", type=Path, nargs="+")
    translate.add_argument("--stretches", type=int, default=6)
    translate.add_argument("--seed", type=int, default=0)
    speakers.add_argument("pdnc", type=Path)
    speakers.add_argument("novels", nargs="+")
    speakers.add_argument("--folds", type=Path)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
