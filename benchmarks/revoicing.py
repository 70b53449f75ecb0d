"""The tables of docs/revoicing.md.

python benchmarks/revoicing.py DATA_DIR PAIRS_DIR FOLDS_DIR CACHE_DIR [--sample FILE]

FOLDS_DIR holds voice weights in 0/ to 3/, each trained without that fold's works. CACHE_DIR keeps
the analysed and aligned pairs. --folds N scores some folds only. --sample writes 200 changed
lines, to be read and labelled.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from sacrebleu.metrics import CHRF

from kowairo import analyze, readers
from kowairo.align import align
from kowairo.evaluate.pairs import FOLDS, list_pairs, load_pair
from kowairo.japanese.lexicon import FIRST_PERSONS
from kowairo.revoice import commonest_share, revoice
from kowairo.revoice.choices import styles_shown
from kowairo.revoice.passages import ParsedSpeech
from kowairo.revoice.persons import ENGLISH
from kowairo.voices.inference import give_voices
from measures import cocoa
from measures.revoicing import Draft, agreement, flatten, masked_words, scramble

SAMPLE = 200
words_of = cache(masked_words)


def table(*rows):
    for number, row in enumerate(rows):
        print("|", " | ".join(f"{x:.1f}" if isinstance(x, float) else str(x) for x in row), "|")
        print(end="|---|" + "--:|" * (len(row) - 1) + "\n" if number == 0 else "")
    print(flush=True)


def chrf(lines, references):
    return CHRF().corpus_score(lines, [references]).score


def politeness(folder):
    rows = [("CoCoA-MT", "matched accuracy", "judged", "references judged", "ratio, %")]
    for split in ("test", "train"):
        for register in ("formal", "informal"):
            score = cocoa.score(cocoa.read_lines(folder, split), register)
            rows.append((f"{split}, to {register}", *score, 100 * score[1] / score[2]))
    table(*rows)


def machine_drafts(folder):
    """Return each changed line, before and after."""
    texts, changed, counts = defaultdict(list), [], Counter()
    for story in sorted(folder.iterdir()):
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
            changed += differences(draft.lines(), after.lines())
            spoken = [span for line in draft.alignment.lines if line.marked for span in line.spans]
            flagged = {flag.span for flag in result.flags}
            counts["lines of speech"] += len(draft.alignment.lines)
            counts["left and flagged"] += sum(x.spans[0] in flagged for x in draft.alignment.lines)
            counts["drafts whose chrF falls"] += chrf(new, reference) < chrf(old, reference)
            for change in result.changes:
                if not any(a <= change.span.start and change.span.end <= b for a, b in spoken):
                    is_pronoun = change.kind == "first person"
                    counts["narrator's pronouns changed"] += is_pronoun
                    counts["other changes to narration"] += not is_pronoun
    scores = [(f"chrF, {n}", f"{chrf(texts[n], texts['reference']):.2f}") for n in list(texts)[:2]]
    table(("machine drafts", ""), *scores, ("lines changed", len(changed)), *counts.items())
    return changed


def paragraphs(text):
    return [line for line in text.split("\n") if line.strip()]


def differences(before, after):
    return [(old, new) for old, new in zip(before, after, strict=True) if old != new]


def sure(work):
    """Return the indexes of the lines that are surely aligned, with a speaker in doubt or not."""
    kept = set(work.sure_lines())
    return [index for index, line in enumerate(work.alignment.lines) if line in kept]


def habits(works):
    """Return what translators give each gender in each fold, and print their rates of pronouns."""
    counts, kept, english = defaultdict(Counter), Counter(), Counter()
    for work in works:
        genders = {character.id: character.gender for character in work.analysis.characters}
        for line in work.sure_lines():
            reading = ParsedSpeech(line.words(work.japanese.text))
            key = work.pair.fold, genders[line.speaker]
            counts[*key, "polite"].update(styles_shown(reading))
            for pronoun in reading.pronouns:
                counts[*key, pronoun.person][pronoun.word] += 1
                kept[pronoun.person] += not pronoun.plural
            said = " ".join(work.analysis.quotes[n].words(work.analysis.text) for n in line.quotes)
            english.update({who: len(pattern.findall(said)) for who, pattern in ENGLISH.items()})
    rates = [(who, english[who], 100 * kept[who] / english[who]) for who in ENGLISH]
    table(("person", "English pronouns", "Japanese for each 100"), *rates)
    return counts


def by_gender(analysis, counts, fold):
    """Give everyone their gender's commonest pronouns and style in the other folds.

    Their particles and honorifics are still the model's, which only helps this baseline.
    """

    def usual(gender, what):
        others = (counts[other, gender, what] for other in range(FOLDS) if other != fold)
        return sum(others, Counter()).most_common(1)[0][0]

    def voiced(character):
        sheet = replace(
            character.voice.ja,
            first_person=usual(character.gender, 1),
            second_person=usual(character.gender, 2),
            politeness=float(usual(character.gender, "polite")),
            toward={},
        )
        return replace(character, voice=replace(character.voice, ja=sheet))

    cast = (
        voiced(character) if character.voice else character for character in analysis.characters
    )
    return replace(analysis, characters=tuple(cast))


def flattened(work, analysis, counts, weights):
    """Return each sure line as the translator, the flat draft and the two revoicings have it."""
    human = Draft(work.japanese, work.alignment)
    flat = human.spoiled(flatten)
    versions = {"translator": human, "flat": flat}
    for name, voiced in (
        ("gender", by_gender(analysis, counts, work.pair.fold)),
        ("ours", analysis),
    ):
        versions[name] = flat.revoiced(revoice(voiced, *flat, weights=weights).changes)
    lines = {name: version.lines() for name, version in versions.items()}
    return [
        {name: lines[name][index] for name in lines} | {"doubtful": is_doubtful(work, index)}
        for index in sure(work)
    ]


def is_doubtful(work, index):
    return all(work.analysis.quotes[n].doubtful for n in work.alignment.lines[index].quotes)


def closeness(title, rows):
    human = [row["translator"] for row in rows]
    words = [words_of(line) for line in human]
    scores = {}
    for name in ("flat", "gender", "ours"):
        lines = [row[name] for row in rows]
        shared, total = agreement([words_of(line) for line in lines], words)
        scores[name] = chrf(lines, human), 100 * shared / total
    closed = {
        name: [100 * (a - b) / (100 - b) for a, b in zip(score, scores["flat"], strict=True)]
        for name, score in scores.items()
    }
    table(
        (f"{title}: {len(rows)}", "chrF", "masked words, F1", "closed, chrF", "closed, words"),
        *((name, *scores[name], *closed[name]) for name in scores),
    )


def particles(rows):
    figures = [("", "sentences with a particle, %", "polite sentences, %")]
    for name in ("translator", "flat", "ours"):
        readings = [ParsedSpeech(row[name]) for row in rows]
        finals = [c for reading in readings for c in reading.clauses if c.place == "final"]
        marked = [bool(c.ending) or c.text == "の" for c in finals if c.mood != "ask"]
        styles = [style for reading in readings for style in styles_shown(reading)]
        figures.append((name, 100 * sum(marked) / len(marked), 100 * sum(styles) / len(styles)))
    table(*figures)


def scrambled(work, analysis, weights):
    """Yield each first person of the sure lines: who says it to whom, and its three versions.

    One that revoicing fails to recognise stays as it was drawn. One that it drops is not counted.
    """
    draft = Draft(work.japanese, work.alignment).spoiled(scramble)
    result = revoice(analysis, *draft, weights=weights)
    chosen = {c.span.start: c.new for c in result.changes if c.kind == "first person"}
    flagged = {flag.span for flag in result.flags}
    for index in sure(work):
        line = work.alignment.lines[index]
        group = work.pair.slug, line.speaker, line.addressee
        for span, spoiled in zip(line.spans, draft.alignment.lines[index].spans, strict=True):
            reading, shift = ParsedSpeech(span.of(work.japanese.text)), spoiled.start
            for start, end, drawn in scramble(reading):
                if ours := chosen.get(start + shift, drawn):
                    words = map(sheet_word, (reading.text[start:end], drawn, ours))
                    yield group, *words, spoiled not in flagged
                shift += len(drawn) - (end - start)


def sheet_word(pronoun):
    """Return 僕 for ぼくたち."""
    return FIRST_PERSONS[max(filter(pronoun.startswith, FIRST_PERSONS), key=len)]


def steadiness(uses):
    rows = [("first persons", "count", "steady before", "steady after", "agree", "私 agrees")]
    for name, kept in (("in lines not flagged", [u for u in uses if u[4]]), ("in all lines", uses)):
        steady = (100 * commonest_share((use[0], use[n]) for use in kept) for n in (2, 3))
        agree = 100 * sum(use[1] == use[3] for use in kept) / len(kept)
        always = 100 * sum(use[1] == "私" for use in kept) / len(kept)
        rows.append((name, len(kept), *steady, agree, always))
    table(*rows)


def speed(work, weights):
    analysis = give_voices(work.analysis, weights)
    draft = Draft(work.japanese, work.alignment).spoiled(flatten)
    start = time.process_time()
    revoice(analysis, *draft, weights=weights)
    seconds = time.process_time() - start
    table(("novel", "lines", "CPU seconds"), (work.pair.slug, len(work.alignment.lines), seconds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "pairs", "weights", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=range(FOLDS))
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    politeness(args.data / "cocoa-mt")
    from_drafts = machine_drafts(args.data / "drafts")
    works = [load_pair(pair, args.cache) for pair in list_pairs(args.pairs) if not pair.old_kana]
    counts = habits(works)
    works = [work for work in works if work.pair.fold in args.folds]
    rows, uses = [], []
    for work in works:
        weights = args.weights / str(work.pair.fold)
        analysis = give_voices(work.analysis, weights)
        rows += flattened(work, analysis, counts, weights)
        uses += scrambled(work, analysis, weights)
    closeness("all lines", rows)
    rows = [row for row in rows if not row["doubtful"]]
    closeness("lines whose speaker is sure", rows)
    particles(rows)
    steadiness(uses)
    longest = max(works, key=lambda work: len(work.alignment.lines))
    speed(longest, args.weights / str(longest.pair.fold))
    if args.sample:
        rng = random.Random(args.seed)
        lines = rng.sample(from_drafts, min(len(from_drafts), SAMPLE // 2))
        from_pairs = differences(*([row[name] for row in rows] for name in ("flat", "ours")))
        lines += rng.sample(from_pairs, SAMPLE - len(lines))
        args.sample.write_text("".join(f"{old}\t{new}\n" for old, new in lines))


if __name__ == "__main__":
    main()
