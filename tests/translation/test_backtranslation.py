import json
import subprocess
import sys

import pytest

from kowairo import readers
from kowairo.cli import main
from kowairo.errors import KowairoError
from kowairo.evaluate.pairs import list_pairs, load_pair
from kowairo.training import plays
from kowairo.translation import replies
from kowairo.translation.engine import CutShort

from .servers import JAPANESE, PAIRS, answer_batch, faithful, paragraphs, reply


@pytest.fixture
def run(folder, server):
    (folder / "aozora/fiction").mkdir(parents=True)
    _, _, story = JAPANESE.read_text("utf-8").partition("\n\n")
    text = f"ガル岬のランタン\n名無し\n\n{story.replace('灯台', '灯台《とうだい》')}\n底本：なし\n"
    (folder / "aozora/fiction/lantern.txt").write_text(text, "cp932", newline="\r\n")
    (folder / "aozora/README.txt").write_text("These are the works that you asked for.")
    return lambda output="pairs": main(
        ["backtranslate", "aozora", "-o", output, "--server", server.url, "--model", "m"]
    )


def test_the_pairs_align_and_carry_speakers(folder, run, capsys):
    assert run() == 0
    assert "README.txt is not in Japanese" in capsys.readouterr().err
    [pair] = list_pairs("pairs")
    assert (pair.slug, pair.author) == ("fiction_lantern", "名無し")
    assert paragraphs((pair.folder / "en.txt").read_text("utf-8")) == list(PAIRS)[1:]
    work = load_pair(pair)
    speakers = {line.words(work.japanese.text): line.speaker for line in work.alignment.lines}
    assert work.aligned_share > 0.9
    assert "nora" in speakers["はい、おじいさん！"]


def test_a_second_run_asks_only_for_what_failed(folder, run, server, capsys):
    def script(request):
        pairs = zip(request.sources, request.translations(), strict=True)
        return reply(request.text([ja if ja == "「いいえ」" else en for ja, en in pairs]))

    server.script = script
    assert run() == 1
    assert "not translated: 1" in capsys.readouterr().err
    assert "\n[untranslated]\n" in (folder / "pairs/fiction_lantern/en.txt").read_text("utf-8")
    server.script, server.requests = faithful, []
    assert run() == 0 and server.asked() == ["「いいえ」"]
    _, row = (folder / "pairs/index.tsv").read_text("utf-8").splitlines()
    assert row.endswith(f"\t{len(PAIRS) - 1}\t0")


def test_other_peoples_files_are_left_alone(folder, run, server):
    (folder / "human").mkdir()
    (folder / "human/index.tsv").write_text("slug\tauthor\n")
    assert run("human") == run("aozora/pairs") == 1
    assert (folder / "human/index.tsv").read_text() == "slug\tauthor\n" and not server.requests


def test_it_needs_no_torch():
    command = [sys.executable, "-X", "importtime", "-c", "import kowairo.training.backtranslation"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "backtranslation\n" in done.stderr and " torch\n" not in done.stderr


def test_english_may_end_in_a_comma_before_the_next_paragraphs_speech():
    source = "はじめの紳士は、すこし顔いろを悪くして、もひとりの紳士の顔つきを見ながら云いました。"
    english = "The first gentleman turned a little pale and, watching the other's face, said,"
    assert replies.as_english(source, english) == english
    with pytest.raises(CutShort):
        replies.as_english(source, english.removesuffix(", said,"))


TURNS = {
    "漁師　俺は明日の朝、船を出すぞ。": "I'm taking the boat out tomorrow morning.",
    "娘　あたしも一緒に海へ行くわ。": "I'll go to sea with you.",
    "一同　万歳、万歳、船が出るぞ。": "Hurrah, hurrah, the boat is going out.",
    "漁師　お前は母さんと家にいろ。": "You stay in the house with your mother.",
    "娘　いやよ、あたしは子供じゃないわ。": "No, I'm not a child.",
}


def answer_play(request):
    if not request.is_scene:
        cast = ("Fisherman", "male", "old"), ("Ohana", "female", "child"), ("All", "group", "adult")
        rows = [{"n": n, "name": x, "gender": g, "age": a} for n, (x, g, a) in enumerate(cast, 1)]
        return reply(json.dumps({"speakers": rows}))
    known = {turn.split("　")[1]: english for turn, english in TURNS.items()}
    return reply(request.text([known[source] for source in request.sources]))


def test_a_sample_of_a_play_is_joined_to_all_that_its_speakers_say(folder):
    (folder / "plays").mkdir()
    play = folder / "plays/boat.txt"
    play.write_text("\n\n".join([*TURNS] * 3), "utf-8")
    command = ["backtranslate", "plays", "-o", "out", "--requests", "batch", "--turns", "2"]
    assert main(command) == 0 and not (folder / "out/boat.tsv").exists()
    assert len(answer_batch("batch", answer_play)) == 2
    assert main(command) == 0 and not answer_batch("batch", answer_play)
    assert (folder / "out/boat.tsv").read_text("utf-8").isascii()

    analysis, turns, translated = plays.read(folder / "out/boat.tsv", readers.read(play))
    cast = [(c.name, c.gender, c.age) for c in analysis.characters]
    assert cast == [("the fisherman", "male", "old"), ("Ohana", "female", "child")]
    assert (len(turns), len(translated)) == (12, 4)
    assert translated[1] == (
        ("娘", "漁師"),
        "あたしも一緒に海へ行くわ。",
        "I'll go to sea with you.",
    )
    assert [q.words(analysis.text) for q in analysis.quotes] == [en for *_, en in translated]

    play.write_text("\n\n".join([*TURNS] * 3).replace("。", "！"), "utf-8")
    with pytest.raises(KowairoError, match="another text"):
        plays.read(folder / "out/boat.tsv", readers.read(play))
    assert main([*command[:-1], "0"]) == 1
