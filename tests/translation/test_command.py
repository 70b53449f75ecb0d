"""`translate --draft`, as a user runs it."""

import json
import socket
from dataclasses import replace

import pytest

import kowairo
from kowairo import readers
from kowairo.cli import main
from kowairo.translation import drafts, outputs

from .servers import ENGLISH, JAPANESE, PAIRS

RECIPE = """\
「玉ねぎはどう切りますか」と弟子が聞いた。
「薄く切って、弱火で炒めなさい」
「砂糖も入れますか」
「醤油とみりんだけでいい」
台所に甘い匂いが広がった。
「肉はいつ入れるのでしょう」
「鍋が煮立ってからだ」
"""


def speech_removed(text):
    return [part.partition("」")[2] for part in f"」{text}".split("「")]


def test_a_draft_is_revoiced_with_no_network(folder, capsys, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It went online."))
    (folder / "voices.toml").write_text('["Captain Penhale"]\nfirst_person = "おいら"', "utf-8")
    arguments = ["--draft", "draft.txt", "--voices", "voices.toml", "-o", "out.txt"]
    assert main(["translate", str(ENGLISH), *arguments]) == 0
    draft, text = (path.read_text("utf-8") for path in (JAPANESE, folder / "out.txt"))
    assert "おいらが若かった頃" in text
    assert speech_removed(text) == speech_removed(draft)
    [row] = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Captain")]
    assert "おいら" in row.split("→")[1]
    assert {path.stem for path in folder.iterdir()} == {"lantern", "draft", "voices", "out"}


@pytest.mark.parametrize("output", [[], ["-o", "out.txt"]])
def test_check_only_reports(folder, capsys, output):
    assert main(["translate", "lantern.json", "--draft", "draft.txt", "--check", *output]) == 0
    assert "Nora Penhale" in capsys.readouterr().out
    assert {path.name for path in folder.iterdir()} == {"lantern.json", "draft.txt"}


def test_findings_point_into_the_users_file(folder, capsys):
    text = JAPANESE.read_text("utf-8").replace("階段を数え", "階段《かいだん》を数え")
    (folder / "draft.txt").write_text(text, "utf-8")
    (folder / "voices.toml").write_text('["Mr. Ashby"]\nfirst_person = "僕"', "utf-8")
    command = ["translate", "lantern.json", "--draft", "draft.txt", "--voices", "voices.toml"]
    assert main([*command, "--check", "--json"]) == 0
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert {(text[f["start"] : f["end"]], f["expected"]) for f in findings} == {("私", "僕")}
    first = findings[0]
    assert (first["speaker"], first["chapter"]) == ("mr-ashby", "Chapter 2")
    assert "私はそれが何なのか" in text.split("\n")[first["line"] - 1]
    assert main([*command, "--check"]) == 0
    listed = f"Chapter 2, line {first['line']}: Mr. Ashby: 私 here, you have set 僕."
    assert listed in capsys.readouterr().out


def test_one_file_carries_settings_and_terms_through_a_series(folder, capsys):
    (folder / "one.toml").write_text('[Nora]\nfirst_person = "あたし"', "utf-8")
    (folder / "names.tsv").write_text("Ashby\tアッシュビー\tアシュビー", "utf-8")
    command = ["translate", "lantern.json", "--draft", "draft.txt"]
    first = ["--voices", "one.toml", "--glossary", "names.tsv", "--save-voices", "series.toml"]
    assert main([*command, *first, "-o", "one.txt"]) == 0
    with (folder / "series.toml").open("a", encoding="utf-8") as file:
        file.write('\n[Absent]\nfirst_person = "俺"\n')
    assert main([*command, "--voices", "series.toml", "-o", "two.txt"]) == 0
    text = (folder / "two.txt").read_text("utf-8")
    assert text == (folder / "one.txt").read_text("utf-8")
    assert "あたし" in text and "アッシュビー" in text
    assert "Nobody in this book is called 'Absent'" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".docx", ".epub", ".md", ".html"])
def test_a_draft_in_any_format_gives_the_same_lines(folder, lantern, suffix):
    plain = kowairo.translate(lantern, draft="draft.txt")
    tags = {True: ("<h2>{}</h2>", "## {}"), False: ("<p>{}</p>", "{}")}
    if suffix in (".html", ".md"):
        blocks = [tags[p.startswith("第")][suffix == ".md"].format(p) for p in PAIRS.values()]
        (folder / f"draft{suffix}").write_text("\n\n".join(blocks), "utf-8")
    else:
        outputs.write(replace(plain, changes=()), folder / f"draft{suffix}")
    translation = kowairo.translate(lantern, "out.txt", draft=f"draft{suffix}")
    assert translation.changes and readers.read("out.txt").text.split() == plain.text.split()


@pytest.mark.parametrize("headings", [["チャプター I", "霧の朝", "第 3 章"], ["", "", ""]])
def test_a_draft_whose_headings_are_not_known_gets_the_books_chapters(folder, lantern, headings):
    text = JAPANESE.read_text("utf-8").replace("ガル岬のランタン", "")
    for old, new in zip(["第一章", "第二章", "第三章"], headings, strict=True):
        text = text.replace(old, new)
    (folder / "draft.txt").write_text(text, "utf-8")
    translation = kowairo.translate(lantern, "out.epub", draft="draft.txt")
    book = readers.read("out.epub")
    assert book.text.split() == translation.text.split()
    titles = [new or old.title for new, old in zip(headings, lantern.chapters, strict=True)]
    assert [chapter.title for chapter in book.chapters] == titles
    assert list(map(len, book.paragraphs_by_chapter())) == [12, 11, 11]


