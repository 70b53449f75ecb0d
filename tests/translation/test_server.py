"""Drafts from a server that we control, and each way in which one can fail."""

import json
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

import kowairo
from kowairo import KowairoError, readers
from kowairo.cli import main
from kowairo.translation.engine import CutShort
from kowairo.translation.engine import Request as Chat
from kowairo.translation.prompts import SourceParagraph, scene_prompt
from kowairo.translation.records import MARK
from kowairo.translation.replies import as_name
from kowairo.translation.server import Server, _address, _key

from .servers import NAMES, PAIRS, Request, Scripted, faithful, numbered, paragraphs, reply

KEY = "sk-not-a-real-key"
ROW = '"It can light a lamp. I should like to see it row."'
CLOTH = next(english for english in PAIRS if "best cloth" in english)


def run(server, *arguments):
    usual = ["translate", "lantern.json", "-o", "out.txt", "--server", server.url, "--model", "m"]
    return main([*usual, *arguments])


def translate(server, book="lantern.json", **settings):
    return kowairo.translate(book, "out.txt", model=Server(server.url, "m", **settings))


def spoil(source, spoiled):
    """A script that answers faithfully, unless it is asked for `source`."""
    return lambda request: (spoiled if source in request.sources else faithful)(request)


def instead(text):
    def script(request):
        pairs = zip(request.sources, request.translations(), strict=True)
        return reply(request.text([text if source == ROW else good for source, good in pairs]))

    return script


@pytest.mark.parametrize("jobs", [1, 4])
def test_every_paragraph_is_asked_for_once_and_comes_back_in_order(folder, server, jobs):
    translation = translate(server, jobs=jobs)
    assert paragraphs(translation.draft.text) == list(PAIRS.values())
    assert sorted(source for source in server.asked() if source in PAIRS) == sorted(PAIRS)
    assert [chapter.title for chapter in translation.draft.chapters] == [
        "第一章",
        "第二章",
        "第三章",
    ]
    assert translation.changes and not translation.untranslated
    assert (folder / "out.txt").read_text("utf-8") == translation.text


def test_a_scene_has_speakers_guesses_and_orders_after_a_fixed_prefix(folder, server):
    (folder / "voices.toml").write_text('["Captain Penhale"]\nfirst_person = "おいら"', "utf-8")
    assert run(server, "--batch", "14", "--voices", "voices.toml") == 0
    scenes = [request for request in server.requests if request.is_scene]
    assert [request.sources[0] for request in scenes[1:3]] == [f"CHAPTER {'I' * n}" for n in (2, 3)]
    [system] = {request.body["messages"][0]["content"] for request in scenes}
    assert "A Cornish lighthouse." in system
    request = scenes[1]
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "m")
    assert request.body["response_format"]["json_schema"]["strict"]
    assert re.search(r"\] <Nora→\S*Ashby> .*They're rocks", request.prompt)
    people, orders = request.prompt.partition("# Glossary")[0].split("# Orders")
    assert "granddaughter; I=わたし. To Ashby: polite, アシュビーさん." in people
    assert "first person おいら" in orders and "おいら" not in people


def test_a_listener_is_named_only_when_the_pair_changes():
    labels = ("Nora→Tom", "Tom→Nora?", "", "Nora→Tom", "Tom→Vale", "Vale")
    prompt = scene_prompt([SourceParagraph(text="Yes.", label=label) for label in labels])
    assert re.findall("<(.*)>", prompt) == ["Nora→Tom", "Tom?", "Nora", "Tom→Vale", "Vale"]


def test_a_line_that_drifts_is_asked_for_once_more(folder, server):
    (folder / "voices.toml").write_text('["Captain Penhale"]\nfirst_person = "わし"', "utf-8")
    young = next(english for english in PAIRS if "when I was young" in english)
    mended = "「わしが若い時分には百段だったがな」とペンヘイル船長は言った。「増えるのさ」"

    def script(request):
        if "# Mend" not in request.prompt:
            return faithful(request)
        pairs = zip(request.sources, request.translations(), strict=True)
        return reply(request.text([mended if en == young else ja for en, ja in pairs]))

    server.script = script
    for _ in range(2):
        assert run(server, "--voices", "voices.toml") == 0
        assert mended in (folder / "out.txt").read_text("utf-8")
    cast, _, again = server.requests
    assert "captain-penhale: first person わし" in cast.prompt
    assert PAIRS[young] in again.prompt and young in again.sources and len(again.sources) < 8


