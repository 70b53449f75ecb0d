"""The `kowairo` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args)`. It imports the libraries
that it needs inside `run`, so that `--help` answers at once.
"""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from kowairo import __version__
from kowairo.cli.display import say
from kowairo.errors import KowairoError, Waiting
from kowairo.files import cause

COMMANDS: tuple[str, ...] = (
    "analyze",
    "review",
    "consult",
    "export",
    "voices",
    "translate",
    "similar",
    "library",
    "evaluate",
    "backtranslate",
)


def main(argv: Sequence[str] | None = None) -> int:
    # A book is many small records with no cycles, and searching them takes a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, a file or a pipe gets a code page that may have no Japanese.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        args = _parser().parse_args(argv)
        args.run(args)
        sys.stdout.flush()
    except Waiting as advice:
        say(str(advice))
    except KowairoError as error:
        say(f"kowairo: {error}")
        return 1
    except KeyboardInterrupt:
        say("kowairo: Interrupted.")
        return 130
    except MemoryError:
        say("kowairo: There is not enough memory; close other programs, or split the book.")
        return 1
    except BrokenPipeError:
        _abandon_output()
        return 141
    except OSError as error:
        say(f"kowairo: Cannot use {error.filename or 'the output'}: {cause(error)}.")
        _abandon_output()
        return 1
    return 0


def _abandon_output() -> None:
    """Keep Python from failing again, with a traceback, as it flushes the streams at exit."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kowairo", description="Find the dialogue in a novel and say who speaks each line."
    )
    parser.add_argument("--version", action="version", version=f"kowairo {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
