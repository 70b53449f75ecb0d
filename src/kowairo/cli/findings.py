"""The options of `translate` that concern revoicing, and what it prints about the draft."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kowairo.cli.display import print_table, printable, say
from kowairo.errors import KowairoError

if TYPE_CHECKING:
    from kowairo.translation import Translation

_CONTEXT = 14
"""The characters of the draft that are shown on either side of a finding."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("revoicing")
    group.add_argument(
        "--check", action="store_true", help="only list the draft's slips, the surest first"
    )
    group.add_argument("--json", action="store_true", help="with --check, print them as JSON")
    group.add_argument(
        "--rewrite", action="store_true", help="revoice every line, even if the draft has voices"
    )
    group.add_argument(
        "--save-voices",
        type=Path,
        metavar="FILE",
        help="add the draft's voices, your settings and the terms to a voices file, for a series",
    )


def check_arguments(args: argparse.Namespace) -> None:
    if args.check and not args.draft:
        raise KowairoError("--check needs the translation to be checked, as --draft.")
    if args.json and not args.check:
        raise KowairoError("--json prints the findings of --check; give both.")
    if not (args.check or args.output or args.cast_only):
        raise KowairoError("Name the output with -o, or ask only for the slips with --check.")
    if args.save_voices:
        from kowairo import files

        if args.rewrite:
            raise KowairoError(
                "--rewrite learns nothing from the draft, so it has no voices to save."
            )
        others = filter(None, (args.book, args.draft, args.glossary, args.output))
        if args.save_voices.resolve() in (path.resolve() for path in others):
            raise KowairoError(f"{args.save_voices} is not a voices file; choose another name.")
        files.check_output(args.save_voices)


def show(translation: "Translation", args: argparse.Namespace) -> None:
    """Print the findings or the summary, and save the voices if that is asked for."""
    messages = list(translation.notes)
    if args.json:
        print(json.dumps({"findings": list(_records(translation, args.draft))}, ensure_ascii=False))
    else:
        if args.check:
            _list_findings(translation, args.draft)
        _summarise(translation)
    changes, findings = len(translation.changes), len(translation.findings)
    if args.check:
        messages.append(
            f"Findings: {findings:,}. No translation was written. Revoicing would make {changes:,} "
            "changes; to see each of them, leave out --check and give -o PAGE.html."
        )
    else:
        messages.append(f"Changes: {changes:,}. Flagged as doubtful: {len(translation.flags):,}.")
        changed = {change.line or change.span for change in translation.changes}
        changed |= {change.span for change in translation.changes}
        if left := sum(finding.span not in changed for finding in translation.findings):
            messages.append(f"Possible slips left as they are: {left:,}. --check lists them.")
        messages.append(f"Wrote {args.output}")
    if args.save_voices:
        from kowairo.voices.file import save_voices

        save_voices(args.save_voices, translation.analysis, translation.learned, translation.terms)
        messages.append(f"Saved the voices in {args.save_voices}; pass it with --voices.")
    sys.stdout.flush()
    say(*messages)


def _records(translation: "Translation", draft: Path) -> Iterator[dict[str, object]]:
    from kowairo.translation.drafts import locate

    for finding, place in zip(translation.findings, locate(translation, draft), strict=True):
        yield {
            "start": place.span.start,
            "end": place.span.end,
            "speaker": finding.speaker,
            "kind": finding.kind,
            "found": finding.found,
            "expected": finding.expected,
            "confidence": finding.confidence,
            "listener": finding.listener,
            "chapter": place.chapter,
            "line": place.line,
            "reason": finding.reason,
        }


def _list_findings(translation: "Translation", draft: Path) -> None:
    from kowairo.translation.drafts import locate

    text = translation.draft.text
    for finding, place in zip(translation.findings, locate(translation, draft), strict=True):
        where = ", ".join(filter(None, [place.chapter, f"line {place.line:,}"]))
        print(printable(f"{finding.confidence:4.0%}  {where}: {finding.reason}"))
        start, end = finding.span
        before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
        found, after = text[start:end], text[end : end + _CONTEXT].partition("\n")[0]
        if len(found) > 3 * _CONTEXT:
            found = f"{found[:_CONTEXT]}…{found[-2 * _CONTEXT :]}"
        print(printable(f"      {before}【{found}】{after}"))
    if translation.findings:
        print()


def _summarise(translation: "Translation") -> None:
    from kowairo.translation import records

    if rows := list(records.table(translation)):
        print_table(records.HEADINGS, rows, sys.stdout)
        if reversals := list(records.reversals(translation)):
            print(
                "", "Usual forms that revoicing reverses, with their uses in the draft:", sep="\n"
            )
            print(*(f"  {printable(reversal)}" for reversal in reversals), sep="\n")
        sys.stdout.flush()
        say("", f"{records.LEGEND} An arrow shows what revoicing changes.")