def test_the_cast_round_is_told_of_earlier_volumes(folder, server):
    learned = '[learned."One"."Nora Penhale".first_person]\n"" = { "ぼく" = 9, "私" = 1 }\n'
    (folder / "series.toml").write_text(f'[terms]\nAshby = "アッシュビー"\n{learned}', "utf-8")
    assert run(server, "--voices", "series.toml") == 0
    assert "nora-penhale: first_person ぼく" in server.requests[0].prompt
    assert "Ashby=アッシュビー" in server.requests[1].prompt


class Plain:
    """An engine as the first release's manual describes it."""

    name, batch, jobs = "m", 8, 1

    def __init__(self):
        self.requests = []

    def complete(self, prompt, most_tokens):
        self.requests.append(request := Request("", {}, {"messages": [{"content": prompt}]}))
        return numbered(request.translations())


def test_a_plain_engine_gets_the_forms_of_a_translation_model(folder):
    translation = kowairo.translate("lantern.json", model=(engine := Plain()))
    assert paragraphs(translation.draft.text) == list(PAIRS.values())
    [request] = [r for r in engine.requests if any("They're rocks" in s for s in r.sources)]
    assert "Nora Penhale to Mr. Ashby" in request.prompt
    assert "Nora translates to ノラ" in request.prompt and "JSON" not in request.prompt


def test_what_another_form_of_prompt_has_cached_is_not_paid_for_again(folder, server):
    kowairo.translate("lantern.json", model=Plain(), chapters="1-2")
    assert paragraphs(translate(server).draft.text) == list(PAIRS.values())
    title, *story = PAIRS
    assert server.asked() == [title, *story[story.index("CHAPTER III") :]]


def test_chapters_are_a_sample_that_the_whole_book_reuses(folder, server):
    assert run(server, "--chapters", "2", "-o", "sample.epub") == 0
    first, stop = (list(PAIRS).index(f"CHAPTER {n}") for n in ("II", "III"))
    assert server.asked() == list(PAIRS)[first:stop]
    assert readers.read("sample.epub").text.split()[0] == "第二章"
    assert "hundred and twelve" in server.requests[0].prompt
    assert run(server) == 0 and sorted(server.asked()) == sorted(PAIRS)


def test_an_edit_to_the_cast_is_an_order_for_that_speakers_lines_alone(folder, server, lantern):
    assert run(server, "--cast-only") == 0 and not server.asked()
    assert not (folder / "out.txt").exists() and run(server) == 0
    path = folder / "lantern.cast.toml"
    path.write_text(edited := path.read_text("utf-8").replace('= "わたし"', "＝ あたい"), "utf-8")
    server.requests.clear()
    translate(server)
    hers = {q.words(lantern.text)[:3] for q in lantern.quotes if q.speaker == "nora-penhale"}
    assert len(set(server.asked())) == 8 and all(any(w in s for w in hers) for s in server.asked())
    assert "Nora: first person あたい" in server.requests[0].prompt
    assert path.read_text("utf-8") == edited


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ('toward."Mr. Ashby"', 'toward."Mr. Ashbey"', 0, "did you mean 'Mr. Ashby'?"),
        ('age = "child"', 'same_as = "Norah"', 0, "Nobody in this book is called 'Norah'"),
        ('age = "child"', "age = 9", 1, "Nora Penhale's age cannot be “9”; give one of child"),
        ("station =", "statoin =", 1, "Nora Penhale has no setting 'statoin'; use"),
        ("setting =", "settings =", 1, "'settings' is given one value"),
    ],
)
def test_a_slip_in_the_cast_file_is_named(
    folder, server, capsys, caplog, old, new, status, message
):
    run(server, "--cast-only")
    path = folder / "lantern.cast.toml"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert run(server, "--cast-only") == status
    assert message in capsys.readouterr().err + caplog.text


