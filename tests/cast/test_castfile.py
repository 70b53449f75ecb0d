import json

import pytest

from kowairo import KowairoError
from kowairo.cast.castfile import load_cast


def written(tmp_path, characters, encoding="utf-8"):
    path = tmp_path / "cast.json"
    path.write_text(json.dumps({"characters": characters}, ensure_ascii=False), encoding=encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_cast_typed_by_hand(tmp_path, encoding):
    entries = [
        {"name": "Renée", "gender": "Female", "aliases": "Rennie"},
        {"name": "Renée", "gender": None},
    ]
    cast = load_cast(written(tmp_path, entries, encoding))
    assert [(c.id, c.name, c.aliases, c.gender) for c in cast] == [
        ("renee", "Renée", ("Rennie",), "female"),
        ("renee-2", "Renée", (), "unknown"),
    ]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([{"aliases": []}], "name"),
        ([{"name": " "}], "empty name"),
        ([{"name": "Nora", "gender": "femal"}], "'femal'"),
        ([{"name": "Nora", "id": "a"}, {"name": "Ivo", "id": "a"}], "two characters"),
    ],
)
def test_a_mistake_is_named(tmp_path, entries, cause):
    with pytest.raises(KowairoError, match=cause):
        load_cast(written(tmp_path, entries))
