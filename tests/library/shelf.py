"""Small books to analyse, and libraries made without Dask."""

from pathlib import Path

import pyarrow.parquet as pq

from kowairo.library import building
from kowairo.library.jobs import do
from kowairo.library.rows import SCHEMAS

LANTERN = (Path(__file__).parents[2] / "examples" / "the-lantern.txt").read_text(encoding="utf-8")
THINGS = ["rope", "kettle", "ladder", "saddle", "basket", "candle", "hammer", "ribbon", "spade"]


def tale(number, turns=6, first="Nora", second="Tom"):
    """Return a conversation that has no line in common with that of another number."""
    thing = THINGS[number]
    return "CHAPTER I\n\nThe house was quiet, and the rain had not yet stopped.\n\n" + "".join(
        f'"Where have you put the {thing} that I left in room {n}?" said {first}.\n\n'
        f'"I have not seen any {thing} since I was in room {n}," said {second}.\n\n'
        for n in range(turns)
    )


def write(folder, books):
    for name, text in books.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def tables(library):
    return {name: pq.read_table(library / f"{name}.parquet").to_pylist() for name in SCHEMAS}


def work_in_process(monkeypatch):
    """Do the same jobs here, for the tests that are not about the workers."""

    def run_jobs(jobs, report, tick, **options):
        for job in jobs:
            report(job, do(job))

    monkeypatch.setattr(building, "run_jobs", run_jobs)