def test_the_title_heads_the_book_and_is_not_said_to_be_left_out(folder, server):
    done = kowairo.translate("lantern.json", "out.md", model=Server(server.url, "m"))
    assert (folder / "out.md").read_text("utf-8").startswith("# ガル岬のランタン\n\n## 第一章\n")
    assert not any("Left out" in note for note in done.notes)


def test_an_interrupted_book_resumes(folder, server, monkeypatch):
    chat = Server.chat

    def interrupted(self, request):
        if len(server.requests) == 3:
            raise KeyboardInterrupt
        return chat(self, request)

    with monkeypatch.context() as patch:
        patch.setattr(Server, "chat", interrupted)
        assert run(server, "--batch", "8") == 130
    assert server.asked() and not (folder / "out.txt").exists()
    assert run(server) == 0
    assert len(server.asked()) == len(set(server.asked()))


def test_an_edited_glossary_is_kept_and_obeyed_even_if_the_model_ignores_it(folder, server):
    translate(server)
    path = folder / "lantern.glossary.tsv"
    assert all(
        f"{name}\t{new}\t# person\n" in path.read_text("utf-8") for name, new in NAMES.items()
    )
    edited = path.read_text("utf-8").replace("ノラ", "ノーラ") + "# Mine.\n"
    path.write_text(edited, "utf-8")
    server.requests.clear()
    text = translate(server).text
    assert "ノーラ" in text and "ノラ" not in text
    assert server.asked() == [english for english in PAIRS if "Nora" in english]
    assert path.read_text("utf-8") == edited


@pytest.mark.parametrize(
    ("spoiled", "cause"),
    [
        (instead(""), "empty"),
        (lambda request: reply(None), "empty"),
        (instead(ROW), "still in English"),
        (instead("「它可以点亮一盏灯，我倒想看看它怎么划船呢」"), "not in Japanese"),
        (instead("「ランプをつけることはできます。私はそれが"), "cut short"),
        (instead("「はい」" * 60), "too long"),
        (instead("申し訳ありませんが、その内容にはお応えできません。"), "not a translation"),
        (
            instead("以下が翻訳です：「ランプはつくが、舟は漕げまい」"),
            "not a translation",
        ),
        (
            instead("「申し訳ありませんが、このリクエストにはお応えできません」"),
            "not a translation",
        ),
        (instead("（省略）"), "not a translation"),
        (instead("「ランプはつくが、舟は漕げまい」（注：皮肉である）"), "not a translation"),
        (instead("Penhale→Ashby: 「ランプはつくが、舟は漕げまい」"), "markup or English"),
        (instead("「ランプはつくが、舟は漕げまい」[EOS]"), "markup or English"),
        (lambda request: (200, {}, {"choices": []}), "filter"),
        (instead("<think>ランプについて考える。漕ぐとは何か。"), "unfinished thought"),
        (lambda request: reply("「ランプ。", "content_filter"), "content filter"),
        (lambda request: reply("「ランプ。", "error"), "broke off"),
        (lambda request: reply("「ランプ。", "insufficient_system_resource"), "broke off"),
        (
            lambda request: (200, {}, {"choices": [{"finish_reason": "content_filter: OTHER"}]}),
            "filter",
        ),
        (lambda request: (200, {}, {"choices": [{"message": {"refusal": "No."}}]}), "refused"),
        (lambda request: (200, {}, {"error": {"code": 502, "message": "Down"}}), "HTTP 502: Down"),
        (lambda request: (403, {}, {"error": {"message": "Your input was flagged"}}), "flagged"),
        (lambda request: (400, {}, [{"error": {"message": "Bad text"}}]), "HTTP 400: Bad text"),
        (lambda request: (400, {}, {"error": {"message": "Too long"}}), "HTTP 400: Too long"),
        (lambda request: (500, {}, b"Oops"), "HTTP 500"),
        (lambda request: (200, {}, b"<html>"), "not a chat completion"),
        (lambda request: (200, {"Content-Length": 99}, b'{"choices'), "connection"),
        (lambda request: None, "connection"),
    ],
)
def test_a_failed_paragraph_is_marked_and_counted_and_tried_again(folder, server, spoiled, cause):
    def script(request):
        # Its sentences are sent one by one once it is cut short.
        is_part = any(source != ROW and source in ROW for source in request.sources)
        return reply("「ラ", "length") if is_part else spoil(ROW, spoiled)(request)

    server.script = script
    translation = translate(server)
    [failure] = translation.untranslated
    assert failure.source.of(translation.analysis.text) == ROW and cause in failure.cause
    assert MARK + ROW in paragraphs(translation.text) and translation.text.count(MARK) == 1
    assert len(paragraphs(translation.text)) == len(PAIRS)
    server.script, server.requests = faithful, []
    assert not translate(server).untranslated and server.asked() == [ROW]


