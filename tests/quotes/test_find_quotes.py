import pytest
from hypothesis import given
from hypothesis import strategies as st

from kowairo.quotes import find_quotes
from kowairo.readers import from_text


def speeches(text):
    book = from_text(text)
    return [[" ".join(s.of(book.text).split()) for s in q.spans] for q in find_quotes(book)]


@pytest.mark.parametrize(
    "marks", ['""', "“”", "''", "‘’", "«»", "»«", "„“", "””", "「」", "『』", "‹›", "`'"]
)
def test_every_pair_of_marks(marks):
    text = "<You are late,> said Nora, <again.>\n\n<I am not,> said Ivo.\n"
    text = text.replace("<", marks[0]).replace(">", marks[1])
    assert speeches(text) == [["You are late,", "again."], ["I am not,"]]


def test_spaces_inside_guillemets_are_left_out():
    assert speeches("«\u00a0Come in,\u00a0» said Nora.") == [["Come in,"]]


@pytest.mark.parametrize("marks", ["''", "‘’"])
@pytest.mark.parametrize(
    "speech",
    [
        "The boys' boots are in the Joneses' shed,",
        "'Tis nothin' but rain, and we'll beat 'em,",
        "It was five o'clock, back in '98,",
        "I was just thinkin',",
        "Rock 'n' roll,",
        'He said "never" twice,',
    ],
)
def test_apostrophes_within_single_quotes(marks, speech):
    speech = speech.replace("'", marks[1])
    text = f"The girls{marks[1]} coats were wet. {marks[0]}{speech}{marks[1]} said Nora."
    assert speeches(text) == [[speech]]


def test_apostrophes_alone_are_no_speech():
    assert (
        speeches("'Twas the farmers' fair, and 'tis held there still, by the Joneses' mill.") == []
    )


@pytest.mark.parametrize(
    "narration",
    [
        'The inn was called the "Blue Heron," and its "garden" was a yard.',
        'She was reading "The Mill on the Moor." It bored her.',
        'He was known as "Pepper." Nobody knew why.',
        'The word "home" meant nothing to him.',
        '"Progress" was a thing that happened elsewhere.',
        'They sang "Over the Hills and Far Away" twice.',
        'Their so-called "plan," such as it was, failed.',
        'The sign said "No Entry", so they went round.',
        'The plank was 6" wide and 2" thick.',
        "The ship, the ‘Marigold’, lay at anchor.",
    ],
)
def test_scare_quotes_and_titles_are_not_speech(narration):
    assert speeches(f'{narration}\n\n"Come in," said Nora.') == [["Come in,"]]


def test_a_nested_quotation_in_the_same_marks_stays_inside():
    text = "“He said, “No dogs,” and shut the door,” said Nora."
    assert speeches(text) == [["He said, “No dogs,” and shut the door,"]]


@pytest.mark.parametrize("marks", ['""', "“”"])
def test_a_missing_closing_mark_costs_nothing(marks):
    text = (
        "<Who is there? asked Nora.\n\nNobody answered.\n\n<Only me,> said Ivo.\n\n"
        "<Come in, then.\n\n<Thank you,> said Ivo.\n"
    )
    book = from_text(text.replace("<", marks[0]).replace(">", marks[1]))
    quotes = find_quotes(book)
    words = [quote.words(book.text) for quote in quotes]
    assert words == ["Who is there?", "Only me,", "Come in, then.", "Thank you,"]
    assert not any(quote.continued for quote in quotes)


def test_a_long_speech_may_have_its_tag_at_the_end():
    text = "“Well?” asked Ruth.\n\n“We left at dusk.\n\n“We were soon lost,” said Amos."
    assert [quote.continued for quote in find_quotes(from_text(text))] == [False, False, True]


def test_a_missing_opening_mark():
    assert speeches('Come in," said Nora.\n\n"No," said Ivo.') == [["Come in,"], ["No,"]]


@pytest.mark.parametrize("reopening", ["“", ""])
def test_a_speech_of_several_paragraphs(reopening):
    text = f"Nora said, “It began at dusk.\n\n{reopening}By two it was over.”\n\n“Good,” said Ivo."
    assert speeches(text) == [["It began at dusk."], ["By two it was over."], ["Good,"]]
    assert [q.continued for q in find_quotes(from_text(text))] == [False, True, False]


