"""How often a sheet's role and first person are among those that a key accepts. Totals only.

python benchmarks/roles.py KEY_FILE DATA_DIR [--cache CACHE_DIR]

Whole works are analysed, and speakers are matched with the key by name.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keys", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()
    scores = defaultdict(list)
    for analysis, keyed in keyed_works(args.keys, args.data, args.cache, opening=None):
        analysis = give_voices(analysis) if args.cache else analysis
        lines = Counter(quote.speaker for quote in analysis.quotes)
        for group, has in GROUPS.items():
            cast = [c for c in analysis.characters if c.id in keyed]
            rows = [verdicts(c, keyed[c.id]) for c in cast if has(lines[c.id], lines.total())]
            for column, rights in enumerate(zip(*rows, strict=True)):
                scores[group, column].append((100 * sum(rights), len(rights)))
    print(
        "| speakers | count | role | role by gender alone | first person |\n|---|--:|--:|--:|--:|"
    )
    for group in GROUPS:
        count = sum(n for _, n in scores[group, 0])
        cells = (bootstrap(scores[group, column]).shown() for column in range(3) if count)
        print(f"| {group} | {count} | {' | '.join(cells)} |")


def verdicts(character, answer):
    sheet = character.voice.ja
    return (
        sheet.role in answer.roles,
        BY_GENDER[character.gender] in answer.roles,
        usual_spelling(sheet.first_person) in map(usual_spelling, answer.first_persons),
    )


if __name__ == "__main__":
    main()
