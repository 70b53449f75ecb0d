"""`kowairo consult`: a model's answers are stored as its own, and never override the user's."""

import json
import re
from dataclasses import replace

import pytest

import kowairo
from kowairo import consultation, readers
from kowairo.cli import main
from kowairo.corrections import cast
from kowairo.corrections.edits import Assign, Describe, Merge

from .servers import ENGLISH, answer_batch, reply

NORA, CAPTAIN, ASHBY, TREGEAR = "nora-penhale", "captain-penhale", "mr-ashby", "mrs-tregear"


def says(profiles=(), **speakers):
    """A script that gives these profiles, and these speakers to the lines that start so."""

    def script(request):
        if request.is_cast:
            return reply(json.dumps({"profiles": profiles}))
        marks = re.findall(r"\{(\d+) [^}]*\}(\w+)", request.prompt)
        found = [{"n": int(n), "speaker": speakers[word]} for n, word in marks if word in speakers]
        return reply(json.dumps({"lines": [*found, {"n": 9999, "speaker": NORA}]}))

    return script


def ask(server, script, *options):
    server.script = script
    return main(["consult", "lantern.json", "--server", server.url, "--model", "m", *options])


def line(analysis, start):
    [index] = [n for n, q in enumerate(analysis.quotes) if q.words(analysis.text).startswith(start)]
    return index


def without_voices(analysis):
    people = sorted((replace(c, voice=None) for c in analysis.characters), key=lambda c: c.id)
    return replace(analysis, characters=people)


def test_answers_are_the_models_and_can_be_seen_and_undone(folder, server, lantern, capsys):
    profiles = [{"id": TREGEAR, "same_as": ASHBY}, {"id": CAPTAIN, "age": "old", "role": "elder"}]
    assert ask(server, says(profiles, Can="the ferryman")) == 0
    assert capsys.readouterr().err.startswith("Up to 12,000 characters will be sent")
    new = kowairo.load("lantern.json")
    quote = new.quotes[line(new, "Can it")]
    assert (quote.speaker, quote.confirmed) == ("ferryman", False)
    assert quote.evidence == ("answered by the model m",) and not new.corrections.cast
    people = {character.id: character for character in new.characters}
    assert TREGEAR not in people and people[CAPTAIN].age == "old" and new.has_current_voices
    assert main(["consult", "lantern.json", "--show"]) == 0
    shown = capsys.readouterr().out
    assert (
        re.search(r"Can it\? +Nora Penhale +the ferryman", shown) and "same as Mr. Ashby" in shown
    )
    asked = len(server.requests)
    assert ask(server, says()) == 0 and len(server.requests) == asked
    assert main(["consult", "lantern.json", "--undo"]) == 0
    assert without_voices(kowairo.load("lantern.json")) == without_voices(lantern)


def test_the_users_corrections_hold_before_and_after(folder, server, lantern):
    can, no = line(lantern, "Can it"), line(lantern, "No.")
    editor = kowairo.Editor("lantern.json")
    editor.apply(Assign([can], TREGEAR))
    editor.apply(Describe(ASHBY, gender="female"))
    profiles = [{"id": ASHBY, "gender": "male"}, {"id": TREGEAR, "same_as": NORA}]
    assert ask(server, says(profiles, Can=ASHBY, No=ASHBY, Have=TREGEAR)) == 0
    editor = kowairo.Editor("lantern.json")
    assert [editor.analysis.quotes[index].speaker for index in (can, no)] == [TREGEAR, ASHBY]
    assert [c.gender for c in editor.analysis.characters if c.id == ASHBY] == ["female"]
    editor.apply(Assign([no - 1], CAPTAIN))
    assert editor.analysis.quotes[no].speaker == ASHBY
    undone = consultation.undo("lantern.json")
    assert [undone.quotes[i].speaker for i in (can, no - 1, no)] == [TREGEAR, CAPTAIN, NORA]
    assert undone.quotes[no - 1].confirmed


def test_an_answer_teaches_the_lines_around_it(server):
    talk = "\n\n".join(f'"{words}"' for words in ("Well?", "Yes.", "Truly?", "Quite.", "Good."))
    book = kowairo.analyze(readers.from_text(f'"Hello," said Ann.\n\n"Hello," said Tom.\n\n{talk}'))
    other = "tom" if book.quotes[4].speaker == "ann" else "ann"
    server.script = says(Truly=other)
    new = kowairo.consult(book, server=server.url, model="m").analysis
    assert new.quotes[4].speaker == other != new.quotes[5].speaker != book.quotes[5].speaker


def test_answers_survive_a_new_edition(folder, server):
    assert ask(server, says([{"id": CAPTAIN, "age": "adult"}], Can=ASHBY)) == 0
    text = ENGLISH.read_text("utf-8").replace("The ferry was", "It had rained. The ferry was")
    new = kowairo.save_over(kowairo.analyze(readers.from_text(text)), "lantern.json").analysis
    assert new.quotes[line(new, "Can it")].speaker == ASHBY
    assert ("Captain Penhale", "old", "adult", None) in consultation.changes(new)


