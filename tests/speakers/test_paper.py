import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import kowairo
from kowairo import KowairoError, readers
from kowairo.cast.discovery import find_cast
from kowairo.cli import main
from kowairo.mentions import read
from kowairo.quotes import find_quotes
from kowairo.speakers.sieves import Sieve

EXAMPLE = Path(__file__).parents[2] / "examples" / "the-lantern.txt"
PACKAGE = "kowairo.speakers.paper"


def module(name=""):
    pytest.importorskip("spacy")
    pytest.importorskip("sklearn")
    return importlib.import_module(f"{PACKAGE}.{name}".rstrip("."))


@pytest.fixture
def parser():
    found = module("features")
    pytest.importorskip(found.MODEL)
    return found


def test_a_missing_extra_is_named(monkeypatch):
    for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(KowairoError, match=r"pip install '\.\[paper\]'"):
        kowairo.analyze(EXAMPLE, method="paper")


def test_a_missing_model_is_named(monkeypatch):
    found = module("features")
    monkeypatch.setattr(found, "MODEL", "no_such_model")
    found._load.cache_clear()
    with pytest.raises(KowairoError, match="spacy download no_such_model"):
        kowairo.analyze(EXAMPLE, method="paper")


def test_formality_subtracts_the_contextual_classes():
    f_measure = module("features").f_measure
    assert f_measure(["ARTICLE", "ADJ", "NOUN", "ADP"]) == 100
    assert f_measure(["INTJ", "PRON", "VERB", "ADV"]) == 0
    assert f_measure(["PRON", "VERB", "NOUN", "CCONJ"]) == 37.5


def test_the_metric_turns_to_the_direction_that_parts_the_labels():
    labels = np.arange(60) % 2
    points = np.random.default_rng(0).normal(size=(60, 3)) * [0.1, 5, 5]
    points[:, 0] += labels
    metric = module().learn_metric(points, labels)
    lengths = np.linalg.norm(metric, axis=0)
    assert lengths[0] > 5 * lengths[1:].max()


@pytest.mark.parametrize("labels", [[], [0, 0], [0, 1]])
def test_the_metric_is_plain_without_both_kinds_of_pair(labels):
    metric = module().learn_metric(np.eye(2)[: len(labels)], np.array(labels))
    assert (metric == np.eye(2)).all()


def test_both_stages_on_a_short_exchange(parser):
    book = readers.from_text(
        'Nora Penhale, who had been watching Tom all evening, quietly said, "Go home, Tom."\n\n'
        '"I will not go," said Tom.'
    )
    parsed = parser.Parser(book)
    reading = read(book, find_quotes(book), subject_of=parsed.subject_of)
    paper = module().PaperMethod(reading, find_cast(reading), parsed)
    assert [(link.mention.name.parts, link.sieve) for link in paper.links] == [
        (("nora", "penhale"), Sieve.DEPENDENCY),
        (("tom",), Sieve.TRIGRAM),
    ]
    features = paper.features
    assert features.emb.shape == features.men_emb.shape == (2, 50)
    assert features.wc.tolist() == [[3], [4]]
    assert features.near.tolist() == features.within.tolist() == [[1, 1], [0, 1]]
    assert [quote.speaker for quote in paper.settle()] == ["nora-penhale", "tom"]


@pytest.mark.usefixtures("parser")
def test_the_result_is_an_ordinary_analysis(tmp_path):
    analysis, output = kowairo.analyze(EXAMPLE, method="paper"), tmp_path / "lantern.json"
    assert main(["analyze", str(EXAMPLE), "--method", "paper", "-o", str(output)]) == 0
    assert kowairo.load(output) == analysis
    named = {quote.speaker for quote in analysis.quotes}
    assert len(named) > 1 and named <= {character.id for character in analysis.characters}


@pytest.mark.parametrize(
    ("subject", "sieve"),
    [
        ("Nora", Sieve.TRIGRAM),
        ("she", Sieve.TRIGRAM),
        ("I", Sieve.TRIGRAM),
        ("her father", Sieve.DEPENDENCY),
        ("the old sailor", Sieve.SINGLE_MENTION),
    ],
)
def test_the_first_two_sieves_take_only_the_subjects_that_the_paper_allows(parser, subject, sieve):
    book = readers.from_text(f'"It is late," said Nora.\n\n"Go home," {subject} said.')
    parsed = parser.Parser(book)
    reading = read(book, find_quotes(book), subject_of=parsed.subject_of)
    assert module().PaperMethod(reading, find_cast(reading), parsed).links[1].sieve == sieve
