from functools import partial

import pytest

from kowairo import analyze
from kowairo.analysis import Character
from kowairo.cast.ages import stated_ages
from kowairo.cast.discovery import find_cast
from kowairo.cast.identity import Identity
from kowairo.cast.listing import is_passer_by
from kowairo.cast.names import find_character
from kowairo.mentions import read
from kowairo.quotes import find_quotes
from kowairo.readers import from_text
from kowairo.speakers import learned


@pytest.fixture(params=["learned", "by rule"])
def cast_of(request):
    return partial(found_cast, model=learned.load().cast if request.param == "learned" else None)


def found_cast(*paragraphs, listed=(), model=None):
    book = from_text("\n\n".join(paragraphs))
    return find_cast(read(book, find_quotes(book), [c.name for c in listed]), listed, model)


def named(cast):
    return {frozenset(p.character.aliases) for p in cast.people if not p.described}


def said(*names):
    return [f'"Quite so," said {name}.\n\nThe clock ticked.' for name in names]


@pytest.mark.parametrize(
    "people",
    [
        [
            {"Mr. Walter Penhale", "Walter Penhale", "Walter", "Mr. Penhale", "Penhale"},
            {"Mrs. Penhale"},
            {"Miss Penhale"},
        ],
        [{"Elizabeth Tregear", "Lizzy", "Miss Tregear"}],
        [{"Dr. Imre Kovacs", "Doctor Kovacs", "Kovacs", "Imre"}],
        [{"Dr. Brent", "Brent"}, {"Mrs. Brent"}],
        [{"John Ashby", "John"}, {"Mrs. John Ashby"}],
        [{"Tom Vane", "Tom"}, {"Alice Vane", "Alice"}],
        [{"Captain Roe", "the Captain"}, {"General Roe"}],
        [{"the Iron Heron", "the Heron"}, {"the Otter"}],
        [{"Madame de Lisle"}, {"Renée O'Malley", "Renée"}],
    ],
)
def test_one_identity_for_each_person(cast_of, people):
    names = [name for person in people for name in sorted(person)]
    assert named(cast_of(*said(*names))) == set(map(frozenset, people))


def test_two_who_talk_to_each_other_are_two(cast_of):
    talk = ['"Sit down, George," said Mr. Hale.', '"Yes, Father," said George.'] * 3
    assert named(cast_of("George Hale came in.", *talk)) == {
        frozenset(["George Hale", "George"]),
        frozenset(["Mr. Hale"]),
    }


def test_two_who_both_speak_are_not_one_because_a_call_follows_a_line(cast_of):
    first = ['"Is it far, Captain?" said Orme.', '"Not far, Orme," said Captain Roe.'] * 3
    second = ['"Is that so, Pike?" said Dr. Lowe.', '"It is, Lowe," said Pike.'] * 2
    people = named(cast_of(*first, '"I doubt it," said Orme.', *second))
    assert {frozenset(["Orme"]), frozenset(["Pike"])} <= people


def test_a_name_belongs_to_whoever_answers_to_it(cast_of):
    talk = ['"Is it far, Sparrow?" asked Ivo.', '"Not far," said Nora.', "They walked on."] * 5
    assert frozenset(["Nora", "Sparrow"]) in named(cast_of(*talk))


def test_a_name_is_never_a_fragment_of_a_description(cast_of):
    cast = cast_of(*said("the Iron Heron", "Iron", "Iron"))
    assert [person.character.name for person in cast.people] == ["the Iron Heron"]


def test_places_and_families_are_not_people(cast_of):
    cast = cast_of(
        "Nora lived in Truro, at Gull Lodge, near the Ashbys.", *said("Nora", "Mr. Ashby")
    )
    assert named(cast) == {frozenset(["Nora"]), frozenset(["Mr. Ashby"])}


def test_gender_comes_from_titles_names_and_pronouns(cast_of):
    cast = cast_of(
        "Kestrel shook her head. She was tired.",
        *said("Kestrel", "Mr. Quill", "Felix", "Zed"),
    )
    genders = {p.character.name: p.gender for p in cast.people}
    assert genders == {"Kestrel": "female", "Mr. Quill": "male", "Felix": "male", "Zed": "unknown"}


def narrators(cast):
    return [None if n is None else cast.people[n].character.name for n in cast.narrators]


def told_by(own, other):
    return [
        f"I found {other} on the quay.",
        *[f'"Well, {own}?" said {other}.', '"Well," I said.'] * 4,
    ]


def test_each_chapter_has_its_own_narrator(cast_of):
    cast = cast_of(
        "CHAPTER I", *told_by("Nora", "Ivo"),
        "CHAPTER II", *told_by("Ivo", "Nora"),
        "CHAPTER III", "Nora and Ivo sailed at dawn.", *said("Nora", "Ivo"),
    )  # fmt: skip
    assert narrators(cast) == ["Nora", "Ivo", None]


