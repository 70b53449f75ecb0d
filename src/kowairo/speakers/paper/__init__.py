"""The method of Tohda and Yoshinaga: sieves, six features, a learned metric and k-means.

The metric is Xing, Ng, Jordan and Russell's Mahalanobis metric learning for clustering (MMC).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans

from kowairo.analysis import Quote
from kowairo.arrays import Floats, Ints
from kowairo.cast.people import Cast
from kowairo.english import lexicon
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import MentionKind
from kowairo.mentions.tags import Tag
from kowairo.speakers import decoder
from kowairo.speakers.decoder import Odds
from kowairo.speakers.paper.features import Parser, describe, entities, entity_of
from kowairo.speakers.sieves import sift

Matrix = NDArray[np.float64]

# MMC bounds the summed squared distance within classes. That bound, as a share of its starting
# value, and the stopping rule are metric-learn's, since the result depends on them.
_BOUND = 0.01
_STEPS, _FIRST_STEP, _TOLERANCE = 100, 0.1, 1e-3


def learn_metric(vectors: Floats, labels: Ints) -> Matrix:
    """Return L, such that `vectors @ L.T` are in the learned space."""
    points, same = vectors.astype(np.float64), labels[:, None] == labels
    within = _scatter(points, same.astype(np.float64))
    if same.all() or np.trace(within) < 1e-9:
        return np.eye(points.shape[1])
    bound = _BOUND * np.trace(within)
    metric = _project(np.eye(len(within)), within, bound)
    objective, gradient = _objective(points, ~same, metric, within)
    step = _FIRST_STEP
    for _ in range(_STEPS):
        if step * np.linalg.norm(gradient) < _TOLERANCE * np.linalg.norm(metric):
            break
        trial = _project(metric + step * gradient, within, bound)
        new_objective, new_gradient = _objective(points, ~same, trial, within)
        if new_objective > objective:
            metric, objective, gradient, step = trial, new_objective, new_gradient, step * 1.05
        else:
            step /= 2
    return _root(metric)


def _scatter(points: Matrix, weights: Matrix) -> Matrix:
    """Return the weighted sum, over pairs, of the outer product of their difference."""
    scatter: Matrix = points.T @ (np.diag(weights.sum(1)) - weights) @ points
    return scatter


def _objective(
    points: Matrix, differ: NDArray[np.bool_], metric: Matrix, within: Matrix
) -> tuple[float, Matrix]:
    """Return the summed distance between classes, and its unit gradient along the constraint."""
    distances = squareform(pdist(points @ _root(metric).T))
    gradient = _scatter(points, differ / np.maximum(distances, 1e-6))
    gradient -= np.vdot(gradient, within) / np.vdot(within, within) * within
    return float(distances[differ].sum()), gradient / max(float(np.linalg.norm(gradient)), 1e-9)


def _root(metric: Matrix) -> Matrix:
    """Return L such that `L.T @ L` is the positive semi-definite matrix nearest to `metric`."""
    values, axes = np.linalg.eigh(metric)
    root: Matrix = (axes * np.sqrt(values.clip(0))).T
    return root


def _project(metric: Matrix, within: Matrix, bound: float) -> Matrix:
    """Return the nearest matrix that meets both constraints, by a search for its multiplier."""
    unit = within / np.linalg.norm(within)

    def shrunk(by: float) -> Matrix:
        root = _root(metric - by * unit)
        return root.T @ root

    def excess(by: float) -> float:
        return float(np.vdot(shrunk(by), within)) - bound

    if excess(0) <= 0:
        return shrunk(0)
    enough = 1.0
    while excess(enough) > 0:
        enough *= 4
    return shrunk(brentq(excess, 0, enough, rtol=1e-3))


def _restricted(tag: Tag, names: dict[Name, int]) -> Tag | None:
    """Return a tag as the paper's first two sieves may use it (section 4.2), or None.

    The trigram sieve takes only a listed name or a pronoun. The dependency sieve also takes a
    kinship noun, so such a tag is marked as not adjacent, which passes it on to that sieve.
    """
    subject = tag.subject
    if subject.kind == MentionKind.NAME:
        return tag if subject.name in names else None
    if subject.kind == MentionKind.DESCRIPTION:
        is_kin = subject.name.parts[-1] in lexicon.KIN_NOUNS
        return tag._replace(adjacent=False) if is_kin else None
    return tag


class PaperMethod:
    """Both stages, on a reading that was made with the parser's `subject_of`."""

    def __init__(self, reading: Reading, cast: Cast, parser: Parser) -> None:
        self._reading, self._cast = reading, cast
        self.entities = entities(reading, cast)
        tags = [tag and _restricted(tag, self.entities) for tag in reading.tags]
        self.links = sift(replace(reading, tags=tags))
        self.features = describe(reading, self.links, self.entities, parser)
        self._named = {
            quote: link.mention
            for quote, link in enumerate(self.links)
            if link and entity_of(link.mention, self.entities) is not None
        }

    def embed(self, features: Sequence[Floats]) -> Floats:
        """Join some features, in the space learned from the quotes whose mention is a name."""
        vectors = np.hstack(features)
        labels = np.array([self.entities[mention.name] for mention in self._named.values()])
        metric = learn_metric(vectors[list(self._named)], labels)
        return (vectors @ metric.T).astype(np.float32)

    def cluster(self, points: Floats, seed: int = 0) -> Ints:
        """Return each quote's cluster. There is one for each entity, if there are enough quotes."""
        k = min(max(len(self.entities), 1), len(np.unique(points.round(3), axis=0)))
        return np.asarray(KMeans(k, n_init=10, random_state=seed).fit_predict(points), np.int64)

    def settle(self) -> list[Quote]:
        """Cluster on all six features, and name each cluster."""
        points = self.embed(self.features)
        clusters = self.cluster(points).tolist()
        names = {c: self._name(points, np.equal(clusters, c).nonzero()[0]) for c in set(clusters)}
        odds = {quote: names[cluster] for quote, cluster in enumerate(clusters)}
        return list(decoder.decide(self._reading, self._cast, self.links, odds).values())

    def _name(self, points: Floats, members: Ints) -> Odds:
        """Put a cluster to the vote of its named quotes, or else of the nearest one outside it."""
        voters = [quote for quote in members.tolist() if quote in self._named]
        if self._named and not voters:
            distances = np.linalg.norm(points - points[members].mean(0), axis=1)
            voters = [min(self._named, key=lambda quote: distances[quote])]
        people = (self._cast.who(self._named[quote]) for quote in voters)
        votes = Counter(person for person in people if person is not None)
        return Odds([(person, n / (votes.total() + 1)) for person, n in votes.most_common()])
