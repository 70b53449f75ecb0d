"""Translate a book into Japanese, with each character in their own voice."""

import argparse
import gc
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from kowairo.cli import findings
from kowairo.cli.display import progress_bar
from kowairo.errors import KowairoError

if TYPE_CHECKING:
    from kowairo.translation.engine import Engine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With none of --draft, --server and --requests, an open model is fetched and run on this "
        "machine. The book leaves this machine only with --server."
    )
    parser.add_argument(
        "book", type=Path, metavar="BOOK_OR_ANALYSIS", help="an English book, or its .json analysis"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help=".txt, .md, .docx, .epub, .xlf, or .html for both texts with the changes explained",
    )
    parser.add_argument(
        "--clean", action="store_true", help="a .docx with no tracked changes or comments"
    )
    parser.add_argument("--vertical", action="store_true", help="an .epub that is set vertically")
    parser.add_argument(
        "--draft", type=Path, metavar="JAPANESE_FILE", help="a translation that you already have"
    )
    parser.add_argument("--draft-encoding", metavar="NAME", help="if it is guessed wrongly")
    parser.add_argument(
        "--chapters", metavar="3-5", help="only these chapters, with the whole book's cast"
    )
    parser.add_argument(
        "--voices", type=Path, metavar="FILE", help="your changes to the voice sheets, in TOML"
    )
    parser.add_argument(
        "--glossary",
        type=Path,
        metavar="FILE",
        help="the spelling of each name (with a model, by default BOOK.glossary.tsv beside OUT)",
    )
    findings.add_arguments(parser)
    add_engine(parser, "BOOK.cache.sqlite beside OUT").add_argument(
        "--cast-only", action="store_true", help="stop once the cast and the glossary are saved"
    )


def add_engine(parser: argparse.ArgumentParser, usual_cache: str | None) -> argparse._ArgumentGroup:
    """Add the options that choose a model. Those for paragraphs come only with a cache."""
    group = parser.add_argument_group("with a model")
    group.add_argument(
        "--server", metavar="URL", help="an OpenAI-compatible server; its key is $KOWAIRO_API_KEY"
    )
    group.add_argument(
        "--requests",
        type=Path,
        metavar="DIR",
        help="write requests.jsonl there, in OpenAI's Batch format, and read replies.jsonl",
    )
    local = "; with neither of those, a GGUF file" * bool(usual_cache)
    group.add_argument("--model", metavar="NAME", help=f"the model's name{local}")
    if usual_cache:
        finished = f"finished paragraphs (default: {usual_cache})"
        group.add_argument("--cache", type=Path, metavar="FILE", help=finished)
        most = "the most paragraphs in a request (default: a whole scene)"
        group.add_argument("--batch", type=int, metavar="N", help=most)
    group.add_argument("--jobs", type=int, metavar="N", help="requests at one time (default: 1)")
    group.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="the wait for a reply (default: 600)"
    )
    return group


def engine_of(args: argparse.Namespace) -> "Engine":
    from kowairo.translation import choose_engine

    given = {name: getattr(args, name, None) for name in ("batch", "jobs", "timeout")}
    settings = {name: value for name, value in given.items() if value is not None}
    return choose_engine(args.server, args.model, args.requests, **settings)


def retry_advice(args: argparse.Namespace) -> str:
    first = f"empty {args.requests} and " * bool(args.requests)
    return f"{first}run the same command to try only those again."


def run(args: argparse.Namespace) -> None:
    from kowairo.processes import limit_blas_threads

    findings.check_arguments(args)
    if args.draft:
        limit_blas_threads()
    gc.set_threshold(2_000_000)  # A draft's words are a million more records with no cycles.
    with progress_bar() as progress:
        from kowairo.translation import translate

        translation = translate(
            args.book,
            None if args.check else args.output,
            draft=args.draft,
            draft_encoding=args.draft_encoding,
            requests=args.requests,
            model=(args.server or args.model) if args.draft else engine_of(args),
            chapters=args.chapters,
            cast_only=args.cast_only,
            rewrite=args.rewrite,
            clean=args.clean,
            vertical=args.vertical,
            voices=args.voices,
            glossary=args.glossary,
            cache=args.cache,
            progress=progress,
        )
    findings.show(translation, args)
    if causes := Counter(untranslated.cause for untranslated in translation.untranslated):
        from kowairo.translation.records import MARK

        listed = "; ".join(f"{count:,}: {cause}" for cause, count in causes.most_common(4))
        raise KowairoError(
            f"Paragraphs not translated: {causes.total():,} ({listed}). They are marked {MARK}; "
            + retry_advice(args)
        )