def test_the_budget_holds_and_goes_to_the_doubtful_lines(server, lantern):
    long = kowairo.analyze(readers.from_text(lantern.text * 12))
    quotes = [replace(quote, confidence=0.96) for quote in long.quotes]
    quotes[200] = replace(quotes[200], confidence=0.2)
    server.script = says()
    result = kowairo.consult(
        cast.ranked(replace(long, quotes=tuple(quotes))), server=server.url, model="m", budget=0.2
    )
    sent = sum(len(m["content"]) for request in server.requests for m in request.body["messages"])
    assert sent == result.sent < 0.2 * len(long.text)
    assert f"?}}{quotes[200].words(long.text)[:8]}" in server.requests[-1].prompt


def test_request_files_take_two_rounds_and_translation_reuses_the_cast(folder):
    before = (folder / "lantern.json").read_bytes()
    script = says([{"id": NORA, "first_person": "あたし"}], Can=ASHBY)
    for _ in range(2):
        assert main(["consult", "lantern.json", "--requests", "batch"]) == 0
        assert len(answer_batch("batch", script)) == 1
        assert (folder / "lantern.json").read_bytes() == before
    assert kowairo.consult("lantern.json", requests="batch").analysis == kowairo.load(
        "lantern.json"
    )
    with pytest.raises(kowairo.Waiting):
        kowairo.translate("lantern.json", requests="batch")
    [request] = answer_batch("batch")
    assert "# People" not in request.prompt
    assert main(["translate", "lantern.json", "--requests", "batch", "--cast-only"]) == 0
    assert "あたし" in (folder / "lantern.cast.toml").read_text("utf-8")


def test_replies_outlive_the_corrections_made_while_the_batch_ran(folder, lantern, capsys):
    script = says([{"id": NORA, "station": "The keeper's granddaughter"}], Can=ASHBY)
    quotes = tuple(replace(quote, confidence=0.6) for quote in lantern.quotes)
    kowairo.save(replace(lantern, quotes=quotes), "lantern.json")
    command = ["consult", "lantern.json", "--requests", "batch"]
    for edit in (Assign([0], TREGEAR), Merge([ASHBY], into=CAPTAIN)):
        main(command), answer_batch("batch", script)
        assert "ferry" not in next((folder / "batch").glob("consulting-*")).read_text("utf-8")
        kowairo.Editor("lantern.json").apply(edit)
    assert main(command) == 0 and not answer_batch("batch")
    new = kowairo.load("lantern.json")
    answered = next(n for n, q in enumerate(new.quotes) if q.is_fixed and not q.confirmed)
    assert new.quotes[0].speaker == TREGEAR and new.quotes[answered].speaker == CAPTAIN
    assert len(new.characters) == len(lantern.characters) - 1
    assert main(["consult", "lantern.json", "--show"]) == 0
    assert "granddaughter" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [("", "Name a model"), ("--undo", "nothing to undo"), ("--requests b --budget lots", "30%")],
)
def test_a_mistake_gets_one_sentence(folder, options, cause, capsys):
    assert main(["consult", "lantern.json", *options.split()]) == 1
    assert cause in capsys.readouterr().err


def test_a_model_that_gives_no_answer_changes_nothing(folder, server):
    before = (folder / "lantern.json").read_bytes()
    assert ask(server, lambda request: reply("I would rather not.")) == 1
    assert (folder / "lantern.json").read_bytes() == before


def test_a_value_that_does_not_fit_is_dropped_alone(server, lantern):
    server.script = says([{"id": CAPTAIN, "age": "old", "role": "sea dog"}, {"age": "child"}, None])
    new = kowairo.consult(lantern, server=server.url, model="m").analysis
    assert [(p.id, p.age, p.role) for p in new.corrections.consultation.profiles] == [
        (CAPTAIN, "old", "neutral")
    ]


def test_a_relative_who_was_taken_for_an_alias_is_split_off(server, lantern):
    joined = cast.redirect(lantern, {TREGEAR: NORA})
    people = (
        replace(c, aliases=(*c.aliases, "Mrs. Tregear")) if c.id == NORA else c
        for c in joined.characters
        if c.id != TREGEAR
    )
    quotes = tuple(replace(quote, confidence=0.6) for quote in joined.quotes)
    joined = replace(joined, characters=tuple(people), quotes=quotes)
    hers = [n for n, quote in enumerate(lantern.quotes) if quote.speaker == TREGEAR]
    answer = json.dumps({"lines": [{"n": hers[0] + 1, "speaker": "+Mrs. Tregear"}]})
    server.script = lambda request: says()(request) if request.is_cast else reply(answer)
    new = kowairo.consult(joined, server=server.url, model="m").analysis
    assert {new.quotes[n].speaker for n in hers} == {TREGEAR} and len(hers) > 1
    assert without_voices(consultation.undo(new)) == without_voices(joined)


def test_people_whom_the_user_told_apart_stay_apart(server, lantern):
    server.script = says([{"id": ASHBY, "same_as": CAPTAIN}, {"id": TREGEAR, "same_as": ASHBY}])
    facts = replace(lantern.corrections, distinct=((ASHBY, TREGEAR),))
    new = kowairo.consult(
        replace(lantern, corrections=facts), server=server.url, model="m"
    ).analysis
    assert {character.id for character in new.characters} == {CAPTAIN, NORA, TREGEAR}