def test_an_analysis_is_known_by_its_content_too(folder, lantern):
    (folder / "lantern.json").rename("lantern.analysis")
    assert kowairo.translate("lantern.analysis", draft="draft.txt").analysis.text == lantern.text


def test_a_glossary_respells_a_draft(folder, lantern):
    (folder / "names.tsv").write_text("Ashby\tアッシュビー\nTregear\tトレガー\tトレギア\n", "utf-8")
    text = kowairo.translate(lantern, draft="draft.txt", glossary="names.tsv").text
    assert "アシュビー" not in text and "トレギア" not in text
    assert "アッシュビー氏" in text and "トレガー夫人" in text


def test_a_draft_of_one_chapter_is_taken_and_the_rest_is_counted(folder, lantern):
    (folder / "part.txt").write_text(JAPANESE.read_text("utf-8").partition("第二章")[0], "utf-8")
    translation = kowairo.translate(lantern, "out.html", draft="part.txt")
    assert translation.changes
    assert "paragraphs of the English match nothing in the draft" in translation.notes[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("lantern.json --draft english.txt -o out.txt", "is in English, not Japanese"),
        ("lantern.json --draft recipe.txt -o out.txt", "does not seem to be a translation"),
        ("draft.txt --draft recipe.txt -o out.txt", "already in Japanese"),
        ("lantern.json --draft missing.txt -o out.txt", "Cannot read missing.txt"),
        ("lantern.json --draft draft.txt -o draft.txt", "is the input file"),
        ("english.txt --draft draft.txt -o english.txt", "is the input file"),
        ("lantern.json --draft draft.txt -o out.pdf", "must end in one of"),
        ("lantern.json --draft draft.txt -o missing/out.txt", "folder does not exist"),
        ("lantern.json --draft draft.txt", "Name the output"),
        ("lantern.json --check", "needs the translation"),
        ("lantern.json --draft draft.txt --server localhost -o out.txt", "one or the other"),
        ("lantern.json --draft draft.txt --glossary missing.tsv -o out.txt", "Cannot read"),
        ("lantern.json --server localhost -o out.txt", "--model"),
        ("lantern.json --jobs 2 -o out.txt", "only with --server"),
        ("lantern.json --server localhost --model m --batch 0 -o out.txt", "positive"),
        ("lantern.json --server localhost --model m --cache recipe.txt -o out.txt", "as the cache"),
    ],
)
def test_a_mistake_gets_one_sentence_and_changes_nothing(folder, arguments, cause, capsys):
    (folder / "english.txt").write_bytes(ENGLISH.read_bytes())
    (folder / "recipe.txt").write_text(RECIPE, "utf-8")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(["translate", *arguments.split()]) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def second_chapter(text):
    return text[text.index("第二章") : text.index("第三章")].strip()


@pytest.mark.parametrize("suffix", [".txt", ".md", ".docx", ".epub", ".html", ".xlf"])
def test_chapters_are_taken_from_a_draft_of_the_whole_book(folder, suffix):
    whole = kowairo.translate("lantern.json", draft="draft.txt")
    output = folder / f"out{suffix}"
    part = kowairo.translate("lantern.json", output, draft="draft.txt", chapters="2")
    assert part.text.strip() == second_chapter(whole.text)
    assert part.notes == whole.notes
    assert set(part.flags) <= set(whole.flags)
    assert sum(entry.lines for entry in part.report) == len(part.analysis.quotes)
    if suffix == ".html":
        assert "フェリーは一時間遅れ" not in output.read_text("utf-8")
    elif suffix == ".xlf":
        assert readers.read(output).text.split()[1:] == part.text.split()[1:]
    else:
        assert readers.read(output).text.replace("#", "").split() == part.text.split()


def test_findings_in_chosen_chapters_point_into_the_whole_draft(folder):
    (folder / "voices.toml").write_text('[Nora]\nfirst_person = "あたし"', "utf-8")

    def places(chapters):
        made = kowairo.translate(
            "lantern.json", draft="draft.txt", voices="voices.toml", chapters=chapters
        )
        return list(drafts.locate(made, folder / "draft.txt"))

    assert places("1,3") == [place for place in places(None) if place.chapter != "Chapter 2"]


def test_a_draft_may_be_of_only_the_chosen_chapters(folder):
    text = second_chapter(JAPANESE.read_text("utf-8"))
    (folder / "draft.txt").write_text(text, "utf-8")
    part = kowairo.translate("lantern.json", draft="draft.txt", chapters="2")
    assert speech_removed(part.text.strip()) == speech_removed(text)
    assert not any("match nothing" in note for note in part.notes)
    with pytest.raises(kowairo.KowairoError, match="none of those chapters"):
        kowairo.translate("lantern.json", draft="draft.txt", chapters="1")
