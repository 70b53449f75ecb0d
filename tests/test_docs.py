"""The commands and the Python of the README and the guides, run as they are written."""

import importlib.util
import re
import shlex
import shutil
from pathlib import Path

import pytest

import kowairo
from kowairo.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/guides/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)


def commands(block):
    for line in block.splitlines():
        words = shlex.split(line, comments=True)
        needs_extra = {"library", "--library"} & set(words) and not importlib.util.find_spec("dask")
        # `review` waits for a person, and has browser tests of its own.
        if words[:1] == ["kowairo"] and words[1] != "review" and not needs_extra:
            yield words[1:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    statuses = []
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(block, {})
        else:
            statuses += map(main, commands(block))
    assert set(statuses) == {0}


def test_the_api_page_runs(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs/api.md").read_text(encoding="utf-8"), {}
    exec("".join(block for _, block in BLOCK.findall(page)), names)
    assert "わし" in names["translation"].text and (tmp_path / "batch/requests.jsonl").exists()


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")], ids=lambda p: p.name
)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", ["README.md", "README.ja.md"])
def test_the_readmes_voices_are_real_output(page):
    examples = ROOT / "examples"
    made = kowairo.translate(
        examples / "the-lantern.txt", draft=examples / "the-lantern.draft.ja.txt"
    )
    rows = re.findall(
        r"\| ([^|\n]*(?:です|ません)[^|\n]*) \| (.*) \|", (ROOT / page).read_text("utf-8")
    )
    assert len(rows) == 4
    for drafted, revoiced in rows:
        assert all(sentence in made.draft.text for sentence in drafted.split("。"))
        assert all(sentence in made.text for sentence in revoiced.split("。"))
