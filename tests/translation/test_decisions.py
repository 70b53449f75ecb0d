"""A translator's decisions are obeyed, outlive revisions, and never reach another line."""

import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kowairo
from kowairo import readers
from kowairo.corrections.editor import Editor, Outdated
from kowairo.corrections.edits import Assign, SetVoice
from kowairo.translation.decisions.acts import Forget, Judge, Lock, SetPairing, Write
from kowairo.translation.decisions.placing import Placer, replaced
from kowairo.voices.inference import with_current_voices

from .. import drafted, story
from . import servers

BREAD, ROPE, KNOW, DOG = "パンと牛乳", "庭で綱", "知っています", "黒い犬"


@pytest.fixture
def files(tmp_path):
    return drafted.write(tmp_path)


@pytest.fixture
def desk(files):
    return kowairo.Desk(Editor(files[0], model=story.TurnTaker), files[1])


def paragraph(desk, words, number=0):
    text = desk.suggested.draft.text
    return [each for each in desk.paragraphs if words in each.span.of(text)][number]


def shown(desk, words, number=0):
    found = paragraph(desk, words, number)
    made = (each for item in found.items for each in item.made)
    return replaced(found.span.of(desk.suggested.draft.text), made)


def judge(desk, words, verdict, number=0, word=None):
    found = paragraph(desk, words, number)
    [item] = [item for item in found.items if item.suggestion.kind == "first person"]
    desk.decide(Judge([(found.span.start, item.id)], verdict, word))


def translated(files):
    return kowairo.translate(files[0], draft=files[1])


def revise(files, old, new):
    text = files[1].read_text("utf-8")
    assert old in text
    files[1].write_text(text.replace(old, new, 1), "utf-8")


def test_translate_obeys_each_kind_of_decision_as_the_desk_shows_it(desk, files):
    assert shown(desk, BREAD).startswith("「あたしは")
    judge(desk, BREAD, "reject")
    judge(desk, ROPE, "accept", word="俺")
    desk.decide(Write(paragraph(desk, "月が").span.start, "夜になり、月が出た。"))
    text = translated(files).text
    assert (
        "「私はパンと" in text and "「俺は庭で" in text and text.endswith("夜になり、月が出た。\n")
    )
    assert "「僕は教会" in text and text == desk.translation().text
    assert files[1].read_text("utf-8") == drafted.DRAFT


def test_the_report_and_the_findings_follow_a_rejection(desk, files):
    judge(desk, BREAD, "reject")
    done = translated(files)
    assert next(e for e in done.report if e.id == "nora").after.first_persons["私"] == 1
    bread = paragraph(desk, BREAD).span
    assert not [f for f in done.findings if bread.start <= f.span.start < bread.end]


def test_a_new_voice_reopens_a_verdict_but_not_a_lock_or_the_translators_own_word(desk, files):
    judge(desk, BREAD, "reject")
    judge(desk, KNOW, "accept", word="うち")
    desk.decide(Lock(paragraph(desk, "手紙").span.start))
    desk.editor.apply(SetVoice("nora", first_person="わたくし", politeness=1.0, endings=()))
    text = translated(files).text
    assert "「わたくしはパン" in text and "「うちは知って" in text and "「あたしは母に" in text


def test_a_rejection_outlives_a_setting_that_has_nothing_to_do_with_it(desk, files):
    judge(desk, BREAD, "reject")
    desk.editor.apply(SetVoice("nora", first_person="あたし", second_person="あんた"))
    assert "「私はパン" in translated(files).text


def test_the_lines_in_view_follow_a_speaker_or_a_voice_before_the_rest(desk):
    at = paragraph(desk, DOG).span.start
    desk.editor.apply(Assign([4], "nora"), wait=False)
    desk.refresh([at], wait=False)
    assert desk.is_working and shown(desk, DOG).startswith("「あたしは")
    [tried] = desk.try_voice(SetVoice("nora", first_person="わし"), [at])
    assert "わし" in [each.new for item in tried.items for each in item.made]
    desk.editor.undo()
    desk.refresh()
    assert shown(desk, DOG).startswith("「僕は")


