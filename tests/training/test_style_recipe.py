import json
import random
from functools import partial

import numpy as np
import pytest

import kowairo
from kowairo.errors import KowairoError
from kowairo.voices import style
from measures import characters

torch = pytest.importorskip("torch")

from kowairo.training.style import Recipe, dataset, save
from kowairo.training.style.dataset import cells, make_example
from kowairo.training.style.network import StyleNetwork, basis, term_statistics

FILLER = "the boat the rain the rope was is here there now and we you it very late cold"
DEEDS = ["smiled", "frowned", "nodded", "sighed", "waited"]
HABITS = {"Nora": "indeed surely pray", "Tom": "aye reckon blast", "Edith": "dear lovely sweet"}


def novel(seed):
    rng, blocks = random.Random(seed), []
    for chapter in "I", "II", "III":
        blocks.append(f"CHAPTER {chapter}")
        for name, habit in [*HABITS.items()] * 7:
            words = " ".join([*rng.sample(habit.split(), 2), *rng.sample(FILLER.split(), 9)])
            blocks.append(f"“{words.capitalize()},” said {name}. {name} {DEEDS[seed]}.")
    return "\n\n".join(blocks)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("novels")
    for seed in range(5):
        (folder / f"novel-{seed}.txt").write_text(novel(seed), encoding="utf-8")
    return folder


def test_the_recipe_leaves_out_test_books_and_learns_voices(folder, tmp_path):
    copy = tmp_path / "another-edition.txt"
    copy.write_text(novel(1).replace("“", '"').replace("”", '"'))
    Recipe(
        novels=folder, work=tmp_path, command="", leave_out=["*-0.txt"], unseen=[copy], width=8
    ).run(tmp_path / "weights")
    manifest = json.loads((tmp_path / "weights" / style.MANIFEST).read_bytes())
    assert manifest["novels"] == ["novel-2", "novel-3", "novel-4"]
    assert "nora" not in (tmp_path / "weights" / style.WORDS).read_text(encoding="utf-8").split()
    lines = [
        characters.Line(cell.speaker, cell.chapter, words)
        for cell in cells(kowairo.analyze(copy, fast=True))
        for words in cell.portrait.lines
    ]
    trials = list(characters.trials(lines, partial(style.embed, weights=tmp_path / "weights")))
    assert len(trials) == 9
    assert characters.mean_auc([trials]).value == 100


def test_a_folder_without_novels_is_refused(tmp_path):
    with pytest.raises(KowairoError, match="no \\*.txt novel"):
        Recipe(novels=tmp_path, work=tmp_path, command="").run(tmp_path)


def test_numpy_computes_what_torch_trained_on(folder, tmp_path):
    novels = [cells(kowairo.analyze(folder / f"novel-{n}.txt", fast=True)) for n in range(2)]
    terms = dataset.build_vocabulary([[s for c in n for s in c.portrait.lines] for n in novels])
    examples = [make_example(found, terms) for found in novels]
    torch.manual_seed(0)
    network = StyleNetwork(basis(examples, 8), term_statistics(examples)).eval()
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    save(network, terms, tmp_path)
    first, *others = (cell.portrait for cell in novels[0] if cell.speaker == novels[0][0].speaker)
    rest = style.Portrait(*(sum(parts, []) for parts in zip(*others, strict=True)))
    trained = network(examples[0], None, True).detach().numpy()[[0, len(novels[0])]]
    assert np.abs(style.embed([first, rest], tmp_path) - trained).max() < 0.02
