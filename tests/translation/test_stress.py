"""The English's italics, carried into a model's translation."""

import pytest

import kowairo
from kowairo import readers
from kowairo.translation import replies
from kowairo.translation.server import Server

from .servers import ENGLISH, PAIRS, reply

PLAIN, STRESSED = '"That isn\'t true."', '"That isn\'t *true*."'


def stressing(request):
    marked = PAIRS[PLAIN].replace("本当", "《《本当》》")
    pairs = zip(request.sources, request.translations(), strict=True)
    return reply(request.text([marked if source == STRESSED else text for source, text in pairs]))


@pytest.mark.parametrize("suffix", [".md", ".docx", ".epub"])
def test_a_model_is_shown_the_italics_and_its_marks_become_emphasis(folder, server, suffix):
    text = ENGLISH.read_text("utf-8").replace(PLAIN, STRESSED.replace("*", "_"))
    (folder / "book.txt").write_text(text, "utf-8")
    server.script = stressing
    for _ in ("asked", "cached"):
        done = kowairo.translate("book.txt", f"out{suffix}", model=Server(server.url, "m"))
        book = readers.read(f"out{suffix}")
        assert [span.of(book.text) for span in book.emphasis] == ["本当"]
        assert "《" not in done.text and server.asked().count(STRESSED) == 1


def test_a_scene_with_no_italics_has_no_instruction_on_them(folder, server):
    kowairo.translate("lantern.json", model=Server(server.url, "m"))
    assert not any("# Italics" in request.prompt for request in server.requests)


@pytest.mark.parametrize(
    ("source", "marked", "text", "stressed"),
    [
        ("I did.", "《《僕》》が*やった*", "僕がやった", ["僕", "やった"]),
        ("I did.", "《《僕がやった", "僕がやった", []),
        ("He is 2*3*4.", "2*3*4だ", "2*3*4だ", []),
        ("The Gull sailed.", "《かもめ丸》が出た", "《かもめ丸》が出た", []),
    ],
)
def test_marks_never_stay_in_the_text(source, marked, text, stressed):
    found, spans = replies.with_stress(source, marked)
    assert (found, [span.of(found) for span in spans]) == (text, stressed)