def test_a_pairing_gives_a_line_the_speaker_of_its_english(desk, files):
    english = [p.of(desk.editor.analysis.text) for p in desk.editor.analysis.paragraphs]
    rope, bread = (next(n for n, p in enumerate(english) if w in p) for w in ("rope", "bread"))
    desk.decide(SetPairing(paragraph(desk, BREAD).span.start, [rope]))
    desk.decide(SetPairing(paragraph(desk, ROPE).span.start, [bread]))
    desk.decide(SetPairing(paragraph(desk, DOG).span.start, []))
    done = translated(files)
    assert "「僕はパン" in done.text and "「あたしは庭" in done.text and "「私は教会" in done.text
    assert "".join(row.japanese.of(done.draft.text) for row in done.rows).split() == [
        "".join(drafted.DRAFT.split()[:2]) + drafted.DRAFT.split()[2],
        "".join(drafted.DRAFT.split()[3:]),
    ]


def test_decisions_are_undone_and_a_second_desk_cannot_overwrite_them(desk, files):
    other = kowairo.Desk(*files)
    judge(desk, BREAD, "reject")
    with pytest.raises(Outdated):
        judge(other, ROPE, "reject")
    judge(desk, ROPE, "reject")
    desk.editor.undo()
    assert [BREAD in d.japanese.text for d in kowairo.load(files[0]).corrections.decisions] == [
        True
    ]


def test_a_verdict_follows_a_line_that_is_moved_or_retouched(desk, files):
    judge(desk, BREAD, "reject")
    judge(desk, ROPE, "accept", word="俺")
    revise(files, "船は一時間遅れ", "冬だった。\n\n船は二時間遅れ")
    revise(files, "「私は庭で綱を", "「ほら、私は庭で長い綱を")
    done = translated(files)
    assert "「私はパン" in done.text and "「ほら、俺は庭で長い綱を" in done.text
    assert not any("no longer fit" in note for note in done.notes)


@pytest.mark.parametrize("number", [0, 1])
def test_a_cut_lines_decision_is_listed_and_its_twin_is_left(desk, files, number):
    desk.decide(Write(paragraph(desk, KNOW, number).span.start, "「知ってるってば」"))
    twin = "「私は知っています」\n\n"
    revise(files, *((twin + "「私は教会", "「私は教会"), (twin + "トムは扉", "トムは扉"))[number])
    done = translated(files)
    assert "知ってるってば" not in done.text and "you wrote 「知ってるってば」" in done.notes[-1]
    desk.refresh()
    assert len(desk.misfits) == 1
    desk.decide(Forget())
    assert not kowairo.load(files[0]).corrections.decisions


def test_a_line_rewritten_in_the_draft_is_not_overwritten_by_an_older_edit(desk, files):
    desk.decide(Write(paragraph(desk, "月が").span.start, "夜になり、月が出た。"))
    revise(files, "月が水の上に", "月が海の上に")
    done = translated(files)
    assert "月が海の上に" in done.text and "月が出た" in done.notes[-1]


def test_decisions_outlive_a_revised_book(desk, files):
    judge(desk, BREAD, "reject")
    revised = drafted.analysis(drafted.ENGLISH.replace("The ship", "It was dark.\n\nThe old ship"))
    kowairo.save_over(revised, files[0], model=story.TurnTaker)
    assert "「私はパン" in translated(files).text


