"""Getting every passage translated by a model that sometimes fails, and caching what is done."""

import hashlib
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

import msgspec

from kowairo.english.tokens import SENTENCE_END
from kowairo.errors import KowairoError
from kowairo.translation import replies
from kowairo.translation.engine import CutShort, Engine, Failure, Outage, Refusal
from kowairo.translation.prompts import SourceParagraph, Task, compose

_KEYS_AT_ONCE = 500


def key_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


class Cache:
    """An SQLite file. Each write is one transaction, so threads and runs may share it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._run("CREATE TABLE IF NOT EXISTS paragraphs (key TEXT PRIMARY KEY, text TEXT)")

    def get(self, keys: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for at in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[at : at + _KEYS_AT_ONCE]
            marks = ",".join("?" * len(some))
            found.update(self._run(f"SELECT * FROM paragraphs WHERE key IN ({marks})", *some))
        return found

    def put(self, key: str, text: str) -> None:
        self._run("INSERT OR REPLACE INTO paragraphs VALUES (?, ?)", key, text)

    def _run(self, statement: str, *values: str) -> list[tuple[str, str]]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                return database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise KowairoError(f"Cannot use {self._path} as the cache: {error}.") from error


_MOST_CHARACTERS = 2000
_CONTEXT_PASSAGES = 3
_CONTEXT_CHARACTERS = 300
_SPARE_TOKENS = 64
_MOST_OUTAGES = 4
_MOST_VAIN_FAILURES = 20
_MOST_BAD_BATCHES = 3
_BREAK = re.compile(rf"{SENTENCE_END.pattern}|[。！？]+[」』]*+(?!と)")
_NUMERAL = re.compile(r"(?:[IVXLC]+|\d+)\.?")


class Outcome(NamedTuple):
    translations: dict[int, str]
    failures: dict[int, Failure]
    """The cause for each passage that has no translation."""
    was_cut_off: bool
    """Whether the server stopped answering."""


def translate_passages(
    passages: Sequence[SourceParagraph],
    task: Task,
    engine: Engine,
    cache: Cache,
    progress: Callable[[float], None] = lambda done: None,
) -> Outcome:
    """Translate what the cache lacks. Every passage ends with a translation or a cause."""
    run = _Run(passages, task, engine, cache)
    batches = run.batches()
    with ExitStack() as stack:
        stack.callback(run.stop, Outage("the run was interrupted"))
        # Unlike an executor, this pool does not make Ctrl-C wait for the replies in flight.
        each = stack.enter_context(ThreadPool(engine.jobs)).imap if engine.jobs > 1 else map
        for _ in each(run.attempt, batches):
            progress((len(run.done) + len(run.failed)) / len(passages))
    if run.was_cut_off and not run.has_worked:
        raise KowairoError(f"Nothing could be translated: {run.failed[min(run.failed)]}.")
    return Outcome(run.done, dict(sorted(run.failed.items())), run.was_cut_off)


def _needs_translating(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _NUMERAL.fullmatch(text)


class _Run:
    def __init__(
        self, passages: Sequence[SourceParagraph], task: Task, engine: Engine, cache: Cache
    ):
        self._passages, self._task, self._engine, self._cache = passages, task, engine, cache
        # The passage before tells one "Yes." from another.
        befores = ["", *(passage.text * task.is_prose for passage in passages)]
        self._keys = [
            key_of(engine.name, task.language, task.is_prose, before, p.text, p.speakers, p.terms)
            for before, p in zip(befores, passages, strict=False)
        ]
        cached = cache.get(self._keys)
        self.done = {i: cached[key] for i, key in enumerate(self._keys) if key in cached}
        self.has_worked = bool(self.done)
        self.done |= {i: p.text for i, p in enumerate(passages) if not _needs_translating(p.text)}
        self.failed: dict[int, Failure] = {}
        self._stopped: Failure | None = None
        self._outages = self._bad_batches = 0
        self.was_cut_off = False

    def stop(self, cause: Failure) -> None:
        self._stopped = self._stopped or cause

    def batches(self) -> list[list[int]]:
        """Gather neighbours, so that a request reads as one stretch of the book."""
        batches: list[list[int]] = []
        for index in (index for index in range(len(self._passages)) if index not in self.done):
            last = batches[-1] if batches else []
            size = sum(len(self._passages[i].text) for i in (*last, index))
            if (
                last[-1:] == [index - 1]
                and len(last) < self._engine.batch
                and size <= _MOST_CHARACTERS
            ):
                last.append(index)
            else:
                batches.append([index])
        return batches

    def attempt(self, batch: list[int]) -> None:
        # A model that cannot keep paragraphs apart would be paid twice for each.
        if len(batch) > 1 and self._bad_batches < _MOST_BAD_BATCHES and not self._stopped:
            is_good = self._together(batch)
            self._bad_batches = 0 if is_good else self._bad_batches + 1
        for index in (index for index in batch if index not in self.done):
            try:
                self._keep(index, self._alone(index, self._passages[index].text))
            except Failure as failure:
                self.failed[index] = failure
                if not self.has_worked and len(self.failed) >= _MOST_VAIN_FAILURES:
                    self.stop(Failure("the model failed on everything before"))

    def _together(self, batch: list[int]) -> bool:
        """Keep the paragraphs that come back sound. Return whether there were any."""
        try:
            found = self._ask(batch[0], [self._passages[index] for index in batch])
        except Failure:
            return False
        for index, text in zip(batch, found, strict=True):
            with suppress(Failure):
                self._keep(index, self._task.accept(self._passages[index].text, text))
        return any(index in self.done for index in batch)

    def _alone(self, index: int, text: str, tries: int = 2) -> str:
        halves = _halves(text)
        if len(text) <= _MOST_CHARACTERS or not halves:
            try:
                [found] = self._ask(index, [replace(self._passages[index], text=text)])
                return self._task.accept(text, found)
            except Failure as failure:
                tries -= 1
                if not tries or isinstance(failure, Outage):
                    raise
                if not (halves and isinstance(failure, CutShort)):
                    return self._alone(index, text, tries)
        return self._task.joiner.join(self._alone(index, half, tries) for half in halves)

    def _ask(self, first: int, passages: list[SourceParagraph]) -> list[str]:
        if self._stopped:
            raise self._stopped.with_traceback(None)
        recent = range(max(0, first - _CONTEXT_PASSAGES * self._task.is_prose), first)
        before = [(_tail(self._passages[i].text), _tail(self.done.get(i, ""))) for i in recent]
        tokens = self._task.tokens_a_character * sum(len(passage.text) for passage in passages)
        try:
            reply = self._engine.complete(
                compose(self._task, passages, before), int(tokens) + _SPARE_TOKENS * len(passages)
            )
        except Outage as outage:
            # A filter may refuse a whole scene, but only a mistake refuses everything.
            self._outages += not (isinstance(outage, Refusal) and self.has_worked)
            if self._outages >= _MOST_OUTAGES:
                self.was_cut_off = True
                self.stop(outage)
            raise
        self._outages = 0
        return replies.paragraphs(reply, len(passages), self._task.joiner)

    def _keep(self, index: int, text: str) -> None:
        self._cache.put(self._keys[index], text)
        self.done[index] = text
        self.has_worked = True


def _tail(text: str) -> str:
    return text if len(text) <= _CONTEXT_CHARACTERS else f"…{text[-_CONTEXT_CHARACTERS:]}"


def _halves(text: str) -> list[str]:
    """Cut a text at the sentence end nearest its middle, if it has one."""
    cuts = [found.end() for found in _BREAK.finditer(text) if found.end() < len(text)]
    cut = min(cuts, key=lambda at: abs(at - len(text) / 2), default=0)
    return [text[:cut].strip(), text[cut:]] if cut else []
