"""Show how each character would speak Japanese."""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kowairo.cli.display import print_table, printable

if TYPE_CHECKING:
    from kowairo.analysis.voices import Address, VoiceSheet
    from kowairo.voices.listing import CharacterSheet

_MINOR_BELOW = 20
_ALWAYS_IN_FULL = 6
_WORTH_SHOWING = 0.05
_ALSO_SUITS = 0.3
_MOST_CALLED = 8
_RANKED, _CLOSE = 0.3, 0.65
_YOURS = " (set by you)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("analysis", type=Path, metavar="ANALYSIS", help="an analysis file")
    parser.add_argument(
        "character", nargs="?", metavar="CHARACTER", help="one name, alias or id (default: all)"
    )
    parser.add_argument("--voices", type=Path, metavar="FILE", help="apply this voices file")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the sheets as JSON")
    output.add_argument(
        "--starter",
        type=Path,
        metavar="FILE",
        help="write a new voices file for you to edit: NAME.toml, or NAME.csv for a spreadsheet",
    )


def run(args: argparse.Namespace) -> None:
    import msgspec

    from kowairo.files import storage
    from kowairo.voices.listing import voice_sheets, write_starter

    analysis = storage.load(args.analysis)
    sheets = voice_sheets(analysis, args.character, voices=args.voices)
    if args.starter:
        write_starter(analysis, sheets, args.starter)
        print(f"Wrote {args.starter}; edit it, then pass it with --voices.", file=sys.stderr)
    elif args.json:
        print(msgspec.json.encode(sheets).decode())
    elif sheets:
        names = {character.id: printable(character.name) for character in analysis.characters}
        _show(sheets, names, most_called=None if args.character else _MOST_CALLED)
    else:
        print(*analysis.notes, "No line of this book has a speaker.", sep="\n", file=sys.stderr)


def _show(
    sheets: Sequence["CharacterSheet"], names: Mapping[str, str], most_called: int | None
) -> None:
    from kowairo.voices.spreadsheet import sample

    full = max(_ALWAYS_IN_FULL, sum(sheet.lines >= _MINOR_BELOW for sheet in sheets))
    for sheet in sheets[:full]:
        traits = [trait for trait in (sheet.gender, sheet.age) if trait != "unknown"]
        print(f"{names[sheet.id]} ({', '.join([*traits, _lines(sheet.lines)])})")
        rows = [("Lines", "as drafted" + _YOURS)] * sheet.ja.as_drafted
        rows += [*_usual(sheet.ja), ("Sample", sample(sheet.ja, sheet.gender))]
        rows += [*_calls(sheet.ja, names, most_called), *_changes(sheet, names)]
        rows += _later(sheet.ja, names)
        for (label, value), (above, _) in zip(rows, [("", ""), *rows], strict=False):
            print(f"  {'' if label == above else label:<15}{printable(value)}")
        print()
    if minor := sheets[full:]:
        headings = ["Minor character", "Lines", "Role", "First", "Second", "Polite", "Endings"]
        print_table(headings, map(_briefly, minor), sys.stdout)


def _usual(ja: "VoiceSheet") -> Iterator[tuple[str, str]]:
    from kowairo.analysis.voices import base_role

    own = base_role(ja.role)
    others = [role for role, p in ja.roles.items() if role != own and p >= _ALSO_SUITS]
    also = _YOURS if "role" in ja.fixed else f" (or {', '.join(others)})" * bool(others)
    yield "Role", f"{ja.role}{also}, {ja.strength}{_YOURS * ('strength' in ja.fixed)}"
    for label, field, word, odds in (
        ("First person", "first_person", ja.first_person, ja.first_persons),
        ("Second person", "second_person", ja.second_person, ja.second_persons),
    ):
        likely = [word, *(w for w, p in odds.items() if w != word and p >= _WORTH_SHOWING)]
        yield label, word + _YOURS if field in ja.fixed else _with_odds(likely, odds)
    politeness = f"です・ます in {ja.politeness:.0%} of sentences"
    yield "Politeness", politeness + _YOURS * ("politeness" in ja.fixed)
    is_set = "endings" in ja.fixed
    endings = _with_odds(ja.endings, {} if is_set else ja.ending_shares) or "none"
    yield "Endings", endings + _YOURS * is_set


def _calls(
    ja: "VoiceSheet", names: Mapping[str, str], most: int | None
) -> Iterator[tuple[str, str]]:
    others = sorted(ja.toward, key=lambda id: (not ja.toward[id].fixed, -ja.toward[id].lines))
    for other in others[:most]:
        address = ja.toward[other]
        fixed = (*ja.fixed, *address.fixed)
        if address.calls and ("calls" in fixed or "suffix" not in fixed):
            called = address.calls + _YOURS * ("calls" in fixed)
        elif "suffix" in fixed:
            called = (address.suffix or "bare name") + _YOURS
        else:
            odds = {suffix or "bare name": p for suffix, p in address.suffixes.items()}
            called = _with_odds([address.suffix or "bare name"], odds)
        yield "Calls", f"{names.get(other, other)}{_standing(address)}: {called}"
    if rest := others[len(others[:most]) :]:
        yield "Calls", f"and {len(rest)} more; name this character to list them all"


def _standing(address: "Address") -> str:
    if abs(address.rank) >= _RANKED:
        return " (above them)" if address.rank > 0 else " (below them)"
    return " (close)" * (address.closeness >= _CLOSE)


def _later(ja: "VoiceSheet", names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for _, later in ja.later:
        whom = f", to {names.get(later.toward, later.toward)}" if later.toward else ""
        changes = ", ".join(_change(name, value) for name, value in later.settings().items())
        yield "Later", f"from chapter {later.from_chapter}{whom}: {changes}{_YOURS}"


def _changes(sheet: "CharacterSheet", names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for other in sorted(sheet.changes, key=lambda id: -sheet.ja.toward[id].lines):
        address = sheet.ja.toward[other]
        changes = ", ".join(
            _change(field, getattr(address, field)) + _YOURS * (field in address.fixed)
            for field in sheet.changes[other]
        )
        yield "Changes", f"to {names.get(other, other)} ({_lines(address.lines)}): {changes}"


def _change(field: str, value: object) -> str:
    if field == "politeness":
        return f"{value:.0%} polite"
    words = " ".join(value) if isinstance(value, tuple) else str(value).lower()
    return f"{field.replace('_', ' ')} {words or 'none'}"


def _briefly(sheet: "CharacterSheet") -> list[object]:
    ja = sheet.ja
    words = [
        ja.role,
        ja.first_person,
        ja.second_person,
        f"{ja.politeness:4.0%}",
        " ".join(ja.endings),
    ]
    return [sheet.name, sheet.lines, *words]


def _with_odds(words: Sequence[str], odds: Mapping[str, float]) -> str:
    shares = (f" {odds[word]:.0%}" if word in odds else "" for word in words)
    return ", ".join(
        word + share * (share != " 0%") for word, share in zip(words, shares, strict=True)
    )


def _lines(count: int) -> str:
    return "1 line" if count == 1 else f"{count:,} lines"
