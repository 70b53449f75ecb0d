"""Getting every passage translated by a model that sometimes fails.

A general model is asked for a scene, and then for whatever was wrong in its reply. What still
fails is asked for a paragraph at a time in the plain form, and in halves if that is cut short.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple, TypeVar

from kowairo.english.sentences import SENTENCE_END
from kowairo.errors import KowairoError
from kowairo.patterns import regex
from kowairo.translation import replies
from kowairo.translation.cache import Cache, key_of
from kowairo.translation.engine import (
    MOST_OUTAGES,
    ChatEngine,
    CutShort,
    Engine,
    Failure,
    Outage,
    Pending,
    Refusal,
    Request,
    Withheld,
    each,
    objects,
)
from kowairo.translation.prompts import (
    Scene,
    SourceParagraph,
    Task,
    Translated,
    plain_prompt,
    scene_prompt,
)

_PLAIN_CHARACTERS = 2000
_CONTEXT_PASSAGES = 3
_CONTEXT_CHARACTERS = 200
_MENDS_A_REQUEST = 12
_SPARE_TOKENS = 64
_MOST_VAIN_FAILURES = 20
_MOST_BAD_BATCHES = 3
_STOCK_SOURCES, _STOCK_SPREAD = 3, 3
"""A text is a suspected stock reply once this many sources, of this ratio of lengths, get it."""
_SEAM_WORTH = 0.1
"""The share of a request's size by which a cut may move to reach a seam one grade better."""
_BREAK = regex(rf"{SENTENCE_END.pattern}|[。！？]+[」』]*+(?!と)")
_NUMERAL = regex(r"(?:[IVXLC]+|\d+)\.?")
_Work = TypeVar("_Work")


class Outcome(NamedTuple):
    translations: dict[int, str]
    failures: dict[int, Failure]
    """The cause for each passage that has no translation."""
    was_cut_off: bool
    """Whether the server stopped answering."""


def keys_of(passages: Sequence[SourceParagraph], task: Task, engine: Engine) -> list[str]:
    """Return each passage's key in the cache. The passage before tells one "Yes." from another."""
    befores = ["", *(passage.text * task.is_prose for passage in passages)]
    common = engine.name, task.language, task.is_prose
    return [
        key_of(*common, before, p.text, p.speakers, p.terms, *p.orders)
        for before, p in zip(befores, passages, strict=False)
    ]


