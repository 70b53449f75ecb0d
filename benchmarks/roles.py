"""Voice sheets against a key's roles and first persons, and before a blind reader. Totals only.

python benchmarks/roles.py key KEY_FILE DATA_DIR CACHE_DIR [--rival RIVAL_DIR]
python benchmarks/roles.py pack KEY_FILE DATA_DIR CACHE_DIR OUT_DIR [--rival RIVAL_DIR]
python benchmarks/roles.py score OUT_DIR

Whole works are analysed, unless CACHE_DIR has them, and speakers are matched with the key by name.
RIVAL_DIR has, under the same file names, what another release's `kowairo voices --json` prints for
those analyses. The reader gets BRIEF.md and each packet, and writes its answers beside it.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import msgspec

from kowairo.analysis.voices import VoiceSheet
from kowairo.evaluate import bootstrap
from kowairo.evaluate.roles import FEWEST_LINES, keyed_works
from kowairo.japanese.lexicon import usual_spelling
from kowairo.voices.inference import give_voices

GROUPS = {
    f"{FEWEST_LINES} lines or more": lambda lines, spoken: True,
    "10 lines or more": lambda lines, spoken: lines >= 10,
    "main: 10 lines, and a twentieth of all": lambda lines, spoken: lines >= max(10, spoken / 20),
}
BY_GENDER = {"male": "gentleman", "female": "lady", "unknown": "neutral"}
LEADS, LISTENERS, SAMPLES, PACKETS = 4, 3, 8, 2
BRIEF = """\
You edit Japanese translations of English fiction. Each entry of the packet is one main character of
a novel: who they are, some of their lines, and one or two voice sheets (口調表) in random order.
Read no other file.

Judge each sheet on its own. Accept it if it is a usable start for a translator: a reader of the
Japanese would find nothing in it wrong for this person. It need not be your first choice. Reject it
if the first person, the second person, the politeness, the endings, the role (役割語), if any,
or the way of addressing the listeners would jar. Roles are meant lightly, as in present-day
translations. Names are left in English on purpose. The speakers of the lines were found by a
program, so a few lines may be someone else's.

