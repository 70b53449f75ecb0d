import shutil
import string
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from kowairo import readers
from kowairo.evaluate.voices import evaluate_voices
from kowairo.training import plays
from kowairo.training.voices import Recipe, corpus
from kowairo.training.voices.fitting import fit
from kowairo.voices import model
from kowairo.voices.sheets import FIRST_PERSON

EXAMPLES = Path(__file__).parents[2] / "examples"
DRAFT = (EXAMPLES / "the-lantern.draft.ja.txt").read_text(encoding="utf-8")
PLAY = """
漁師　俺は船を出すぞ。（と立つ）

娘　あたしも行くわ。

漁師　お前は家にいろ。

娘　いやよ。
"""
STORY = """
「僕は漁師です」

「私は船を待っています」

「船は来ないよ」

日が暮れていった。

「帰ろう」

"""


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """A BERT with no training, which knows single letters."""
    folder = tmp_path_factory.mktemp("bert")
    letters = [*string.ascii_lowercase, *sorted(set(DRAFT) - set(string.printable))]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[unused0]"]
    tokens = [*special, *letters, *(f"##{letter}" for letter in letters)]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=16,
    )
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, bert):
    torch.set_num_threads(1)
    root = tmp_path_factory.mktemp("voices")
    for slug in "one", "two":
        (root / "pairs" / slug).mkdir(parents=True)
        shutil.copy(EXAMPLES / "the-lantern.txt", root / "pairs" / slug / "en.txt")
        (root / "pairs" / slug / "ja.txt").write_text(DRAFT, encoding="utf-8")
    (root / "aozora").mkdir()
    short = "\n\n".join(line for line in DRAFT.split() if len(line) < 40)
    (root / "aozora" / "play.txt").write_text(PLAY * 4, encoding="shift_jis")
    (root / "aozora" / "story.txt").write_text(short, encoding="shift_jis")
    (root / "english" / "lantern").mkdir(parents=True)
    shutil.copy(EXAMPLES / "the-lantern.txt", root / "english" / "lantern" / "en.txt")
    (root / "aozora" / "lantern.txt").write_text(DRAFT, encoding="utf-8")
    turns = plays.turns_of(readers.read(root / "aozora" / "play.txt"))
    lines = [
        plays.TranslatedTurn(
            0, turns[0].checksum, "Fisherman", "male", "old", "I'm taking the boat out."
        ),
        plays.TranslatedTurn(1, turns[1].checksum, "Ohana", "female", "child", "I'll go too."),
    ]
    (root / "english" / "play.tsv").write_text(plays.as_table(lines), encoding="utf-8")
    return Recipe(
        pairs=root / "pairs",
        aozora=root / "aozora",
        backtranslated=root / "english",
        work=root / "work",
        command="test",
        word_encoder=bert,
        epochs=10,
        workers=1,
    )


def figures(tables, row, heading="Human pairs, with the line's English"):
    lines = tables.partition(f"## {heading}")[2].splitlines()
    cells = next(line for line in lines if line.startswith(f"| {row} |")).split("|")
    return [float(cell.split()[0]) for cell in cells[2:-1] if cell.strip()]


def test_the_product_scores_the_exported_weights_as_training_does(recipe, tmp_path):
    table = recipe.run(tmp_path)
    scores = evaluate_voices(recipe.pairs, folds=recipe.work / "folds").overall
    assert figures(table, "everything tuned")[2:4] == [scores["empty"], scores["non_empty"]]
    assert figures(table, "speaker withheld")[3] == scores["non_empty_no_speaker"]
    assert scores["non_empty"] > 0  # So few lines teach little.
    assert figures(table, "without the back-translations", "Back-translations, the Japanese")


def test_a_play_is_counted_whole_and_what_is_scored_is_not_pre_trained_on(recipe):
    works = corpus.BackTranslations(recipe.backtranslated, recipe.aozora)
    assert [path.name for path in works.held_out()] == ["lantern.txt", "play.txt"]
    _, play = works.sources(model.load()._vectors, recipe.work / "backtranslated")
    assert len(play.lines) == 2
    assert play.tallies[:, FIRST_PERSON.column("俺")].sum() == 4
    assert "いやよ。" not in {line for lines in recipe._speakers_in_aozora() for line in lines}


def test_training_that_was_stopped_goes_on_to_the_same_weights(tmp_path):
    def train(progress, stop=None):
        weight = torch.nn.Parameter(torch.zeros(1))

        def losses(batch):
            if batch[0] == stop:
                raise KeyboardInterrupt
            return (weight - torch.as_tensor(batch)) ** 2

        fit([torch.optim.Adam([weight], 0.1)], losses, list(np.arange(9)[:, None]), progress)
        return weight.item()

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "kept", stop=5)
    assert train(tmp_path / "kept", stop=0) == train(None) > 0


def test_the_papers_encoders_can_be_named(recipe, bert):
    table = replace(recipe, english=bert, japanese=bert).run(None)
    for row in "pre-trained only", "Japanese body frozen", "speakers shuffled within a work":
        assert all(0 <= figure <= 100 for figure in figures(table, row))
    assert figures(table, "masks")[1] > 100


def test_aozora_lines_are_grouped_by_speaker_and_held_out_works_are_passed_over(tmp_path):
    long = "潮が引いて、港の船はどれも泥の上に傾いたまま、次の満ち潮が来るのを静かに待っていた。"
    held_out = {f"{number}{long}" for number in "一二三"}
    texts = [PLAY * 2, STORY, STORY + "\n\n".join(held_out), "「さうでせう」と言つてゐた。"]
    paths = [tmp_path / f"{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    assert sorted(corpus.speakers(paths, held_out)) == sorted(
        [
            ["俺は船を出すぞ。", "お前は家にいろ。"] * 2,
            ["あたしも行くわ。", "いやよ。"] * 2,
            ["僕は漁師です", "船は来ないよ"],
            ["私は船を待っています"],
            ["帰ろう"],
        ]
    )


def test_each_label_weighs_the_same():
    tallies = [tally for book in corpus.labels().values() for tally in book.values()]
    assert len(tallies) > 2000
    assert np.allclose(np.sum(tallies, 1), tallies[0].sum())