@pytest.mark.parametrize("middle", ["said Ivo, watching her;", "Ivo called,", "Ivo told his son,"])
def test_a_speech_goes_on_after_any_tag(middle):
    assert speeches(f'"Wait," {middle} "we are coming."') == [["Wait,", "we are coming."]]


def test_an_action_breaks_a_speech_and_a_second_tag_starts_another():
    assert speeches('"Sit down." She moved the cat. "There."') == [["Sit down.", "There."]]
    assert speeches('"Ready?" asked Nora. "No," said Ivo.') == [["Ready?"], ["No,"]]


@pytest.mark.parametrize("dash", ["—", "— ", "―", "– ", "--", "- "])
def test_dash_dialogue(dash):
    text = (
        "The rain had stopped — for now — at the quay.\n\n"
        f"{dash}Is it gone? asked Mr. Ashby.\n\n"
        f"{dash}It is, she said, turning away, and we are not.\n\n"
        f"{dash}Well! said Colm. Then it is settled.\n\n"
        f"{dash}I said so.\n"
    )
    assert speeches(text) == [
        ["Is it gone?"],
        ["It is,", "and we are not."],
        ["Well!", "Then it is settled."],
        ["I said so."],
    ]


def test_dash_dialogue_with_fenced_tags():
    text = "—Not yet —said Nora—. Wait.\n\n—Why? —asked Ivo.\n"
    assert speeches(text) == [["Not yet", "Wait."], ["Why?"]]


def test_a_list_is_not_dash_dialogue():
    assert speeches("She packed.\n\n- Two shirts.\n\n- One comb.\n\n- The map.\n") == []


@pytest.mark.parametrize("form", ["NORA. {}", "NORA: {}", "Nora: {}", "NORA\n{}", "_Nora._ {}"])
def test_plays(form):
    other = form.replace("NORA", "MR. ASHBY").replace("Nora", "Mr. Ashby")
    turns = [form.format("Who is it?"), other.format("Only me. [He bows.] Good day."), "[Thunder.]"]
    turns += [form.format("(aside) Him again."), other.format("I heard that.")]
    assert speeches("\n\n".join(turns)) == [
        ["Who is it?"],
        ["Only me.", "Good day."],
        ["Him again."],
        ["I heard that."],
    ]


@pytest.mark.parametrize("direction", [" (stops\nplaying).", " _[rising]_:", " (aside)"])
@pytest.mark.parametrize("name", ["Ivo", "Rene\u0301e"])
def test_a_direction_may_follow_the_name(name, direction):
    turns = ["Nora. Who is it?", f"{name}. Only me.", "Nora. Go on.", f"{name}{direction} No."]
    book = from_text("\n\n".join(turns))
    last = find_quotes(book)[-1]
    assert (last.label.of(book.text), last.words(book.text)) == (name, "No.")


def test_japanese_brackets_nest():
    text = "「彼は『行かない』と言った」と花子が言った。\n\n「そうか」\n"
    assert speeches(text) == [["彼は『行かない』と言った"], ["そうか"]]


PIECES = [
    *"\"'“”‘’«»「」—.,!?:[]() \n",
    "\n\n",
    "said Nora",
    "NORA.",
    "he",
    "boys",
    "It is",
    "Ivo:",
]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_spans_are_in_order_and_within_paragraphs(noise):
    book = from_text(f"It was a dark night, and the lamp was out.\n\n{noise}")
    spans = [span for quote in find_quotes(book) for span in quote.spans]
    assert all(a.end <= b.start for a, b in zip(spans, spans[1:], strict=False))
    for span in spans:
        assert span.of(book.text) == span.of(book.text).strip() != ""
        assert any(p.start <= span.start and span.end <= p.end for p in book.paragraphs)


@pytest.mark.parametrize("title", ["Capt.", "Mrs.", "PROF.", "J."])
def test_an_abbreviation_does_not_end_a_tag(title):
    text = f"—Come in, said Nora to {title} Reed. It is late.\n\n—No, he said.\n"
    assert speeches(text) == [["Come in,", "It is late."], ["No,"]]
