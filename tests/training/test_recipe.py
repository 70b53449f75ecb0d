import csv
import re
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest

import kowairo
from kowairo.cast.discovery import find_cast
from kowairo.evaluate import keys
from kowairo.mentions import read
from kowairo.quotes import find_quotes
from kowairo.readers import from_text
from kowairo.speakers import learned, windows
from kowairo.speakers.script import prepare

torch = pytest.importorskip("torch")

from kowairo.networks import network as network_of
from kowairo.training.speakers.augmentation import hide_genders, hide_tags
from kowairo.training.speakers.fitting import batch
from kowairo.training.speakers.network import SpeakerNetwork, save_networks
from kowairo.training.speakers.recipe import Member, Recipe

STORY = (Path(__file__).parents[2] / "examples" / "the-lantern.txt").read_text(encoding="utf-8")


def reading_of(text):
    book = from_text(text)
    return read(book, find_quotes(book))


def test_onnx_gives_what_torch_gives(tmp_path):
    torch.manual_seed(0)
    network = SpeakerNetwork(np.ones((16, 64), np.float32), 16, 2).eval()
    torch.nn.init.normal_(network.people.weight)
    save_networks([network], tmp_path / "net.onnx")
    reading = reading_of(STORY)
    features = windows.FeatureBuilder(prepare(reading, find_cast(reading)), {"said": 9}).after()
    inputs = batch([windows.window(features, first) for first in (0, 5, 9)])
    found = network_of(tmp_path / "net.onnx")({name: x.numpy() for name, x in inputs.items()})
    for ours, theirs in zip(found, network(**inputs), strict=False):
        np.testing.assert_allclose(np.exp(ours), theirs.detach().exp(), atol=1e-4)


def test_hiding_leaves_the_quotes_where_they_were():
    reading = reading_of(
        'Nora came in.\n\n"Late," said Nora.\n\n"Yes," said Felix, rising at last.'
    )
    hidden = hide_tags(reading, find_cast(reading), share=1)
    assert find_quotes(hidden) == list(reading.document.quotes)
    assert "said Nora" not in hidden.text
    assert "he said" in hidden.text


def test_hidden_genders_are_all_he():
    reading = hide_genders(reading_of('"Late," she said, taking her coat.'), share=1)
    assert reading.tags[0].subject.gender == "unknown"
    assert {"he", "his"} <= set(reading.document.lower)
    assert not {"she", "her"} & set(reading.document.lower)


def write_labelled(folder, names, lines=60):
    turns = [(names[n % 3 % 2 + n // 20 % 2], f"Line {n}, I think,") for n in range(lines)]
    text = "\n\n".join(f'"{words}" said {name}.' for name, words in turns)
    spans = [[list(found.span(1))] for found in re.finditer('"(.*)"', text)]
    folder.mkdir(parents=True)
    (folder / "novel_text.txt").write_text(text)
    quotes = [(span, name, "Explicit") for span, (name, _) in zip(spans, turns, strict=True)]
    for file_name, rows in (
        (
            "character_info.csv",
            [("Main Name", "Aliases", "Gender"), *((n, [n], "X") for n in names)],
        ),
        ("quotation_info.csv", [("quoteByteSpans", "speaker", "quoteType"), *quotes]),
    ):
        with (folder / file_name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)


@pytest.fixture
def recipe(tmp_path):
    write_labelled(tmp_path / "pdnc" / "One", ["Nora", "Alice", "Ada"], lines=60)
    write_labelled(tmp_path / "pdnc" / "Two", ["Hugh", "Ivan", "Leon"], lines=55)
    (tmp_path / "pdnc" / "folds.tsv").write_text("novel\tfold\nOne\t0\nTwo\t1\n")
    (tmp_path / "novels").mkdir()
    folders = {name: tmp_path / name for name in ("pdnc", "novels", "work")}
    return Recipe(**folders, command="", members=[Member(16, 1, 1, 1)])


def test_the_recipe_makes_weights_that_run(recipe, tmp_path):
    recipe.run(tmp_path / "weights")
    assert learned.load(tmp_path / "weights").manifest.novels == ["One", "Two"]
    scores = kowairo.evaluate_speakers(recipe.pdnc, folds=str(recipe.work / "folds"))
    assert scores.seen_in_training == []
    assert scores.overall["right"] == 100


@pytest.mark.parametrize(("fold", "lines"), [(0, {55}), (1, {60}), (None, {55, 60})])
def test_a_fold_is_never_shown_to_its_network(recipe, monkeypatch, fold, lines):
    seen = set()

    def fit(network, dataset, *_):
        seen.update(len(example.answers) for epoch in range(3) for example in dataset(epoch))

    monkeypatch.setattr("kowairo.training.speakers.recipe.fit", fit)
    recipe.work.mkdir()
    recipe.tuned(recipe.members[0], fold)
    assert {count for count in seen if count > 40} == lines  # The rest are excerpts.


def test_the_cast_networks_learn_their_keys(recipe, tmp_path):
    people = [
        ("Nora Penhale", ("Nora",), "female", "child"),
        ("Captain Penhale", ("the Captain", "the old man"), "male", "old"),
        ("Mr. Ashby", ("Ashby",), "male", "adult"),
        ("Mrs. Tregear", (), "female", "adult"),
    ]
    cast = [keys.KeyedCharacter(id=n, name=n, aliases=a, gender=g, age=y) for n, a, g, y in people]
    works = [keys.Key(work=f"novels/{n}.txt", characters=tuple(cast)) for n in range(60)]
    for key in works:
        (tmp_path / key.work).write_text(STORY, encoding="utf-8")
    (tmp_path / "keys.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(works))
    recipe.work.mkdir()

    def encode(words):
        return np.random.default_rng(0).normal(size=(len(words), 64)).astype(np.float32)

    model = replace(recipe, keys=tmp_path / "keys.jsonl", encoder=encode).cast()
    found = {p.character.name: p for p in find_cast(reading_of(STORY), model=model).people}
    # Until his lines are known, nothing in the story shows that the captain is a man.
    assert [found[name].gender for name, *_ in people] == ["female", "unknown", "male", "female"]
    assert "Nora" in found["Nora Penhale"].character.aliases
