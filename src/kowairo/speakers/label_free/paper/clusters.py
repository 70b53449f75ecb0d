"""The paper's second stage: k-means under the learned metric, and a name for each cluster."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from kowairo.analysis import Quote
from kowairo.arrays import Floats, Ints
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers import verdicts
from kowairo.speakers.label_free.paper.features import describe, entities, entity_of
from kowairo.speakers.label_free.paper.mmc import learn_metric
from kowairo.speakers.label_free.paper.parser import Parser
from kowairo.speakers.sieves import sift
from kowairo.speakers.verdicts import Odds


class PaperMethod:
    """Both stages, on a reading that was made with the parser's `subject_of`."""

    def __init__(self, reading: Reading, cast: Cast, parser: Parser) -> None:
        self._reading, self._cast = reading, cast
        self.links = sift(reading)
        self.entities = entities(reading, cast)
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
        return list(verdicts.decide(self._reading, self._cast, self.links, odds).values())

    def _name(self, points: Floats, members: Ints) -> Odds:
        """Put a cluster to the vote of its named quotes, or else of the nearest one outside it."""
        voters = [quote for quote in members.tolist() if quote in self._named]
        if self._named and not voters:
            distances = np.linalg.norm(points - points[members].mean(0), axis=1)
            voters = [min(self._named, key=lambda quote: distances[quote])]
        people = (self._cast.who(self._named[quote]) for quote in voters)
        votes = Counter(person for person in people if person is not None)
        return Odds([(person, n / (votes.total() + 1)) for person, n in votes.most_common()])
