from kowairo.cast.discovery import find_cast
from kowairo.mentions import read
from kowairo.quotes import find_quotes
from kowairo.readers import from_text
from kowairo.speakers import windows
from kowairo.speakers.script import prepare

SPEAKERS = ["Nora", "Felix", "Ada", "Tom", "Ruth", "Hugh"]


def test_a_narrow_window_keeps_those_who_speak_and_drops_those_only_spoken_of():
    turns = [f'"It is late," said {name}.' for name in 2 * SPEAKERS]
    book = from_text("\n\n".join([*turns, '"I saw Mr. Ashby and Mrs. Hale today," said Nora.']))
    reading = read(book, find_quotes(book))
    cast = find_cast(reading)
    features = windows.FeatureBuilder(prepare(reading, cast), {}).after()

    def names(*least_claim):
        view = windows.window(features, 0, *least_claim)
        assert view.cells.shape[1] == len(view.people)
        return {cast.people[person].character.name for person in view.people[1:]}

    assert names() == {*SPEAKERS, "Mr. Ashby", "Mrs. Hale"}
    assert names(5) == set(SPEAKERS)
