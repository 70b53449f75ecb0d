import subprocess
import sys

import pytest

from kowairo.cli import main
from kowairo.evaluate.pairs import list_pairs, load_pair

from .servers import JAPANESE, PAIRS, faithful, paragraphs, reply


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
