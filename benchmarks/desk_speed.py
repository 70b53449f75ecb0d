"""How soon the translator's desk is usable, and how soon a decision or a voice shows, in Chromium.

python benchmarks/desk_speed.py BOOK DRAFT

Every line is revoiced (`--rewrite`), so that the desk has as much to do as a draft can give it.
"""

import argparse
import os
import tempfile
from pathlib import Path

from page_timing import PAINTED, Session, Times, reported, started

import kowairo

RUNS, DECISIONS = 2, 10
DECIDED = f"""async (key) => {{ {PAINTED}
    const text = () => document.querySelector("#desk-progress .figures").lastChild.textContent;
    const [before, start] = [text(), performance.now()];
    document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key, bubbles: true }}));
    return await painted(() => text() !== before) - start;
}}"""
VOICED = f"""async (word) => {{ {PAINTED}
    const form = document.querySelector("dialog form");
    form.elements.first_person.value = word;
    const start = performance.now();
    form.requestSubmit();
    const shown = () => document.querySelector("#desk .parallel.chosen").textContent.includes(word);
    return await painted(shown) - start;
}}"""
SETTLED = "!document.querySelector('#desk-progress').textContent.includes('Updating')"


def work(session: Session, run: int, times: dict[str, list[Times]]) -> None:
    """Decide at once, while the server is still reading the draft, and then change a voice."""
    page = session.page
    page.keyboard.press("n")
    for number in range(2 * DECISIONS):
        if number == DECISIONS:
            page.locator("#desk-kinds .entry", has_text="私 →").first.click()
            for word in "おいら" + "め" * run, "あっし" + "め" * run:
                page.keyboard.press("v")
                session.wait_until_idle()
                times["From saving a voice to the lines in view"].append(
                    session.timed(VOICED, word)
                )
                page.wait_for_function(SETTLED, polling=200, timeout=0)
            page.keyboard.press("n")
        when = "just after opening" if number < DECISIONS else "later"
        decided = session.timed(DECIDED, "ar"[number % 2])
        times[f"From a key to its decision, {when}"].append(decided)
        page.wait_for_timeout(300)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book")
    parser.add_argument("draft")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, reported() as (browser, times):
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = folder
        kowairo.save(kowairo.analyze(args.book), path := Path(folder, "book.json"))
        command = path, "--draft", args.draft, "--rewrite"
        for run in range(RUNS + 1):
            with started(browser, "#desk-progress", *command) as (session, cold, opened):
                what = "Reopening" if run else "The first time"
                times[f"{what}, from the command to a usable page"].append(cold)
                if run:
                    times["Reopening, from the address to a usable page"].append(opened)
                    work(session, run, times)


if __name__ == "__main__":
    main()
