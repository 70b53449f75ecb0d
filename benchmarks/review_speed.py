"""How soon the review page is usable, and how soon a correction shows, in Chromium.

python benchmarks/review_speed.py BOOK
"""

import argparse
import tempfile
from pathlib import Path

from page_timing import PAINTED, Session, Times, reported, started

import kowairo

RUNS = 5
CORRECTIONS = 5
PAUSES = (550, 650, 750)
"""Delays between corrections, in ms, at which the server is busy recomputing the voices."""
# The first line in the queue is given to another speaker.
CORRECTED = f"""async ([isWhole, isFromOpening]) => {{ {PAINTED}
    const text = (id) => document.getElementById(id).textContent;
    document.querySelector("#queue .entry:not(.doubt)").click();
    const [before, start] = [text("progress"), isFromOpening ? 0 : performance.now()];
    document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key: "1", bubbles: true }}));
    const isDecided = () => !(isWhole && text("changes").includes("Deciding"));
    return await painted(() => text("progress") !== before && isDecided()) - start;
}}"""
# The gender of the character with the most lines is changed, in the form that is open.
DESCRIBED = f"""async () => {{ {PAINTED}
    const text = () => document.getElementById("changes").textContent;
    const gender = document.querySelector("dialog [name=gender]");
    gender.value = gender.value === "male" ? "female" : "male";
    const start = performance.now();
    gender.form.requestSubmit();
    return await painted(() => text().includes("Edited") && !text().includes("Deciding")) - start;
}}"""


def correct(session: Session, opened: Times, times: dict[str, list[Times]]) -> None:
    clock, server, page = session.timed(CORRECTED, [True, True])
    first = clock, opened[1] + server, opened[2] + page
    times["From the address to all that a first correction changed"].append(first)
    session.wait_until_idle()
    for _ in range(CORRECTIONS):
        later = session.timed(CORRECTED, [True, False])
        times["From a key to a later correction and all that it changed"].append(later)
    for pause in PAUSES:
        session.page.wait_for_timeout(pause)
        shown = session.timed(CORRECTED, [False, False])
        times["A key pressed while the voices are made again, to the correction"].append(shown)
    session.wait_until_idle()
    session.page.get_by_role("button", name="Cast", exact=True).click()
    session.page.locator("#cast [data-focus^=Edit]").first.click()
    described = session.timed(DESCRIBED)
    times["From saving the main speaker's gender to all that it changed"].append(described)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("book", type=Path)
    parser.add_argument("--runs", type=int, default=RUNS)
    args = parser.parse_args()
    analysis = kowairo.analyze(args.book)
    print(f"{len(analysis.text.split()):,} words, {len(analysis.quotes):,} lines")
    with tempfile.TemporaryDirectory() as folder, reported() as (browser, times):
        for run in range(args.runs):
            kowairo.save(analysis, path := Path(folder, f"{run}.json"))
            with started(browser, "#progress button", path) as (session, cold, opened):
                times["From the command to a usable page"].append(cold)
                times["From the address to a usable page"].append(opened)
                correct(session, opened, times)


if __name__ == "__main__":
    main()
