"""A language model's second opinion on an analysis: its cast, and then its doubtful lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from kowairo import files
from kowairo.analysis import Analysis, Progress
from kowairo.analysis.consultation import Consultation
from kowairo.consultation import lines
from kowairo.corrections import consultation
from kowairo.corrections.editor import Model, shipped_model
from kowairo.errors import KowairoError, Waiting
from kowairo.files import StrPath, storage
from kowairo.translation import casting, choose_engine
from kowairo.translation.cache import key_of
from kowairo.translation.engine import ChatEngine, Request, ask_round
from kowairo.translation.request_files import RequestFiles
from kowairo.voices.inference import with_current_voices

__all__ = ["Consulted", "Difference", "changes", "consult", "undo"]

BUDGET = 0.3
_LEAST_BUDGET = 12_000
"""In characters. By default a short story is sent whole, since a third of it would tell little."""
_CAST_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Consulted:
    analysis: Analysis
    sent: int = 0
    """The characters in the requests, instructions included."""
    notes: tuple[str, ...] = ()


class Difference(NamedTuple):
    """Something that a consultation changed."""

    subject: str
    """A character's name, or the words of a line."""
    before: str
    after: str
    quote: int | None = None


def consult(
    analysis: StrPath | Analysis,
    *,
    server: str | None = None,
    requests: StrPath | None = None,
    model: str | ChatEngine | None = None,
    budget: float | None = None,
    announce: Callable[[str], None] = lambda message: None,
    progress: Progress = lambda stage, done: None,
    decider: Model = shipped_model,
) -> Consulted:
    """Ask `model`, on `server` or through files in `requests`. An analysis file is updated.

    `budget` is the most to send, as a share of the story; `announce` is told how much that is
    before anything is sent. Raises `Waiting` while request files lack replies.
    """
    if budget is not None and not 0 < budget <= 1:
        raise KowairoError("The budget must be a share of the book, above 0% and up to 100%.")
    if server is None and requests is None and not isinstance(model, ChatEngine):
        raise KowairoError("Name a model with --server URL --model NAME, or give --requests DIR.")
    engine = model if isinstance(model, ChatEngine) else choose_engine(server, model, requests)
    assert isinstance(engine, ChatEngine)
    old = storage.opened(analysis)
    if old.language != "en" or not old.quotes:
        raise KowairoError("There is nothing to ask about: this is no English book with speech.")
    if said := old.corrections.consultation:
        note = f"{said.model} has been consulted already; to ask again, first run with --undo."
        return Consulted(old, notes=(note,))
    size = sum(end - start for start, end in old.paragraphs)
    room = round(budget * size) if budget else max(round(BUDGET * size), _LEAST_BUDGET)
    announce(f"Up to {room:,} characters will be sent. The story has {size:,}.")
    with _as_first_asked(old, engine) as asked:
        said, sent, notes = _ask(asked, engine, room, progress)
    progress("Deciding again", 0)

    def answered(now: Analysis) -> Analysis:
        if now.corrections.consultation:
            return now  # Another run has finished first.
        is_unchanged = (now.text, now.characters) == (asked.text, asked.characters)
        answers = said if is_unchanged else consultation.carried(said, asked, now)
        return consultation.apply(now, answers, decider)

    return Consulted(_updated(analysis, answered), sent, tuple(notes))


def undo(analysis: StrPath | Analysis) -> Analysis:
    """Take back a consultation, keeping the user's corrections. An analysis file is updated."""
    if storage.opened(analysis).corrections.consultation is None:
        raise KowairoError("There is nothing to undo: no model has been consulted on this book.")
    return _updated(analysis, consultation.undo)


def changes(analysis: StrPath | Analysis) -> list[Difference]:
    """List what a consultation changed, and the user has not set since: the cast, then lines."""
    analysis = storage.opened(analysis)
    if (said := analysis.corrections.consultation) is None:
        return []
    people, quotes = consultation.former(analysis)
    now = {character.id: character for character in analysis.characters}
    names: dict[str | None, str] = {c.id: c.name for c in (*people, *analysis.characters)}
    heirs = {p.id: p.same_as for p in said.profiles if p.same_as and p.id not in now}
    found = [
        Difference(names[id], "", f"same as {names.get(to, to)}")
        for id, to in heirs.items()
        if id in names
    ]
    for old in (old for old in people if old.id in now):
        pairs = (old.gender, now[old.id].gender), (old.age, now[old.id].age)
        found += [Difference(old.name, before, after) for before, after in pairs if before != after]
    found += [
        Difference(now[id].name, "", "added") for id in sorted(now.keys() - {c.id for c in people})
    ]
    before = {quote.spans: quote.speaker for quote in quotes}
    for index, quote in enumerate(analysis.quotes):
        was = before.get(quote.spans, quote.speaker)
        if not quote.confirmed and heirs.get(was or "", was) != quote.speaker:
            old_name, new_name = (names.get(id, "unknown") for id in (was, quote.speaker))
            found.append(Difference(quote.words(analysis.text), old_name, new_name, index))
    return found


@contextmanager
def _as_first_asked(analysis: Analysis, engine: ChatEngine) -> Iterator[Analysis]:
    """Keep an analysis, without its text, beside the request files for as long as they wait.

    The user may go on correcting it while a batch runs. That would change the questions, and the
    replies that were paid for would answer none of them.
    """
    if not isinstance(engine, RequestFiles):
        yield analysis
        return
    path = engine.folder / f"consulting-{key_of(analysis.text)[:12]}.json"
    with suppress(OSError, msgspec.DecodeError):
        kept = msgspec.json.decode(path.read_bytes(), type=Analysis)
        analysis = replace(kept, text=analysis.text)
    try:
        yield analysis
    except Waiting:
        files.write_bytes(path, msgspec.json.encode(replace(analysis, text="")))
        raise
    path.unlink(missing_ok=True)


def _ask(
    analysis: Analysis, engine: ChatEngine, room: int, progress: Progress
) -> tuple[Consultation, int, list[str]]:
    first = casting.cast_requests(analysis, {}, room=min(casting.ROOM, int(_CAST_SHARE * room)))
    first = first if _size(first) <= room / 2 else []
    cast = casting.cast_round(analysis, engine, first, progress=partial(progress, "The cast"))
    recast = consultation.recast(analysis, cast.profiles)
    questions = lines.questions(recast, cast.profiles, room - _size(first))
    second = [question.request for question in questions]
    if not (first or second):
        raise KowairoError(f"A budget of {room:,} characters is too small for any question.")
    replies = ask_round(engine, second, partial(progress, "Doubtful lines"))
    failures = [reply for reply in (cast.failure, *replies) if isinstance(reply, Exception)]
    if len(failures) == len(first) + len(second):
        raise KowairoError(f"The model gave no answer: {failures[-1]}.")
    answers = tuple(lines.answers(recast, questions, replies))
    said = Consultation(
        model=engine.name, setting=cast.setting, profiles=cast.profiles, answers=answers
    )
    notes = [f"Requests with no answer: {len(failures)} ({failures[0]})."] if failures else []
    return said, _size([*first, *second]), notes


def _size(requests: list[Request]) -> int:
    return sum(len(request.system) + len(request.prompt) for request in requests)


def _updated(analysis: StrPath | Analysis, change: Callable[[Analysis], Analysis]) -> Analysis:
    """A file is read again, since the user may have corrected it while the model was answering."""
    if isinstance(analysis, Analysis):
        return with_current_voices(change(analysis))
    with storage.locked(Path(analysis)):
        new = with_current_voices(change(storage.load(analysis)))
        storage.write(new, Path(analysis))
    return new