def test_the_command_writes_what_it_can_and_fails(folder, server, capsys):
    server.script = instead(ROW)
    assert run(server) == 1
    assert "not translated: 1 (1: the reply was still in English)" in capsys.readouterr().err
    assert MARK in (folder / "out.txt").read_text("utf-8")


def test_a_time_out_is_tried_again_and_then_marked(folder, server):
    server.script = spoil(ROW, lambda request: time.sleep(30))
    (folder / "book.txt").write_text(ROW)
    [failure] = translate(server, "book.txt", timeout=0.2).untranslated
    assert "timed out" in failure.cause and set(server.asked()) == {ROW}


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), ("1.5", 1.5)])
def test_retry_after_is_obeyed(folder, server, waits, header, seconds):
    busy = [(429, {"Retry-After": header}, {})] * 2
    server.script = lambda request: busy.pop() if busy else faithful(request)
    assert not translate(server).untranslated
    assert waits == [seconds, seconds]


def test_geminis_delay_is_read_from_the_body_and_a_bare_limit_is_outwaited(server, waits):
    retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41s"}
    busy = [(429, {}, [{"error": {"code": 429, "details": [retry]}}])]
    server.script = lambda request: busy.pop() if busy else reply("はい")
    assert Server(server.url, "m").complete("Yes", 10) == "はい" and waits == [41]
    busy += [(429, {}, {})] * 5
    assert Server(server.url, "m").complete("Yes", 10) == "はい" and sum(waits[1:]) > 60