def test_an_xliff_comes_back_as_a_draft_with_its_decisions(desk, files):
    judge(desk, BREAD, "reject")
    judge(desk, ROPE, "accept")
    desk.decide(Write(paragraph(desk, DOG).span.start, "「私は教会で黒い犬を見た」"))
    sent = files[1].with_suffix(".xlf")
    first = kowairo.translate(files[0], sent, draft=files[1]).text
    back = sent.with_suffix(".sdlxliff")
    back.write_text(
        sent.read_text("utf-8").replace("冷たかった", '<g id="1">激しかった</g>'), "utf-16"
    )
    done = kowairo.translate(files[0], draft=back)
    assert done.text.split() == first.replace("冷たかった", "激しかった").split()
    assert not any("no longer fit" in note for note in done.notes)


def test_review_analyses_a_book_once_and_translate_finds_the_decisions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(servers.ENGLISH, "lantern.txt")
    kowairo.review_analysis("lantern.txt", port=0, browser=False).close()
    desk = kowairo.Desk("lantern.kowairo.json", servers.JAPANESE)
    desk.decide(Write(paragraph(desk, "フェリーは一時間").span.start, "船は遅れた。"))
    with monkeypatch.context() as patch:
        patch.setattr("kowairo.pipeline.analyze", None)
        kowairo.review_analysis("lantern.txt", port=0, browser=False).close()
    with (tmp_path / "lantern.txt").open("a", encoding="utf-8") as book:
        book.write("\n\nAnd so he stayed.\n")
    assert "船は遅れた。" in kowairo.translate("lantern.txt", draft=servers.JAPANESE).text


def test_a_draft_reopens_without_being_aligned_again(desk, files, monkeypatch):
    judge(desk, BREAD, "reject")
    monkeypatch.setattr("kowairo.translation.steps.align_draft", None)
    assert kowairo.Desk(*files).paragraphs == desk.paragraphs


@given(st.lists(st.integers(0, 11), min_size=2, max_size=14), st.data())
def test_whatever_is_cut_a_decision_stays_on_its_own_paragraph_or_is_listed(kinds, data):
    """Paragraphs repeat often here. A paragraph is known by its index before the cut."""
    texts = [
        f"「{'はい' if kind < 6 else f'その{n}番目の話を聞いた'}」" for n, kind in enumerate(kinds)
    ]
    target, cut = (data.draw(st.integers(0, len(texts) - 1)) for _ in range(2))
    kept = [n for n in range(len(texts)) if n != cut]
    old, new = (
        readers.from_text("\n\n".join(texts[n] for n in ns)) for ns in (range(len(texts)), kept)
    )
    decision = replace(Placer(old, old, ()).blank(old.paragraphs[target]), locked=True)
    [placed] = Placer(new, new, ()).place([decision])
    if placed.span:
        found = kept[new.paragraphs.index(placed.span)]
        # Within a run of equal paragraphs, nothing can tell which was cut.
        assert found == target or len(set(texts[min(found, target) : max(found, target) + 1])) == 1
        assert cut != target


def test_a_slip_of_politeness_comes_with_a_wording_to_accept(tmp_path):
    things = [("dog", "犬"), ("cat", "猫"), ("horse", "馬"), ("bird", "鳥"), ("ship", "船")] * 3
    english = "# Chapter 1\n\n" + "\n\n".join(
        f"“{{tom:I saw a {thing}.}}”\n\n“{{nora:I like that {thing}.}}”" for thing, _ in things
    )
    lines = [
        f"「俺は{noun}を見たぞ」\n\n「わたくしはその{noun}が好きですわ」" for _, noun in things
    ]
    lines[7] = lines[7].replace("見たぞ", "見ました")
    kowairo.save(with_current_voices(story.analysis(english)), path := tmp_path / "ferry.json")
    (draft := tmp_path / "draft.txt").write_text("\n\n".join(lines), "utf-8")
    desk = kowairo.Desk(Editor(path, model=story.TurnTaker), draft)
    [item] = (found := paragraph(desk, "見ました")).items
    assert item.suggestion.kind == "politeness" and not item.made
    desk.decide(Judge([(found.span.start, item.id)], "accept"))
    assert kowairo.translate(path, draft=draft).text.count("「俺は馬を見た") == 3