Write one row for each sheet, separated by tabs: its label (such as 12A), `yes` or `no`, and for a
`no` the field at fault and a few words on why.
"""


def printed_sheets(path):
    printed = json.loads(path.read_text("utf-8"))
    return {each["id"]: msgspec.convert(each["ja"], VoiceSheet) for each in printed}


def works(args):
    for name, analysis, keyed in keyed_works(args.keys, args.data, args.cache, opening=None):
        rivals = printed_sheets(args.rival / f"{Path(name).stem}.json") if args.rival else {}
        yield give_voices(analysis), keyed, rivals


def leads(analysis):
    lines = Counter(quote.speaker for quote in analysis.quotes if quote.speaker)
    cast = {character.id: character for character in analysis.characters}
    return [cast[id] for id, count in lines.most_common(LEADS) if count >= 10]


def against_key(args):
    scores, distinct = defaultdict(list), defaultdict(list)
    for analysis, keyed, rivals in works(args):
        lines = Counter(quote.speaker for quote in analysis.quotes)
        for group, has in GROUPS.items():
            cast = [c for c in analysis.characters if c.id in keyed]
            cast = [c for c in cast if has(lines[c.id], lines.total())]
            rows = [verdicts(c, keyed[c.id], rivals.get(c.id)) for c in cast]
            for column, rights in enumerate(zip(*rows, strict=True)):
                scores[group, column].append((100 * sum(rights), len(rights)))
        for name, sheets in (
            ("ours", [c.voice.ja for c in leads(analysis)]),
            ("the rival's", [rivals[c.id] for c in leads(analysis) if rivals]),
        ):
            voices = Counter(
                (sheet.role, sheet.first_person, sheet.second_person) for sheet in sheets
            )
            distinct[name] += [(100 * len(voices), len(sheets))] * bool(sheets)
    print("| speakers | count | role | by gender alone | first person | the rival's |")
    print("|---|--:|--:|--:|--:|--:|")
    for group in GROUPS:
        count = sum(n for _, n in scores[group, 0])
        cells = (bootstrap(scores[group, column]).shown() for column in range(4) if count)
        print(f"| {group} | {count} | {' | '.join(cells)} |")
    for name, counts in (row for row in distinct.items() if row[1]):
        print(f"Different voices for each 100 leads, {name}: {bootstrap(counts).shown()}")


def verdicts(character, answer, rival):
    sheet, firsts = character.voice.ja, list(map(usual_spelling, answer.first_persons))
    return (
        sheet.role in answer.roles,
        BY_GENDER[character.gender] in answer.roles,
        usual_spelling(sheet.first_person) in firsts,
        rival is not None and usual_spelling(rival.first_person) in firsts,
    )


def described(sheet, names):
    def style(way):
        return "です・ます" if way.politeness >= 0.5 else "plain"

    role = f"role {sheet.role}; " if sheet.roles else ""
    yield f"{role}I {sheet.first_person}; you {sheet.second_person}"
    yield f"です・ます in {sheet.politeness:.0%} of sentences; endings {' '.join(sheet.endings)}"
    for other, name in names.items():
        if way := sheet.toward.get(other):
            calls = way.calls or (f"name + {way.suffix}" if way.suffix else "bare name")
            yield f"to {name}: {style(way)}; you {way.second_person}; calls them {calls}"


def entry(analysis, character, keyed, rng):
    def known(id):
        person = next(c for c in analysis.characters if c.id == id)
        return person.name + (f" ({keyed[id].station})" if id in keyed else "")

    own = [quote for quote in analysis.quotes if quote.speaker == character.id]
    listeners = Counter(quote.addressee for quote in own if quote.addressee)
    names = {id: known(id) for id, count in listeners.most_common(LISTENERS) if count >= 5}
    answer = keyed.get(character.id)
    rows = [f"{known(character.id)}{f', {answer.gender}, {answer.age}' if answer else ''}"]
    quotes = [q for q in own if not q.doubtful and 30 <= len(q.words(analysis.text)) <= 200]
    for quote in rng.sample(quotes, min(SAMPLES, len(quotes))):
        whom = names.get(quote.addressee, "").partition(" (")[0]
        rows.append(f"  {f'to {whom}: ' * bool(whom)}{quote.words(analysis.text)}")
    return rows, names


def pack(args):
    rng, entries, key = random.Random(0), [], {}
    for number, (analysis, keyed, rivals) in enumerate(works(args)):
        for character in leads(analysis):
            rows, names = entry(analysis, character, keyed, rng)
            sheets = [
                ("ours", character.voice.ja),
                *[("rival", rivals.get(character.id))] * bool(rivals),
            ]
            rng.shuffle(sheets)
            rows[0] = f"# {len(entries) + 1}, in book {number + 1}: {rows[0]}"
            for letter, (whose, sheet) in zip("AB", sheets, strict=False):
                label = f"{len(entries) + 1}{letter}"
                key[label] = whose, number
                rows += [f"Sheet {label}", *(f"  {row}" for row in described(sheet, names))]
            entries.append("\n".join(rows))
    args.out.mkdir(parents=True, exist_ok=True)
    size = -(-len(entries) // PACKETS)
    for part in range(PACKETS):
        text = "\n\n".join(entries[part * size : (part + 1) * size]) + "\n"
        (args.out / f"packet-{part + 1}.txt").write_text(text, encoding="utf-8")
    (args.out / "BRIEF.md").write_text(BRIEF, encoding="utf-8")
    (args.out / "key.json").write_text(json.dumps(key))


def score(args):
    key = json.loads((args.out / "key.json").read_text())
    texts = (path.read_text("utf-8") for path in args.out.glob("answers*.tsv"))
    answers = dict(row.split("\t")[:2] for text in texts for row in text.splitlines() if row)
    if key.keys() - answers.keys():
        raise SystemExit("The reader has not judged every sheet.")
    books = defaultdict(lambda: defaultdict(list))
    for label, (whose, book) in key.items():
        books[whose][book].append(answers[label].strip() == "yes")
    for whose, found in books.items():
        counts = [(100 * sum(each), len(each)) for each in found.values()]
        print(f"| {whose} | {sum(n for _, n in counts)} | {bootstrap(counts).shown()} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, run in ("key", against_key), ("pack", pack), ("score", score):
        command = commands.add_parser(name)
        command.set_defaults(run=run)
        if run is not score:
            for each in "keys", "data", "cache":
                command.add_argument(each, type=Path)
            command.add_argument("--rival", type=Path)
        if run is not against_key:
            command.add_argument("out", type=Path)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
