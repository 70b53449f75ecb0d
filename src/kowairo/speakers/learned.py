"""A folder of trained weights, and correcting the CRF's prior potentials with its networks."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from kowairo.arrays import Floats
from kowairo.cast import model as cast_model
from kowairo.cast.model import CastModel
from kowairo.cast.referents import INDEFINITE, is_vague
from kowairo.errors import KowairoError
from kowairo.mentions import signature
from kowairo.mentions.records import MentionKind
from kowairo.mentions.syntax import is_introduced
from kowairo.networks import Network, network
from kowairo.processes import cores
from kowairo.speakers import windows
from kowairo.speakers.crf import Potentials
from kowairo.speakers.decoder import Calibration, Decoder
from kowairo.speakers.script import Script
from kowairo.speakers.windows import LENGTH, BookFeatures, FeatureBuilder, Window

SHIPPED = Path(__file__).parent.parent / "weights"
QUICK, CAREFUL = "quick.onnx", "careful.onnx"
MANIFEST = "manifest.json"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    command: str
    credits: list[str]
    novels: list[str]
    """The labelled novels that the weights have seen."""
    with_cast: Calibration
    without_cast: Calibration


class Model:
    """Each network is loaded when it is first needed.

    One goes from a batch of windows to the log weights of a CRF: [windows, events, candidates,
    presence + speaking + listening], and [windows, events, transitions].
    """

    def __init__(self, folder: Path) -> None:
        for name in MANIFEST, cast_model.FILE, QUICK:
            if not (folder / name).is_file():
                raise KowairoError(f"{folder} is not a folder of speaker weights: it lacks {name}.")
        self._folder = folder
        self.manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        self.cast = CastModel.load(folder / cast_model.FILE)

    @cached_property
    def quick(self) -> Network:
        return network(self._folder / QUICK, is_threaded=False)

    @cached_property
    def careful(self) -> Network:
        return network(self._folder / CAREFUL, is_threaded=False)

    def calibration(self, with_cast: bool) -> Calibration:
        return self.manifest.with_cast if with_cast else self.manifest.without_cast


@lru_cache(maxsize=2)
def load(folder: Path = SHIPPED) -> Model:
    return Model(folder)


_OVERLAP = 16
_FAST_CLAIM = 5
"""What someone needs to be a candidate in a window, with `fast`."""
_AHEAD = 8
"""The windows that are built ahead, for each thread."""
_EDGE_WEIGHTS = np.minimum(np.minimum(np.arange(LENGTH) + 1, LENGTH - np.arange(LENGTH)), 32) ** 2.0
"""Weight of a window's prediction at each position; lowest at the edges."""
_WALK_ON, _WALKS_IN = 1.5, 0.03
"""What a walk-on gains in log weight at their tag, and their least presence there."""
_SUSPECTED = 0.15
_SIGNED = 6.0
"""What the signer of a letter gains in log weight in each of its paragraphs."""
_ABSENT = 0.05
"""The presence of someone outside a window's candidates, as a share of a stranger's."""


def decoder(script: Script, model: Model, fast: bool, progress: Callable[[float], None]) -> Decoder:
    """Run the networks. The first pass teaches the second who is present, and how they talk."""
    passes = [model.quick] if fast else [model.quick, model.careful]
    builder, potentials = FeatureBuilder(script, model.cast.vocabulary), None
    for number, net in enumerate(passes):

        def report(done: float, before: int = number) -> None:
            progress((before + done) / len(passes))

        potentials = weigh(builder.after(potentials), net, _FAST_CLAIM if fast else -np.inf, report)
        _discount_long_speeches(script, potentials)
        _favour_walk_ons(script, potentials)
        _favour_signers(script, potentials)
        _favour_self_named(script, potentials)
    assert potentials is not None
    vouched = any(person.listed for person in script.cast.people)
    return Decoder(script, potentials, model.calibration(vouched))


