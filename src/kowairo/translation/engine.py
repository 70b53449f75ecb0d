"""What a language model must do to be used here, and the ways in which it fails."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from multiprocessing.pool import ThreadPool
from operator import getitem
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

import msgspec

from kowairo.patterns import regex

MOST_OUTAGES = 4
"""After so many requests in a row without an answer, nothing more is asked."""
EMPTY = "the reply was empty"

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Failure(Exception):
    """One request came to nothing. The message is a clause, such as "the reply was empty"."""


class CutShort(Failure):
    """A shorter text may succeed."""

    def __init__(self, cause: str = "the reply was cut short") -> None:
        super().__init__(cause)


class Outage(Failure):
    """The model did not answer, for all the retries."""


class Refusal(Outage):
    """The request was turned down, perhaps for its text alone."""


class Withheld(Refusal):
    """A filter or the model itself objects to the text, so other requests may succeed."""


class Pending(Exception):
    """The request will be written to a file, and its reply read in a later run."""


class Engine(Protocol):
    """A model that is asked in plain text, with the prompt forms of a translation model."""

    name: str
    """Engines of one name share their cached paragraphs."""
    batch: int
    """The most paragraphs in one request."""
    jobs: int
    """The most requests at one time."""

    def complete(self, prompt: str, most_tokens: int) -> str:
        """Return the reply. Raise `Failure`, or `KowairoError` if no request can succeed."""


class Request(NamedTuple):
    prompt: str
    most_tokens: int
    system: str = ""
    """The same from request to request, so that a provider can cache it."""
    shape: type | None = None
    """The type that the reply should be the JSON of."""
    topic: str = ""
    """Tells requests apart in place of their text. Those of one topic accept the same reply."""


@runtime_checkable
class ChatEngine(Engine, Protocol):
    """A general model, which is given whole scenes and answers in JSON."""

    def chat(self, request: Request) -> str:
        """Like `complete`, but it may also raise `Pending`."""

    def is_answered(self, topic: str) -> bool:
        """Whether a reply on this topic has come since an earlier run, and is at hand."""

    def flush(self) -> None:
        """End a round of requests. Raise `Waiting` if any of them is pending."""


def each(
    engine: Engine, ask: Callable[[_Item], _Result], items: Sequence[_Item]
) -> Iterator[_Result]:
    """Map in order, with as many requests in flight as the engine allows."""
    if engine.jobs == 1:
        yield from map(ask, items)
        return
    # Unlike an executor, this pool does not make Ctrl-C wait for the replies in flight.
    with ThreadPool(engine.jobs) as pool:
        yield from pool.imap(ask, items)


def ask_round(
    engine: ChatEngine,
    requests: Sequence[Request],
    progress: Callable[[float], None] = lambda done: None,
) -> list[Any]:
    """Return each reply as its request's shape, or else the `Failure` of a second try."""
    outages: list[Outage] = []

    def ask(request: Request, tries: int = 2) -> Any:
        assert request.shape is not None
        if len(outages) >= MOST_OUTAGES:
            return outages[-1]
        try:
            reply: Any = parsed(engine.chat(request), request.shape)
        except Pending:
            return None
        except Outage as outage:
            outages.extend([outage] * (not isinstance(outage, Refusal)))
            return outage
        except Failure as failure:
            return failure if tries == 1 or isinstance(failure, CutShort) else ask(request, 1)
        outages.clear()
        return reply

    replies = []
    for reply in each(engine, ask, requests):
        replies.append(reply)
        progress(len(replies) / len(requests))
    engine.flush()
    return replies


_THOUGHT_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)[>\]▷]"
_THOUGHT = regex(rf"\A.*(?:[<\[◁]/{_THOUGHT_TAG}|final<\|message\|>)", re.S | re.I)
_OPEN_THOUGHT = regex(rf"[<◁]{_THOUGHT_TAG}|\[THINK\]", re.I)


def without_thought(reply: str) -> str:
    """Drop what a model thought before it answered. Some send only the closing tag."""
    answer = _THOUGHT.sub("", reply)
    if _OPEN_THOUGHT.search(answer):
        raise Failure("the reply was an unfinished thought")
    return answer


def parsed(reply: str, shape: type[_Result]) -> _Result:
    """Return the JSON object in a reply. Whatever stands around it is ignored."""
    for value in objects(reply, shape):
        return value
    raise Failure("the reply was not in the form asked for" if reply.strip() else EMPTY)


def objects(reply: str, shape: type[_Result]) -> Iterator[_Result]:
    """Yield every JSON object of a shape, even from inside JSON that is broken elsewhere."""
    answer = without_thought(reply)
    decoder = json.JSONDecoder(strict=False)
    for start in re.finditer(r'\{\s*"', answer):
        with suppress(ValueError, RecursionError, LookupError, msgspec.ValidationError):
            value, _ = decoder.raw_decode(answer, start.start())
            msgspec.json.encode(value)  # This refuses a lone surrogate, which no file could hold.
            yield _salvaged(value, shape)


def _salvaged(value: Any, shape: type[_Result]) -> _Result:
    """Convert, dropping each part that does not fit. Not every server enforces a schema."""
    while True:
        try:
            return msgspec.convert(value, shape, strict=False)
        except msgspec.ValidationError as error:
            path = re.findall(r"\.(\w+)|\[(\d+)\]", str(error).rpartition(" - at `$")[2])
            if " - at `$" not in str(error):
                raise
            *parents, last = (name or int(index) for name, index in path)
            del reduce(getitem, parents, value)[last]
