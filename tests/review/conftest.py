import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from kowairo.corrections.editor import Editor
from kowairo.files import storage
from kowairo.review.server import Review
from kowairo.voices.inference import with_current_voices

from .. import story

STORY = with_current_voices(story.analysis())
EXCHANGE = ["Nora", "Tom", "Nora", "Tom", "Nora"]
REPAIRED = ["Nora", "Nora", "Tom", "Nora", "Tom"]

expect.set_options(timeout=20_000)


@pytest.fixture
def path(tmp_path):
    storage.save(STORY, tmp_path / "ferry “船”.json")
    return tmp_path / "ferry “船”.json"


@pytest.fixture
def server(path):
    with Review(Editor(path, model=story.TurnTaker), port=0) as running:
        yield running


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    return playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open an address in a new tab. Any script error or outside request fails the test."""
    problems = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:

        def open_tab(url, ready=".row"):
            page = context.new_page()
            allowed = (url, "data:", "blob:")
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda m: "Security Policy" in m.text and problems.append(m.text))
            page.on("request", lambda r: r.url.startswith(allowed) or problems.append(r.url))
            page.goto(url)
            page.wait_for_selector(ready)
            return page

        yield open_tab
    assert problems == []


@pytest.fixture
def page(server, visit):
    return visit(server.url)


def names(page, chapter=0):
    return page.locator(f'[data-chapter="{chapter}"] .label > span')


def click_line(page, words, **options):
    page.locator(".speech", has_text=words).first.click(**options)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def correct_the_exchange(page):
    click_line(page, "only rope")
    page.keyboard.press("1")
    expect(names(page)).to_have_text(REPAIRED)


def confirmed(path):
    return {i: q.speaker for i, q in enumerate(storage.load(path).quotes) if q.confirmed}