def weigh(
    features: BookFeatures, network: Network, least_claim: float, progress: Callable[[float], None]
) -> Potentials:
    """Return the mean of the log weights that the windows give each quote."""
    of_quote = features.timeline.of_quote
    people = np.zeros((3, *features.prior.presence.shape), np.float32)
    transitions, trust = (
        np.zeros_like(features.prior.transitions),
        np.zeros((len(of_quote), 1), np.float32),
    )
    for view, (cells, steps) in _predictions(features, network, least_claim):
        at = of_quote[view.quotes] - view.first
        weight, cells = _EDGE_WEIGHTS[at, None], cells[0, at].transpose(2, 0, 1)
        everyone = np.repeat(cells[..., :1], people.shape[2], 2)
        everyone[0] += np.log(_ABSENT)
        everyone[..., view.people] = cells
        people[:, view.quotes] += weight * everyone
        transitions[view.quotes] += weight * steps[0, at]
        trust[view.quotes] += weight
        progress(view.quotes.stop / len(of_quote))
    people /= trust
    np.exp(people[0], out=people[0])
    return Potentials(np.exp(transitions / trust), *people)


def _discount_long_speeches(script: Script, potentials: Potentials) -> None:
    """Let the later paragraphs of a speech count for less and less: they repeat one opinion."""
    paragraph = 1
    for row, quote in enumerate(script.reading.document.quotes):
        paragraph = paragraph + 1 if quote.continued else 1
        if not script.reading.tags[row]:
            potentials.speaks[row] /= paragraph
            potentials.listens[row] /= paragraph


def _favour_walk_ons(script: Script, potentials: Potentials) -> None:
    """Lean toward "the announcer" as a new person, unless the cast suspects who that is.

    The older books that most training comes from describe their known people far more often.
    """
    cast = script.cast
    suspected = {lesser for (lesser, _), chance in cast.duplicates.items() if chance > _SUSPECTED}
    for row, tag in enumerate(script.reading.tags):
        person = cast.who(tag.subject) if tag else None
        if tag and person is not None and cast.people[person].described and person not in suspected:
            is_indefinite = script.reading.document.lower[tag.subject.first] in INDEFINITE
            if is_indefinite or not any(map(is_vague, cast.people[person].identity.forms)):
                _favour_newcomer(potentials, row, person)


def _favour_signers(script: Script, potentials: Potentials) -> None:
    """Give a letter to whoever signs it. The network takes a signature for a call."""
    reading, first = script.reading, 0
    for row, quote in enumerate(reading.document.quotes):
        first = first if quote.continued else row
        name = signature(reading, row) if quote.continued else None
        if name and (person := script.cast.who(name)) is not None:
            letter = slice(first, row + 1), person
            potentials.speaks[letter] = potentials.speaks[letter[0]].max(1) + _SIGNED
            potentials.presence[letter] = potentials.presence[letter].clip(_WALKS_IN)


def _favour_self_named(script: Script, potentials: Potentials) -> None:
    """Lean toward the Nora of "I'm Nora", whom the network may hardly have met yet."""
    reading = script.reading
    for row, tag in enumerate(reading.tags):
        for name in () if tag and tag.subject.kind == MentionKind.NAME else reading.in_quote(row):
            if (
                name.kind == MentionKind.NAME
                and reading.document.lower[name.stop] in (".", ",", "!")
                and is_introduced(reading.document.lower, name.first)
                and (person := script.cast.who(name)) is not None
            ):
                _favour_newcomer(potentials, row, person)


def _favour_newcomer(potentials: Potentials, row: int, person: int) -> None:
    potentials.speaks[row, person] += _WALK_ON
    potentials.presence[row, person] = max(potentials.presence[row, person], _WALKS_IN)


def _predictions(
    features: BookFeatures, network: Network, least_claim: float
) -> Iterator[tuple[Window, list[Floats]]]:
    """Run windows in other threads, where the GIL is released, while the next ones are built."""
    running: deque[tuple[Window, Future[list[Floats]]]] = deque()
    with ThreadPoolExecutor(cores()) as pool:
        for first in windows.tiling(features, LENGTH - _OVERLAP):
            view = windows.window(features, first, least_claim)
            running.append((view, pool.submit(network, view.inputs())))
            if len(running) > _AHEAD * cores():
                view, result = running.popleft()
                yield view, result.result()
        for view, result in running:
            yield view, result.result()
