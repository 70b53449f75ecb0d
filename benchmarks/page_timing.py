"""What the benchmarks of the review page share: starting it, and timing it by clock and by CPU.

CPU time is given for the server, and for the thread that runs the page. On a busy machine it
says more than the clock does, though it also counts work in the background that delays nothing.
"""

import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

# Resolves once the first frame in which the condition holds has been painted.
PAINTED = """const painted = (holds) => new Promise((resolve) => {
    const observer = new MutationObserver(() => holds() && done());
    const done = () => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    };
    if (holds()) done();
    else observer.observe(document, { subtree: true, childList: true });
});"""
Times = tuple[float, float, float]
"""In milliseconds: by the clock, the server's CPU, and that of the page's own thread."""


class Session:
    """One start of `kowairo review`, with its page in a new tab. It needs Linux."""

    def __init__(self, page: Page, server: "subprocess.Popen[bytes]") -> None:
        self.page, self._server = page, server
        self._browser = page.context.new_cdp_session(page)
        self._browser.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu(self) -> tuple[float, float]:
        # This is how Linux names the CPU clock of another process.
        server = time.clock_gettime(~self._server.pid << 3 | 2)
        metrics = self._browser.send("Performance.getMetrics")["metrics"]
        [page] = [metric["value"] for metric in metrics if metric["name"] == "TaskDuration"]
        return 1000 * server, 1000 * page

    def wait_until_idle(self) -> None:
        """Wait for three seconds in which the server does next to nothing."""
        before = -1e9
        while (now := self.cpu()[0]) - before > 60:
            before = now
            self.page.wait_for_timeout(3000)

    def timed(self, script: str, argument: object = None) -> Times:
        """Run a script that returns the time that it took by the clock."""
        before, elapsed, after = self.cpu(), self.page.evaluate(script, argument), self.cpu()
        return elapsed, after[0] - before[0], after[1] - before[1]


@contextmanager
def started(
    browser: Browser, ready: str, *arguments: object
) -> Iterator[tuple[Session, Times, Times]]:
    """Also yield the times to a page that has `ready`: from the command, and from the address."""
    command = [sys.executable, "-m", "kowairo", "review", *map(str, arguments)]
    command += ["--no-browser", "--port", "0"]
    with browser.new_context(viewport={"width": 1440, "height": 900}, bypass_csp=True) as context:
        page = context.new_page()
        page.add_init_script(
            f"{PAINTED} window.opened = painted(() => document.querySelector('{ready}'));"
        )
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                session, address = Session(page, server), server.stdout.readline().decode()
                listening, _ = session.cpu()
                page.goto(address.strip(), wait_until="commit")
                opened, cold = page.evaluate("opened"), 1000 * (time.perf_counter() - start)
                own, drawn = session.cpu()
                yield session, (cold, own, drawn), (opened, own - listening, drawn)
            finally:
                server.terminate()


@contextmanager
def reported() -> Iterator[tuple[Browser, dict[str, list[Times]]]]:
    """Yield Chromium and a table to fill, and then print that."""
    times: dict[str, list[Times]] = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser, times
        print(
            f"Chromium {browser.version}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n"
        )
    print("| ms | median | slowest | server's CPU | page's CPU |\n|---|--:|--:|--:|--:|")
    for name, rows in times.items():
        clock, server, page = zip(*rows, strict=True)
        figures = median(clock), max(clock), median(server), median(page)
        print(f"| {name} |", *(f"{figure:,.0f} |" for figure in figures))