def test_a_chapters_number_names_no_narrator(cast_of):
    cast = cast_of(
        "CHAPTER II", *said("Oswald III", "Oswald III", "Ivo"),
        "CHAPTER III. AN ACCOUNT OF THE SIEGE", "I slept.", '"Late," I said.', '"Up," I said.',
    )  # fmt: skip
    assert narrators(cast) == [None, "Narrator"]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_tie_between_narrators_goes_to_the_first_met(cast_of, sign, monkeypatch):
    # People are hashed by address, so a set of them can have any order.
    hashes = {}
    monkeypatch.setattr(
        Identity, "__hash__", lambda person: hashes.setdefault(id(person), 99 + sign * len(hashes))
    )
    cast = cast_of(
        "CHAPTER I", *said("Nora", "Ivo"),
        "CHAPTER II. THE JOURNAL OF IVO AND NORA", "I slept.", '"Late," I said.', '"Up," I said.',
    )  # fmt: skip
    assert narrators(cast) == [None, "Nora"]


@pytest.mark.parametrize(
    "opening", ["They call me Wren.", "My name is Wren.", "I, Wren, was there."]
)
def test_a_narrator_who_gives_their_name(cast_of, opening):
    assert narrators(cast_of(opening, '"Late," said Ivo.', '"Yes," I said.')) == ["Wren"]


def test_a_narrator_whom_nobody_names(cast_of):
    assert narrators(cast_of("I met Ivo.", '"Late," said Ivo.', '"Yes," I said.')) == ["Narrator"]


def test_a_listed_name_is_kept_and_gains_aliases():
    listed = [Character(id="w", name="Walter  PENHALE")]
    cast = found_cast(
        *said("Walter", "Mr. Penhale", "Nora"), listed=listed, model=learned.load().cast
    )
    walter, nora = (person.character for person in cast.people)
    assert (walter.id, walter.name) == ("w", "Walter  PENHALE")
    assert set(walter.aliases) == {"Walter", "Mr. Penhale"}
    assert nora.name == "Nora"


def test_the_man_of_another_chapter_is_another_man(cast_of):
    filler = ["The road went on."] * 40
    cast = cast_of("CHAPTER I", *said("the man"), *filler, "CHAPTER II", *said("the man"))
    assert [person.character.id for person in cast.people] == ["man-1", "man-2"]


def entry(name, *aliases):
    return Character(id=name, name=name, aliases=aliases)


def speakers_of(*paragraphs, listed):
    analysis = analyze(from_text("\n\n".join(paragraphs)), cast=listed)
    assert {c.name for c in listed} <= {c.name for c in analysis.characters}
    return [quote.speaker for quote in analysis.quotes]


def test_a_bare_surname_that_answers_for_another_entry_is_that_person():
    scene = [
        '"Is it late, Mr. Ashby?" asked Nora.',
        '"It is," said Ashby.',
        '"Are you sure, Ashby?" asked Nora.',
        '"Quite," said Mr. Ashby.',
    ]
    listed = [entry("Ashby"), entry("Ivo Ashby", "Mr. Ashby"), entry("Nora")]
    assert speakers_of(*scene * 4, listed=listed) == ["Nora", "Ivo Ashby"] * 8


def test_a_bare_surname_who_talks_to_another_entry_stays_apart():
    scene = ['"Is it late, Ivo?" asked Ashby.', '"It is," said Ivo.']
    listed = [entry("Ashby"), entry("Ivo Ashby", "Ivo")]
    assert speakers_of(*scene * 6, listed=listed) == ["Ashby", "Ivo Ashby"] * 6


def test_a_listed_description_is_found_by_its_words_and_claims_no_other_man():
    listed = [entry("The Man In The Yellow Coat"), entry("A Tall Man"), entry("The Drunken Cook")]
    lines = said("the man in the yellow coat", "the tall man", "the man", "the cook")
    cast = found_cast(*lines, listed=listed, model=learned.load().cast)
    assert [cast.people[n].character.id for _, n in sorted(cast.referents.items())] == [
        "The Man In The Yellow Coat",
        "A Tall Man",
        "man",
        "The Drunken Cook",
    ]


def test_a_silent_person_is_kept_and_a_capitalised_thing_is_not():
    story = ["Then the Captain slept. And Funds fell. Ivo sighed. We had no funds."] * 5
    analysis = analyze(from_text("\n\n".join([*story, *said("Nora", "Nora")])))
    names = {character.name for character in analysis.characters}
    assert {"Nora", "Ivo"} <= names and "Funds" not in names


def analysed(*paragraphs, listed=None):
    return analyze(from_text("\n\n".join(paragraphs)), cast=listed)


def test_a_listed_office_draws_no_other_holder_into_the_entry():
    inn = ['"Rum," said the captain.', '"No, Ivo," said Nora.', '"Rum, I say," said Ivo Ashby.']
    ship = [
        '"Are we ready, Captain Roe?" asked Nora.',
        '"We are," said the captain.',
        'Captain Roe nodded. The captain went below. "Cast off," said Captain Roe.',
    ]
    listed = [entry("Ivo Ashby", "the captain")]
    analysis = analysed("CHAPTER I", *inn, "CHAPTER II", *ship * 12, listed=listed)
    assert "Captain Roe" not in find_character(analysis, "Ivo Ashby").aliases
    assert [quote.speaker for quote in analysis.quotes[-2:]] == ["captain-roe"] * 2