def test_a_list_of_parts_gives_its_text_and_not_its_thinking(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    server.script = lambda request: reply([thinking, {"type": "text", "text": "はい"}])
    assert Server(server.url, "m").complete("Yes", 10) == "はい"


@pytest.mark.parametrize("name", ["temperature", "response_format"])
def test_a_parameter_that_the_server_refuses_is_dropped(folder, server, name):
    refusal = 400, {}, {"error": {"message": f"Unsupported parameter: '{name}'"}}
    server.script = lambda request: refusal if name in request.body else faithful(request)
    assert not translate(server).untranslated
    assert sum(name in request.body for request in server.requests) == 1


def test_no_reply_is_kept_to_a_prompt_that_ollama_has_cut(folder, server, caplog):
    def script(request):
        tokens = sum(len(message["content"]) for message in request.body["messages"]) // 4
        _, _, body = faithful(request)
        if tokens > 1024:
            _, _, body = reply(request.text(["「忘れた」"] * len(request.sources)))
        usage = {"system_fingerprint": "fp_ollama", "usage": {"prompt_tokens": min(tokens, 1024)}}
        return 200, {}, body | usage

    server.script = script
    assert paragraphs(translate(server).draft.text) == list(PAIRS.values())
    assert caplog.text.count("OLLAMA_CONTEXT_LENGTH") == 1
    # A count that is near the limit only by chance grows when the prompt does.
    counts = [2108, 2048]
    body = reply("はい")[2] | {"system_fingerprint": "fp_ollama"}
    server.script = lambda request: (200, {}, body | {"usage": {"prompt_tokens": counts.pop()}})
    assert Server(server.url, "m").complete("Yes", 10) == "はい"


def test_a_server_with_a_small_context_still_translates(folder, server):
    too_long = 400, {}, {"error": {"message": "the request exceeds the available context size"}}
    server.script = lambda r: too_long if len(json.dumps(r.body)) > 4500 else faithful(r)
    translation = translate(server)
    assert paragraphs(translation.draft.text) == list(PAIRS.values())


@pytest.mark.parametrize("is_padded", [True, False])
def test_replies_that_are_shifted_against_their_paragraphs_are_not_kept(folder, server, is_padded):
    def script(request):
        lines = request.translations()
        if len(lines) == len(PAIRS):
            lines = [*lines[:5], *lines[6:], *lines[5:6] * is_padded]
        return reply(request.text(lines))

    server.script = script
    assert paragraphs(translate(server).draft.text) == list(PAIRS.values())
    assert server.asked().count(list(PAIRS)[2]) == 1


def test_a_paragraph_that_is_cut_short_is_sent_in_halves(folder, server):
    halves = {"Mrs": "夫人は布を敷いて、客の椅子の後ろに立っていた。それから、じっと待った。"}
    halves["Mr."] = "彼は茶碗の間に書類を広げた。"

    def script(request):
        if CLOTH in request.sources:
            return reply("夫人は", "length")
        is_half = any(source in CLOTH and " " in source for source in request.sources)
        return reply(halves[request.sources[0][:3]]) if is_half else faithful(request)

    server.script = script
    assert "".join(halves.values()) in paragraphs(translate(server).text)


@pytest.mark.parametrize("knows_json", [True, False])
@pytest.mark.parametrize(
    "wrapped",
    [
        "<think>Hm.\n[1] No.</think>\nHere is the translation:\n```text\n{}\n```",
        "Let me see.</think>{}",
        "<thinking>Hm.</thinking>{}",
        "以下が日本語訳です。\n\n{}",
        "{}\n\nほかにも何かございましたら、お知らせください。",
        "{}\n\nいかがでしょうか。修正が必要であればお気軽にどうぞ。",
        "{}\n\nNote: I kept the tone casual.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>{}",
        "◁think▷Hm.◁/think▷{}",
        "{}<turn|>",
        "{}<|im_end|>",
        "{}<end_of_turn>",
        "1. {}",
        "【1】{}",
        "[1] {}",
    ],
)
def test_nothing_around_a_translation_is_kept(folder, server, wrapped, knows_json):
    def script(request):
        lines = request.translations()
        return reply(wrapped.format(request.text(lines) if knows_json else "\n".join(lines)))

    server.script = script
    assert paragraphs(translate(server).draft.text) == list(PAIRS.values())


@pytest.mark.parametrize(
    "loose",
    [
        lambda request: numbered(request.translations()),
        lambda request: faithful(request)[2]["choices"][0]["message"]["content"][15:-1],
    ],
    ids=["a numbered list", "broken JSON"],
)
def test_a_scene_in_a_loose_form_is_not_paid_for_again(folder, server, loose):
    server.script = lambda request: reply(loose(request)) if request.is_scene else faithful(request)
    assert paragraphs(translate(server).draft.text) == list(PAIRS.values())
    assert all(len(request.sources) != 1 or request.is_scene for request in server.requests)


def test_a_flagged_paragraph_does_not_sink_those_that_quote_it_as_context(folder, server):
    flagged = 403, {}, {"error": {"code": 403, "message": "Your input was flagged"}}
    server.script = lambda request: flagged if ROW in request.prompt else faithful(request)
    assert len(translate(server).untranslated) == 1


def test_a_request_over_the_limit_for_a_minute_is_made_smaller(folder, server, waits):
    error = {"message": "Request too large for m on tokens per min (TPM): Limit 3000"}
    server.script = lambda request: (
        (429, {}, {"error": error})
        if request.body.get("max_tokens", 0) + len(request.prompt) > 3000
        else faithful(request)
    )
    assert not translate(server).untranslated and not waits


def test_a_model_that_takes_no_system_message_gets_it_with_the_prompt(server):
    refusal = 400, {}, [{"error": {"message": "Developer instruction is not enabled"}}]
    server.script = lambda request: refusal if request.body["messages"][1:] else reply("はい")
    engine = Server(server.url, "m")
    assert [engine.chat(Chat("Yes", 10, "Translate.")) for _ in range(2)] == ["はい"] * 2
    assert [request.prompt for request in server.requests[1:]] == ["Translate.\n\nYes"] * 2


@pytest.mark.parametrize("form", ["{}。", "「{}」"])
def test_a_model_that_refuses_in_japanese_translates_nothing(folder, server, form):
    refusal = form.format("申し訳ありませんが、その内容にはお応えできません")
    server.script = lambda request: reply(request.text([refusal] * len(request.sources)))
    assert run(server) == 1 and "申し訳" not in (folder / "out.txt").read_text("utf-8")


@pytest.mark.parametrize("is_cached", [False, True])
def test_one_short_refusal_in_a_sound_scene_stays_out_of_the_book(folder, server, is_cached):
    refusal = "「その内容にはお応えいたしかねます」"
    if is_cached:
        translate(server)
        with closing(sqlite3.connect("lantern.cache.sqlite")) as cache, cache:
            cache.execute("UPDATE paragraphs SET text = ? WHERE text = ?", (refusal, PAIRS[ROW]))
    server.script = instead(refusal)
    text = translate(server).text
    assert MARK + ROW in text and "お応え" not in text


@pytest.mark.parametrize(
    "refusal", [(400, {}, {"error": "'max_tokens' is not supported"}), reply("Hm, so", "length")]
)
def test_a_model_that_thinks_first_gets_no_limit(server, refusal):
    server.script = lambda request: refusal if "max_tokens" in request.body else reply("はい")
    engine = Server(server.url, "m")
    assert [engine.complete("Yes", 10) for _ in range(2)] == ["はい"] * 2
    assert len(server.requests) == 3
    server.script = lambda request: reply("", "length")
    with pytest.raises(CutShort):
        engine.complete("Yes", 10)


def test_a_server_that_goes_away_is_given_up_and_nothing_is_dropped(folder, server):
    server.script = lambda request: faithful(request) if len(server.requests) < 4 else None
    translation = translate(server, batch=8)
    assert len(paragraphs(translation.text)) == len(PAIRS)
    done = sum(len(request.sources) for request in server.requests[:3])
    assert translation.text.count(MARK) == len(translation.untranslated) == len(PAIRS) - done
    assert len(server.requests) < 15


def test_a_model_that_never_translates_is_given_up(folder, server):
    server.script = lambda request: reply("\n".join(request.sources))
    translation = translate(server)
    assert len(translation.untranslated) == len(PAIRS) and not translation.changes
    assert [list(PAIRS)[-1]] not in [request.sources for request in server.requests]
    assert "could not spell" in " ".join(translation.notes)
    assert "Nora\t\n" in (folder / "lantern.glossary.tsv").read_text("utf-8")


@pytest.mark.parametrize("answer", ["ノラ", "「ノラ」。", "Nora: ノラ", "ノラ (Nora)"])
def test_a_name_is_taken_from_whatever_surrounds_it(answer):
    assert as_name("Nora", answer) == "ノラ"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {}, {"error": {"message": f"Bad key {KEY}\x1b[2J"}}), "check the key"),
        ((404, {}, {"error": "model 'm' not found"}), "model 'm' not found"),
        ((400, {}, {"error": "no such model"}), "no such model"),
        ((429, {}, {"error": {"code": "insufficient_quota"}}), "check your credit"),
        ((403, {}, {"error": {"message": "Key disabled"}}), "check the key"),
        ((503, {}, {}), "Nothing could be translated"),
    ],
)
def test_a_refusal_is_one_sentence_without_the_key(
    folder, server, answer, cause, capsys, monkeypatch
):
    monkeypatch.setenv("KOWAIRO_API_KEY", f" {KEY}\n")
    server.script = lambda request: answer
    assert run(server) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message and KEY not in message and message.isprintable()
    assert not (folder / "out.txt").exists() and not (folder / "lantern.glossary.tsv").exists()


