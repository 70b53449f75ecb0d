"""Ask a language model for a second opinion on the cast and the doubtful speakers."""

import argparse
import sys
import textwrap
import unicodedata
from pathlib import Path

from kowairo.cli.display import print_table, progress_bar, say
from kowairo.cli.translate import add_engine, engine_of
from kowairo.errors import KowairoError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The answers are saved in the analysis, and never override your corrections."
    parser.add_argument("analysis", type=Path, metavar="ANALYSIS")
    parser.add_argument(
        "--budget", metavar="PERCENT", help="the most to send, of the story (default: 30%%)"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--show", action="store_true", help="list the answers and what they changed"
    )
    instead.add_argument("--undo", action="store_true", help="take the answers back")
    add_engine(parser, None)


def run(args: argparse.Namespace) -> None:
    from kowairo import consultation

    if args.undo:
        consultation.undo(args.analysis)
        return say(f"Took the model's answers out of {args.analysis}")
    if args.show:
        return _show(args.analysis)
    engine = engine_of(args) if args.server or args.requests else None
    with progress_bar() as progress:
        result = consultation.consult(
            args.analysis,
            model=engine,  # type: ignore[arg-type]
            budget=_share(args.budget) if args.budget else None,
            announce=say,
            progress=progress,
        )
    say(*result.notes)
    if result.sent:
        changes = consultation.changes(result.analysis)
        lines = sum(change.quote is not None for change in changes)
        say(
            f"Sent {result.sent:,} characters. Changes to the cast: {len(changes) - lines:,}. "
            f"Lines with a new speaker: {lines:,}. --show lists them; --undo takes them back.",
            f"Wrote {args.analysis}",
        )
    return None


def _show(path: Path) -> None:
    from kowairo import consultation
    from kowairo.files import storage

    analysis = storage.load(path)
    if (said := analysis.corrections.consultation) is None:
        return say(f"No model has been consulted on {path}.")
    names = {character.id: character.name for character in analysis.characters}
    people = [
        (
            names[profile.id],
            f"{profile.role}; {profile.station}",
            " ".join([profile.first_person, profile.voice]),
            ", ".join(
                f"{names[way.listener]}: {way.calls or way.second_person} ({way.politeness})"
                for way in profile.toward
                if way.listener in names
            ),
        )
        for profile in said.profiles
        if profile.id in names and not profile.same_as
    ]
    if people:
        print_table(("Character", "Role and station", "Voice", "Calls"), people, sys.stdout)
    rows = [
        ("" if quote is None else quote, textwrap.shorten(subject, 70, placeholder="…"), old, new)
        for subject, old, new, quote in consultation.changes(analysis)
    ]
    if not rows:
        return say(f"{said.model} has changed no character or speaker in {path}.")
    return print_table(("Quote", "Character or line", "Was", "Now"), rows, sys.stdout)


def _share(typed: str) -> float:
    """Read 30%, 30 or 0.3."""
    text = unicodedata.normalize("NFKC", typed).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError as error:
        raise KowairoError(f"The budget is {typed!r}; give a share such as 30%.") from error
    return number / 100 if text.endswith("%") or number >= 1 else number
