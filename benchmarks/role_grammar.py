"""A packet of lines rewritten into each role at full strength, for a blind judge; and its score.

python benchmarks/role_grammar.py pack PAIRS_DIR CACHE_DIR OUT_DIR --seed 2 [--seen PACKET ...]
python benchmarks/role_grammar.py score OUT_DIR

The lines are translators' own, in です・ます throughout as a flat draft is, with 私 and あなた
put in. Only those that the role changes are drawn. The judge reads BRIEF.md and packet.txt, and
writes answers.tsv.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from kowairo.analysis.voices import ROLES
from kowairo.evaluate.pairs import list_pairs, load_pair
from kowairo.japanese.roles import LABELS, role_of
from kowairo.japanese.speech import Edit, apply, sentences
from kowairo.japanese.styles import Style, in_style, prepare
from kowairo.revoice.lines import TRAITS, Line, ParsedSpeech
from kowairo.training.politeness import flatten

LINES = 50
GENDERS = {"gentleman": "male", "boy": "male", "lady": "female", "girl": "female"}
BRIEF = """\
You read Japanese as a native editor of fiction does. packet.txt, in this folder, has numbered lines
of speech. A is a draft. B is that draft rewritten, on purpose at full strength, into the role
language (役割語) that its heading names. Read no other file.

For each line decide two things about B. Is it grammatical, as that role speaks in fiction? Does it
keep A's meaning: the same facts, and still a question, a request or a statement? Do not judge
whether the role suits the content, or any fault that A has too.

Write answers.tsv in this folder, with a row for each line that FAILS, separated by tabs: its
number, `grammar` or `meaning`, and the faulty words with a short reason. End it with a row `read`,
a tab, and the number of lines that you read.
"""


def flat_lines(pairs, cache):
    for pair in list_pairs(pairs):
        if pair.speeches >= 20 and not pair.old_kana and (pair.present_day or pair.speeches < 150):
            work = load_pair(pair, cache)
            for line in work.sure_lines():
                text = line.words(work.japanese.text)
                is_short = len(line.spans) == 1 and 12 <= len(text) <= 70 and "\n" not in text
                if is_short and is_polite_throughout(ParsedSpeech(text)):
                    yield text


def is_polite_throughout(passage):
    finals = [clause for clause in passage.clauses if clause.place == "final"]
    whole = len(finals) == len(list(sentences(passage.speech.words)))
    return whole and all(clause.predicate.is_polite for clause in finals)


def rewritten(text, role):
    """Return a flat line in a role, or None where revoicing would leave it and flag it."""
    passage, polite = ParsedSpeech(text), bool(role.is_polite)
    style = Style(polite, casual=True).in_role(role)
    line = Line(passages=(passage,), speaker=None)
    if line.has_role or not line.styles or not all(line.styles):
        return None
    if prepare(passage.speech, passage.clauses, style).left:
        return None
    words = (
        Edit(p.start, p.end, p.replaced(role.pronoun(TRAITS[p.person - 1], p.stem, polite=polite)))
        for p in passage.pronouns
    )
    return in_style(apply(text, words), style)


def pack(args):
    rng = random.Random(args.seed)
    lines = sorted(set(flat_lines(args.pairs, args.cache)))
    rng.shuffle(lines)
    seen = "".join(path.read_text("utf-8") for path in args.seen)
    rows, key, left = [], [], 0
    for name in ROLES[1:]:
        genders = [GENDERS[name]] if name in GENDERS else ["male", "female"]
        for gender in genders:
            rows.append(f"\n# {name} ({LABELS[name]}), {gender}")
            wanted = len(key) + LINES // len(genders)
            while len(key) < wanted:
                text = lines.pop()
                flat = apply(text, flatten(ParsedSpeech(text)))
                if flat in seen:
                    continue
                new = rewritten(flat, role_of(name, "full", gender))
                left += new is None
                if new and new != flat:
                    key.append(name)
                    rows.append(f"{len(key)} A {flat}\n{len(key)} B {new}")
    print(f"{left} other lines would be left as drafted; {len(lines)} were not drawn.")
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "packet.txt").write_text("\n".join(rows) + "\n", encoding="utf-8")
    (args.out / "BRIEF.md").write_text(BRIEF, encoding="utf-8")
    (args.out / "key.json").write_text(json.dumps(key))


def score(args):
    key = json.loads((args.out / "key.json").read_text())
    rows = [row.split("\t") for row in (args.out / "answers.tsv").read_text("utf-8").splitlines()]
    if ["read", str(len(key))] not in rows:
        raise SystemExit("The judge has not read every line.")
    failed = Counter(key[n - 1] for n in {int(row[0]) for row in rows if row[0].isdecimal()})
    for name, count in Counter(key).items():
        print(f"| {name} | {count - failed[name]} of {count} |")
    print(f"| all | {1 - failed.total() / len(key):.1%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    packing, scoring = commands.add_parser("pack"), commands.add_parser("score")
    for name in "pairs", "cache", "out":
        packing.add_argument(name, type=Path)
    packing.add_argument("--seed", type=int, default=1)
    packing.add_argument("--seen", type=Path, nargs="*", default=[], help="earlier packets")
    packing.set_defaults(run=pack)
    scoring.add_argument("out", type=Path)
    scoring.set_defaults(run=score)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
