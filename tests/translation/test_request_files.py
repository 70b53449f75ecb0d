"""`--requests DIR`: the same command, run again after each batch of replies."""

import json

import pytest

import kowairo
from kowairo.cli import main

from .servers import JAPANESE, PAIRS, answer_batch, faithful, paragraphs, reply

TRANSLATE = ["translate", "lantern.json", "-o", "out.txt", "--requests", "batch", "--model", "m"]


def rounds(command, script=faithful):
    """Run a command until it asks for nothing. Return each round's requests, and the status."""
    asked = []
    while True:
        status = main(command)
        if not (requests := answer_batch("batch", script)):
            return asked, status
        asked.append(requests)


def test_the_cast_is_asked_for_first_and_then_the_book(folder, capsys):
    assert main(TRANSLATE) == 0 and not (folder / "out.txt").exists()
    assert "Requests waiting in batch/requests.jsonl: 1" in capsys.readouterr().err
    line = json.loads((folder / "batch/requests.jsonl").read_text("utf-8"))
    assert (line["method"], line["url"], line["body"]["model"]) == (
        "POST",
        "/v1/chat/completions",
        "m",
    )
    ([cast], [scene], *mends), status = rounds(TRANSLATE)
    assert cast.is_cast and scene.sources == list(PAIRS) and status == 0 and len(mends) <= 1
    assert len(paragraphs((folder / "out.txt").read_text("utf-8"))) == len(PAIRS)
    assert rounds(TRANSLATE) == ([], 0)


def test_a_bad_reply_is_asked_for_again_and_in_the_end_given_up(folder, capsys):
    def script(request):
        pairs = zip(request.sources, request.translations(), strict=True)
        return reply(request.text([en if en == '"No."' else ja for en, ja in pairs]))

    asked, status = rounds(TRANSLATE, script)
    assert asked[2][0].sources == ['"No."'] and status == 1
    assert "not translated: 1" in capsys.readouterr().err


def test_an_expired_request_or_a_wrong_model_is_still_to_do(folder, capsys):
    main(TRANSLATE)
    before = (folder / "batch/requests.jsonl").read_bytes()
    id = json.loads(before)["custom_id"]
    missing = {"status_code": 404, "body": {"error": {"message": "No such model"}}}
    for failed in ({"response": None, "error": {"code": "batch_expired"}}, {"response": missing}):
        (folder / "batch/replies.jsonl").write_text(
            json.dumps({"custom_id": id} | failed), "utf-16"
        )
        assert main(TRANSLATE) == 0 and (folder / "batch/requests.jsonl").read_bytes() == before
    said = capsys.readouterr().err
    assert "(batch_expired)" in said and "(HTTP 404: No such model)" in said


def test_a_request_that_is_too_long_for_the_model_is_halved(folder):
    too_long = 400, {}, {"error": {"code": "context_length_exceeded"}}
    asked, status = rounds(TRANSLATE, lambda r: too_long if r.sources[25:] else faithful(r))
    assert status == 0 and len(asked[2]) == 2


def test_replies_outlive_an_edit_made_while_the_batch_ran(folder):
    main(TRANSLATE), answer_batch("batch"), main(TRANSLATE), answer_batch("batch")
    path = folder / "lantern.glossary.tsv"
    path.write_text(path.read_text("utf-8").replace("トレギア", "トレガー"), "utf-8")
    [[request], *_], _ = rounds(TRANSLATE)
    assert request.sources == [english for english in PAIRS if "Tregear" in english]


def test_a_broken_line_is_named(folder):
    (folder / "batch").mkdir()
    (folder / "batch/replies.jsonl").write_text("\nYes.\n")
    with pytest.raises(kowairo.KowairoError, match="Line 2 of .*replies.jsonl"):
        kowairo.translate("lantern.json", requests="batch")


def test_back_translation_asks_for_all_its_works_at_once(folder):
    (folder / "aozora").mkdir()
    for name, part in zip("ab", JAPANESE.read_text("utf-8").split("第二章"), strict=True):
        (folder / "aozora" / f"{name}.txt").write_text(part, "utf-8")
    [requests], status = rounds(["backtranslate", "aozora", "-o", "pairs", "--requests", "batch"])
    assert len(requests) == 2 and status == 0
    assert "They breed" in (folder / "pairs/a/en.txt").read_text("utf-8")