def needs_translating(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _NUMERAL.fullmatch(text)


def pieces(
    passages: Sequence[SourceParagraph], run: range, characters: int, count: int
) -> Iterator[range]:
    """Cut a run into even pieces within two limits, at chapters and scenes where it can."""
    while run:
        ends = list(accumulate(len(passages[index].text) for index in run))
        parts = max(math.ceil(ends[-1] / characters), math.ceil(len(run) / count))
        fitting = [n for n in range(1, min(len(run), count + 1)) if ends[n - 1] <= characters]
        worth = {
            n: _SEAM_WORTH * passages[run[n]].seam - abs(ends[n - 1] * parts / ends[-1] - 1)
            for n in fitting
        }
        size = len(run) if parts <= 1 else max(worth, key=worth.__getitem__, default=1)
        yield run[:size]
        run = run[size:]


class Translator:
    """Translates the `wanted` passages that the cache lacks. The others serve as context."""

    def __init__(
        self,
        passages: Sequence[SourceParagraph],
        task: Task,
        engine: Engine,
        cache: Cache,
        wanted: Collection[int] | None = None,
    ) -> None:
        self.passages, self._task, self._engine, self._cache = passages, task, engine, cache
        self.wanted = sorted(range(len(passages)) if wanted is None else wanted)
        self._chat = engine if task.system and isinstance(engine, ChatEngine) else None
        self._keys = keys_of(passages, task, engine)
        self.done = self._cached(self._keys)
        self._has_worked = bool(self.done)
        self.done |= {
            i: passages[i].text for i in self.wanted if not needs_translating(passages[i].text)
        }
        self._failed: dict[int, Failure] = {}
        self._lengths_of: defaultdict[str, set[int]] = defaultdict(set)
        self._stopped: Failure | None = None
        self._outages = self._bad_batches = 0
        self._was_cut_off = False

    def translate(self, progress: Callable[[float], None] = lambda done: None) -> Outcome:
        """Give every passage a translation or a cause, but for those whose requests are pending."""
        for _ in self._each(self._attempt, self.scenes()):
            progress((len(self.done) + len(self._failed)) / len(self.wanted))
        if self._was_cut_off and not self._has_worked:
            raise KowairoError(f"Nothing could be translated: {self._failed[min(self._failed)]}.")
        return Outcome(self.done, dict(sorted(self._failed.items())), self._was_cut_off)

    def revise(self, faults: Mapping[int, str]) -> dict[int, str]:
        """Ask once more, and only once, for each passage with a fault. Return the new texts."""
        keys = [key_of(key, "revised") for key in self._keys]
        revised = self._cached(keys)

        def attempt(group: list[int]) -> None:
            if asked := [index for index in group if index not in revised]:
                with suppress(Failure, Pending):
                    found = {i: self.done[i] for i in asked}
                    with suppress(CutShort):
                        found |= self._scene(range(len(self.passages)), asked, faults)
                    self._cache.put({keys[i]: text for i, text in found.items()})
                    revised.update(found)

        # Faults are sparse, so those of several scenes share one copy of the instructions.
        faulty = sorted(faults.keys() & self.done.keys())
        step = min(_MENDS_A_REQUEST, self._engine.batch)
        groups = [faulty[at : at + step] for at in range(0, len(faulty), step)]
        list(self._each(attempt, groups) if self._chat else ())
        return revised

    def scenes(self) -> list[range]:
        """Return the pieces of the book that are each one request, whatever is cached."""
        size = self._task.scene_characters if self._chat else _PLAIN_CHARACTERS
        wanted = set(self.wanted)
        starts = [index for index in self.wanted if index - 1 not in wanted]
        stops = [index + 1 for index in self.wanted if index + 1 not in wanted]
        return [
            piece
            for run in map(range, starts, stops)
            for piece in pieces(self.passages, run, size, self._engine.batch)
        ]

    def _cached(self, keys: Sequence[str]) -> dict[int, str]:
        """An older release's cache may hold replies that would not be accepted now."""
        cached, found = self._cache.get(keys), {}
        for index in (index for index in self.wanted if keys[index] in cached):
            with suppress(Failure):
                found[index] = self._task.accept(self.passages[index].text, cached[keys[index]])
        return found

    def _each(self, attempt: Callable[[_Work], None], work: Sequence[_Work]) -> Iterator[None]:
        try:
            yield from each(self._engine, attempt, work)
        except BaseException:
            self._stopped = Outage("the run was interrupted")
            raise

    def _attempt(self, scene: range) -> None:
        with suppress(Pending):
            # A model that cannot keep paragraphs apart would be paid twice for each.
            if self._missing(scene) and self._bad_batches < _MOST_BAD_BATCHES:
                self._together(scene)
            for index in self._missing(scene):
                with suppress(Pending):
                    self._alone(index)

    def _missing(self, scene: range) -> list[int]:
        return [index for index in scene if index not in self.done]

    def _together(self, scene: range, tries: int = 2) -> None:
        asked = self._missing(scene)
        if not asked or (len(asked) == 1 and not self._chat):
            return
        try:
            found = self._scene(scene, asked) if self._chat else self._batch(asked)
        except Failure as failure:
            # Too long a reply, or one paragraph that a filter stops, should not sink the rest.
            is_local = isinstance(failure, CutShort | Refusal)
            if is_local and self._chat and len(asked) > 1 and not self._stopped:
                middle = scene.index(asked[len(asked) // 2])
                try:
                    self._together(scene[:middle], tries)
                except Pending:
                    self._together(scene[middle:], tries)  # Both halves go in one batch.
                    raise
                self._together(scene[middle:], tries)
                return
            found, tries = {}, 0 if isinstance(failure, Outage) or is_local else tries
        self._keep(found)
        if self._chat and tries > 1 and self._missing(scene):
            self._together(scene, tries - 1)
        elif len(asked) > 1:
            self._bad_batches = 0 if found else self._bad_batches + 1

    def _scene(
        self, scene: range, asked: Sequence[int], faults: Mapping[int, str] | None = None
    ) -> dict[int, str]:
        """Ask a general model for some of a scene. Return the paragraphs that come back sound."""
        near = {index + step for index in asked for step in (-2, -1, 0, 1)}
        lines: list[SourceParagraph | str] = []
        for index in sorted(index for index in near if 0 <= index < scene.stop):
            if index in asked:
                lines.append(self.passages[index])
            else:
                # Only this scene's translations are shown, so a request is the same in every run.
                known = self.done.get(index) if index in scene else None
                lines.append(_tail(known or self.passages[index].text))
        mends = {n: f"{self.done[i]} — {faults[i]}" for n, i in enumerate(asked, 1) if faults}
        sources = [self.passages[index].text for index in asked]
        now = [self._keys[index] for index in asked]
        then = now if faults else self._as_asked(sources, now)
        topic = key_of(then, bool(faults))
        prompt = scene_prompt(lines, mends)
        reply = self._ask(Request(prompt, self._limit(sources), self._task.system, Scene, topic))
        found = self._sound(asked, self._paragraphs(reply, sources))
        return {
            i: found[i]
            for i, key in zip(asked, then, strict=True)
            if i in found and key == self._keys[i]
        }

    def _paragraphs(self, reply: str, sources: Sequence[str]) -> list[str]:
        """Not every server enforces a schema, so the JSON may be broken, or a numbered list."""
        with suppress(Failure):
            if texts := [(entry.n, entry.text) for entry in objects(reply, Translated)]:
                return replies.by_number(texts, sources, self._task.joiner)
            if "{" not in reply:
                return replies.paragraphs(reply, sources, self._task.joiner)
        return [""] * len(sources)

    def _as_asked(self, sources: Sequence[str], keys: list[str]) -> list[str]:
        """Return the keys that these paragraphs had when they were asked for.

        The user may change a name or a voice while a batch runs. Its replies still hold for the
        paragraphs that the change does not touch.
        """
        assert self._chat is not None
        record = key_of(self._engine.name, "asked", sources)
        earlier = self._cache.get([record]).get(record, "").split()
        self._cache.put({record: " ".join(keys)})
        return earlier if self._chat.is_answered(key_of(earlier, False)) else keys

    def _batch(self, asked: Sequence[int]) -> dict[int, str]:
        return self._sound(asked, self._plain(asked[0], [self.passages[i] for i in asked]))

    def _sound(self, asked: Sequence[int], texts: Sequence[str]) -> dict[int, str]:
        sources = [self.passages[index].text for index in asked]
        unfaithful, found = self._unfaithful(sources, texts), {}
        for place, (index, source, text) in enumerate(zip(asked, sources, texts, strict=True)):
            if place not in unfaithful:
                with suppress(Failure):
                    found[index] = self._task.accept(source, text)
        return found

    def _unfaithful(self, sources: Sequence[str], texts: Sequence[str]) -> set[int]:
        for source, text in zip(sources, texts, strict=True):
            self._lengths_of[text].add(len(source))
        stock = {
            text
            for text in texts
            if len(lengths := self._lengths_of[text]) >= _STOCK_SOURCES
            and max(lengths) >= _STOCK_SPREAD * min(lengths)
        }
        return replies.unfaithful(sources, texts, stock) if self._task.is_prose else set()

    def _alone(self, index: int) -> None:
        try:
            self._keep({index: self._in_parts(index, self.passages[index].text)})
        except Failure as failure:
            self._failed[index] = failure
            if not self._has_worked and len(self._failed) >= _MOST_VAIN_FAILURES:
                self._stopped = self._stopped or Failure("the model failed on everything before")

    def _in_parts(self, index: int, text: str, tries: int = 2) -> str:
        halves = _halves(text)
        if len(text) <= _PLAIN_CHARACTERS or not halves:
            try:
                [found] = self._plain(index, [replace(self.passages[index], text=text)])
                found = self._task.accept(text, found)
                if self._unfaithful([text], [found]):
                    raise Failure(replies.UNFAITHFUL)
                return found
            except Failure as failure:
                tries -= 1
                if not tries or isinstance(failure, Outage):
                    raise
                if not (halves and isinstance(failure, CutShort)):
                    return self._in_parts(index, text, tries)
        return self._task.joiner.join(self._in_parts(index, half, tries) for half in halves)

    def _plain(self, first: int, passages: Sequence[SourceParagraph]) -> list[str]:
        recent = range(max(0, first - _CONTEXT_PASSAGES * self._task.is_prose), first)
        before = [(_tail(self.passages[i].text), _tail(self.done.get(i, ""))) for i in recent]
        sources = [passage.text for passage in passages]
        prompt, topic = plain_prompt(self._task, passages, before), (self._keys[first], sources)
        request = Request(prompt, self._limit(sources), topic=key_of(*topic))
        try:
            reply = self._ask(request)
        except Withheld:
            if not before:
                raise
            # What the filter objects to may be the context.
            reply = self._ask(request._replace(prompt=plain_prompt(self._task, passages, [])))
        return replies.paragraphs(reply, sources, self._task.joiner)

    def _limit(self, sources: Sequence[str]) -> int:
        tokens = self._task.tokens_a_character * sum(map(len, sources))
        return int(tokens) + _SPARE_TOKENS * len(sources)

    def _ask(self, request: Request) -> str:
        if self._stopped:
            raise self._stopped.with_traceback(None)
        try:
            if isinstance(self._engine, ChatEngine):
                reply = self._engine.chat(request)
            else:
                reply = self._engine.complete(request.prompt, request.most_tokens)
        except Outage as outage:
            # A filter may refuse a whole scene, but only a mistake refuses everything.
            is_excused = self._has_worked or isinstance(outage, Withheld)
            self._outages += not (isinstance(outage, Refusal) and is_excused)
            if self._outages >= MOST_OUTAGES:
                self._was_cut_off = True
                self._stopped = self._stopped or outage
            raise
        self._outages = 0
        return reply

    def _keep(self, found: Mapping[int, str]) -> None:
        self._cache.put({self._keys[index]: text for index, text in found.items()})
        self.done |= found
        self._has_worked |= bool(found)


def _tail(text: str) -> str:
    return text if len(text) <= _CONTEXT_CHARACTERS else f"…{text[-_CONTEXT_CHARACTERS:]}"


def _halves(text: str) -> list[str]:
    """Cut a text at the sentence end nearest its middle, if it has one."""
    cuts = [found.end() for found in _BREAK.finditer(text) if found.end() < len(text)]
    cut = min(cuts, key=lambda at: abs(at - len(text) / 2), default=0)
    return [text[:cut].strip(), text[cut:]] if cut else []
