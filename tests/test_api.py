"""The names in `kowairo`: complete, documented, and imported only on use."""

import ast
import inspect
import re
import subprocess
import sys
import typing
from pathlib import Path

import pytest

import kowairo
from kowairo.voices import style

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/api.md").read_text("utf-8")
CALLS = [
    *(value for name in dir(kowairo) if inspect.isfunction(value := getattr(kowairo, name))),
    kowairo.Editor.apply,
    kowairo.readers.read,
    kowairo.align.align,
    kowairo.revoice.revoice,
    style.embed,
    kowairo.consultation.changes,
]


def classes(hint):
    if isinstance(hint, type):
        yield hint
    for part in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from classes(part)


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_what_a_call_takes_or_returns_is_exported_and_a_path_may_be_a_string(call):
    known = vars(kowairo.analysis) | {"Mapping": typing.Mapping}
    for name, hint in typing.get_type_hints(call, localns=known).items():
        found = set(classes(hint))
        assert name == "return" or Path not in found or str in found, name
        for own in (kind for kind in found if kind.__module__.startswith("kowairo.")):
            # `ScriptOptions` are keywords, and the others belong to undocumented arguments.
            if own.__name__ not in ("Memo", "Redecider", "ScriptOptions"):
                assert getattr(kowairo, own.__name__) is own


def test_every_name_is_listed_for_type_checkers_and_documented():
    tree = ast.parse(Path(kowairo.__file__).read_text("utf-8"))
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    typed = {name.asname: node.module for node in imports for name in node.names if name.asname}
    assert typed == {name: f"kowairo.{home}" for name, home in kowairo._HOMES.items()}
    assert {"Book", "Span", "Translation", "Assign", *kowairo.__all__} <= set(dir(kowairo))
    assert typed.keys() <= set(re.findall(r"\w+", " ".join(PAGE.split("`")[1::2])))


def test_listing_the_names_imports_no_library():
    code = "import kowairo, sys; dir(kowairo); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_quote_tells_its_chapter():
    analysis = kowairo.analyze(ROOT / "examples/the-lantern.txt")
    assert [analysis.quotes[at].chapter_index(analysis) for at in (0, -1)] == [0, 2]
    for quote in analysis.quotes:
        start, end = quote.chapter(analysis).span
        assert start <= quote.start < quote.end <= end