def test_a_narrator_listed_by_their_office_still_narrates():
    first = ['"Sit, Nora," said the doctor.', '"Yes," I said.', "The doctor sat. Dr. Roe slept."]
    second = ['"Is it late, Dr. Roe?" asked Nora.', '"It is," I said.']
    story = ["Chapter 1: Nora", *first * 6, "Chapter 2: Roe", *second * 2]
    analysis = analysed(*story, listed=[entry("Roe", "Dr. Roe", "the doctor")])
    assert [chapter.narrator for chapter in analysis.chapters] == ["nora", "Roe"]


@pytest.mark.parametrize(
    ("id", "name", "passes_by"),
    [
        ("captain-3", "the captain", True),
        ("waiter-3-2", "the waiter (chapter 3, no. 2)", True),
        ("man", "the man", True),
        ("ferryman", "the ferryman", False),
        ("nora-2", "Nora", False),
    ],
)
def test_who_belongs_to_one_scene(id, name, passes_by):
    assert is_passer_by(Character(id=id, name=name)) == passes_by


def test_the_id_of_an_alias_finds_its_character():
    analysis = analysed(*said("Mr. Penhale", "Walter Penhale", "Walter Penhale"))
    assert find_character(analysis, "mr-penhale").id == "walter-penhale"


def test_a_parent_who_only_ever_opens_a_sentence():
    analysis = analysed('"Shoes off," Mom said.', 'Dad came in with a box. "Where is the tape?"')
    assert [quote.speaker for quote in analysis.quotes] == ["mom", "dad"]


def test_one_who_inherits_a_title():
    analysis = analysed(
        *said("Ivo Ashby", "Ashby"),
        "In May, Ivo Ashby became Lord Tregear.",
        *['"Are you proud, Ivo?" asked Nora.', '"Very," said Lord Tregear.'] * 2,
    )
    assert find_character(analysis, "Lord Tregear") == find_character(analysis, "Ivo Ashby")


def test_what_she_does_to_her_own_things_outweighs_a_given_name():
    beats = ['James checked her watch. "Late."', 'James rolled her sleeves up. "Come."']
    assert find_character(analysed(*beats, *said("Nora")), "James").gender == "female"


def test_a_name_in_capitals_keeps_its_inner_capital():
    analysis = analysed(*said("O'Malley", "O'Malley", "O'MALLEY"))
    assert analysis.characters[0].aliases == ("O'Malley",)


def test_a_walk_on_is_young_or_old_only_on_some_sign():
    analysis = analysed(
        'Coach Bell stuck her head out. "You two. Inside."',
        'Dev, fourteen, looked up from his phone. "In a minute."',
        '"Coming," said Dev.',
        'Grandma called that night. "How was school?"',
    )
    ages = {character.name: character.age for character in analysis.characters}
    assert ages == {"Coach Bell": "adult", "Dev": "child", "Grandma": "old"}


def test_a_letter_goes_to_whoever_signs_it():
    analysis = analysed(
        '"What news?" asked Mr. Penhale.',
        "Nora took out her brother's letter and read:",
        '"Dear Nora,',
        '"I am well, and the ship is sound.',
        '"Your loving brother, Edmund."',
        '"A good lad," said Mr. Penhale.',
    )
    assert [quote.speaker for quote in analysis.quotes[1:4]] == ["edmund"] * 3


def test_a_newcomer_who_gives_their_name():
    analysis = analysed(
        '"Shoes off," Nora said.',
        '"They are clean," Ivo said.',
        'On Monday the new teacher wrote on the board. "I\'m Ms. Okafor. Take out your books."',
        '"We have none," said Ivo.',
    )
    assert analysis.quotes[2].speaker == "ms-okafor"


def test_a_miss_is_not_the_doctor_of_her_surname():
    story = [*said("Dr. Grimsby Roe", "Dr. Roe") * 3, '"Is Miss Roe in?" asked Nora.']
    assert "Miss Roe" not in find_character(analysed(*story), "Dr. Roe").aliases


def test_the_age_of_a_child_passes_over_an_officer():
    book = from_text("Nora sat down. Captain Roe frowned. She was nine years old.")
    reading = read(book, [])
    [(token, stated)] = stated_ages(reading)
    assert (reading.document.words[token], stated.age) == ("Nora", "child")


@pytest.mark.parametrize(("call", "is_male"), [("sir", True), ("ma'am", False), ("then", False)])
def test_replies_show_a_gender_that_the_narration_does_not(call, is_male):
    talk = ['"Is the boat ready?" said Captain Roe.', f'"It is, {call}," said Orme.'] * 3
    genders = {
        p.character.name: p.gender for p in found_cast(*talk, model=learned.load().cast).people
    }
    assert (genders["Captain Roe"] == "male") == is_male