def test_a_scene_that_is_refused_does_not_stop_the_book(folder, server):
    scene = set(list(PAIRS)[10:20])
    server.script = lambda r: faithful(r) if scene.isdisjoint(r.sources) else (400, {}, {})
    assert len(translate(server).untranslated) == len(scene)


def test_a_server_that_is_not_running_is_named(folder, waits, capsys):
    with Scripted() as gone:
        pass
    assert run(gone) == 1
    assert f"Cannot reach {gone.url}" in capsys.readouterr().err


def test_the_key_is_sent_and_never_kept(folder, server, monkeypatch, capsys, caplog):
    monkeypatch.setenv("KOWAIRO_API_KEY", KEY)
    caplog.set_level("DEBUG")
    assert run(server) == 0
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    assert not any(KEY.encode() in path.read_bytes() for path in folder.iterdir())
    assert KEY not in "".join(capsys.readouterr()) + caplog.text


def test_neither_a_redirect_nor_a_proxy_gets_anything(folder, server, monkeypatch):
    with Scripted() as other:
        monkeypatch.setenv("KOWAIRO_API_KEY", KEY)
        monkeypatch.setenv("http_proxy", other.url)
        server.script = lambda request: (307, {"Location": f"{other.url}/v1/chat/completions"}, {})
        with pytest.raises(KowairoError, match="redirects"):
            translate(server)
        assert len(server.requests) == 1 and not other.requests


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [("https://api.openai.com/v1", True), ("localhost:1", False), ("https://example.org", False)],
)
def test_openais_key_goes_to_openai_alone(url, is_sent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert _key(_address(url)) == KEY * is_sent


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
@pytest.mark.parametrize("host", ["localhost:8080", " http://localhost:8080"])
def test_an_address_may_be_typed_in_any_usual_way(host, tail):
    assert _address(host + tail).geturl() == "http://localhost:8080/v1/chat/completions"


@pytest.mark.parametrize("url", ["", "ftp://localhost", "localhost:port", "http://a:b@localhost"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(KowairoError, match="The server's address must"):
        Server(url, "m")


def test_captions_and_navigation_titles_are_translated_and_scene_breaks_are_not(folder, server):
    blocks = ["CHAPTER I", ROW, "[Illustration: The lamp]", CLOTH, "* * *", ROW]
    analysis = kowairo.analyze(readers.from_text("\n\n".join(blocks)))
    [chapter] = analysis.chapters
    span = chapter.span._replace(start=analysis.paragraphs[0].start)
    analysis = replace(analysis, chapters=(replace(chapter, heading=None, span=span),))
    draft = translate(server, analysis).draft
    expected = ["第一章", PAIRS[ROW], "港湾局", PAIRS[CLOTH], "* * *", PAIRS[ROW]]
    assert paragraphs(draft.text) == expected
    assert "* * *" not in json.dumps(server.asked())


def test_the_first_releases_cache_and_glossary_are_used(folder, server):
    key = "4293ba4d69a0c897be141343eaead590ced3fdc4623f9575e537c229281a90a7"
    kept = "「百十二段」とノラは言った。「百段だって言ったのに」"
    with closing(sqlite3.connect("lantern.cache.sqlite")) as cache, cache:
        cache.execute("CREATE TABLE paragraphs (key TEXT PRIMARY KEY, text TEXT)")
        cache.execute("INSERT INTO paragraphs VALUES (?, ?)", (key, kept))
    (folder / "lantern.glossary.tsv").write_text("# A name.\nNora\tノラ\nBoard\t\n", "utf-8")
    assert kept in paragraphs(translate(server).draft.text)
    assert not any("hundred and twelve" in source for source in server.asked())
