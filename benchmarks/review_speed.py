"""How soon the review page is usable, and how soon a correction shows, in Chromium.

python benchmarks/review_speed.py BOOK
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

import kowairo

RUNS = 5
CORRECTIONS = 10
PAUSES = (550, 650, 750)
"""Delays between corrections, in ms, at which the server is busy recomputing the voices."""
# Resolves once the frame after the one in which the condition first holds has been painted.
PAINTED = """const painted = (holds) => new Promise((resolve) => {
    const look = () => requestAnimationFrame(holds() ? () => resolve(performance.now()) : look);
    look();
});"""
OPENED = f"""{PAINTED} window.opened = painted(() => document.querySelector("#progress button"));"""
CORRECTED = f"""async () => {{ {PAINTED}
    const text = (id) => document.getElementById(id).textContent;
    const [before, start] = [text("progress"), performance.now()];
    document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key: "1", bubbles: true }}));
    const saved = () => text("progress") !== before;
    const [shown, decided] = await Promise.all(
        [saved, () => saved() && !text("changes").includes("Deciding")].map(painted));
    return [shown - start, decided - start];
}}"""


def measure(browser: Browser, path: Path) -> dict[str, list[float]]:
    """Start the command, open its page and work the queue. Return times in milliseconds."""
    command = [sys.executable, "-m", "kowairo", "review", str(path), "--no-browser", "--port", "0"]
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(OPENED)
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                page.goto(server.stdout.readline().decode().strip())
                times = {"From opening the address to a usable page": [page.evaluate("opened")]}
                cold = 1000 * (time.perf_counter() - start)
                return (
                    {"From starting the command to a usable page": [cold]} | times | correct(page)
                )
            finally:
                server.terminate()


def correct(page: Page) -> dict[str, list[float]]:
    page.keyboard.press("n")

    def timed(pause: int = 0) -> list[float]:
        while page.locator(".question").count():
            page.keyboard.press("n")
        page.wait_for_timeout(pause)
        return page.evaluate(CORRECTED)

    first, *later = (timed() for _ in range(CORRECTIONS + 1))
    interrupting = [timed(pause)[0] for pause in PAUSES]
    return {
        "From a key to the correction and all that it changed": [decided for _, decided in later],
        "A key pressed while the voices are made again, to the correction": interrupting,
        "A key pressed as the page opens, to the correction": [first[0]],
        "The same, to all that it changed, once the model is prepared": [first[1]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("book", type=Path)
    analysis = kowairo.analyze(parser.parse_args().book)
    runs = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(RUNS):
            kowairo.save(analysis, path := Path(folder, "book.json"))
            runs.append(measure(browser, path))
        words, lines = len(analysis.text.split()), len(analysis.quotes)
        print(f"{words:,} words, {lines:,} lines, Chromium {browser.version}\n")
    print("| | median | slowest |\n|---|---|---|")
    for name in runs[0]:
        times = [elapsed for run in runs for elapsed in run[name]]
        print(f"| {name} | {median(times):,.0f} ms | {max(times):,.0f} ms |")


if __name__ == "__main__":
    main()
