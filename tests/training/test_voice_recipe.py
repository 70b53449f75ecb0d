import shutil
import string
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from kowairo.evaluate.voices import evaluate_voices
from kowairo.training.voices import Recipe, corpus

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
    return Recipe(
        pairs=root / "pairs",
        aozora=root / "aozora",
        novels=None,
        work=root / "work",
        command="test",
        word_encoder=bert,
        epochs=25,
        workers=1,
    )


def figures(table, row):
    cells = next(line for line in table.splitlines() if line.startswith(f"| {row} |")).split("|")
    return [float(cell.split()[0]) for cell in cells[2:-1] if cell.strip()]


def test_the_product_scores_the_exported_weights_as_training_does(recipe, tmp_path):
    table = recipe.run(tmp_path)
    scores = evaluate_voices(recipe.pairs, folds=recipe.work / "folds").overall
    assert figures(table, "everything tuned")[2:4] == [scores["empty"], scores["non_empty"]]
    assert figures(table, "tuned with no speaker")[3] == scores["non_empty_no_speaker"]
    # The toy BERT's speaker vectors are noise, so it is the control that shows what was learned.
    assert scores["non_empty_no_speaker"] > 50
    assert scores["empty_no_speaker"] > 80
    assert (tmp_path / "masks.onnx").read_bytes() != (tmp_path / "control.onnx").read_bytes()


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
