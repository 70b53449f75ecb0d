import pytest

from kowairo import analyze
from kowairo.analysis import Character
from kowairo.pipeline import Decider
from kowairo.readers import from_text


@pytest.mark.parametrize("fast", [False, True])
def test_a_question_that_ends_in_a_name_is_put_to_that_person(fast):
    paragraphs = [
        "Nora, Felix and Mrs. Tregear stood on the landing.",
        '"The boat is here," said Nora.',
        '"Can you pull an oar, Felix?" shouted Mrs. Tregear.',
        '"I rowed a little at school."',
        '"Then forget all of it. Nora! Up to the lamp!"',
        '"At once!" cried Nora.',
    ]
    _, question, answer, *_ = analyze(from_text("\n\n".join(paragraphs)), fast=fast).quotes
    assert question.addressee == answer.speaker == "felix"


def test_progress_never_goes_back_between_passes():
    seen = []
    text = '"Is it late?" asked Nora.\n\n"It is," said Felix.\n\n' * 80
    analyze(from_text(text), progress=lambda _, done: seen.append(done))
    assert seen == sorted(seen) and len(set(seen)) > 6


def test_a_crowd_is_cut_into_volumes_that_hold_all_their_speakers(monkeypatch):
    monkeypatch.setattr("kowairo.speakers.script.MOST_PEOPLE", 8)
    names = [f"Mr. {a}{b}ton" for a in "BDFGK" for b in ("al", "en", "ir", "or")]
    analysis = analyze(from_text("\n\n".join(f'"Quite so," said {name}.' for name in names)))
    called = {character.id: character.name for character in analysis.characters}
    assert [called[quote.speaker] for quote in analysis.quotes] == names


def test_entries_that_were_pooled_stay_pooled_when_lines_are_decided_again():
    scene = ['"Is it late, Mr. Ashby?" asked Nora.', '"It is," said Ashby.']
    scene += ['"Are you sure, Ashby?" asked Nora.', '"Quite," said Mr. Ashby.']
    listed = [
        Character(id="bare", name="Ashby"),
        Character(id="ivo", name="Ivo Ashby", aliases=("Mr. Ashby",)),
    ]
    analysis = analyze(from_text("\n\n".join(scene * 4)), cast=listed)
    again = Decider(analysis).redecide(analysis, [1])
    assert [quote.speaker for quote in again.quotes] == ["nora", "ivo"] * 8
