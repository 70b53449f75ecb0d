import json

import pytest

from kowairo import KowairoError
from kowairo.files import storage

from . import story

STORY = story.analysis()


@pytest.fixture
def path(tmp_path):
    storage.save(STORY, tmp_path / "ferry.json")
    return tmp_path / "ferry.json"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_that_an_editor_saved_again_is_the_same(path, encoding):
    text = json.dumps(json.loads(path.read_bytes()), indent=1, ensure_ascii=False)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert storage.load(path) == STORY


@pytest.mark.parametrize(
    ("table", "field", "value", "cause"),
    [
        ("quotes", "speaker", "Nora", "quote 1 names 'Nora'"),
        ("quotes", "addressee", "tim", "quote 1 names 'tim'"),
        ("quotes", "alternatives", [["tim", 0.1]], "quote 1 names 'tim'"),
        ("quotes", "spans", [], "quote 1 is in none of its paragraphs"),
        ("quotes", "spans", [[151, 9999]], "does not fit its text"),
        ("quotes", "spans", [[184, 151]], "does not fit its text"),
        ("quotes", "spans", [[90, 184]], "overlaps"),
        ("characters", "id", "tom", "two characters have the id 'tom'"),
        ("characters", "sentences", [[-4, 2]], "does not fit its text"),
        ("chapters", "narrator", "tim", "narrator is 'tim'"),
        ("chapters", "span", [400, 410], "in none of its chapters"),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused_with_the_cause(path, table, field, value, cause):
    content = json.loads(path.read_bytes())
    content[table][1][field] = value
    path.write_text(json.dumps(content))
    with pytest.raises(KowairoError, match=f"is damaged: .*{cause}"):
        storage.load(path)


def test_a_book_given_as_an_analysis_is_told_what_to_do(tmp_path):
    (tmp_path / "book.txt").write_text('"Late," said Nora.')
    with pytest.raises(KowairoError, match="run `kowairo analyze` on it first"):
        storage.load(tmp_path / "book.txt")
