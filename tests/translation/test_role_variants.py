"""A variant such as `rough-sailor` keeps its name, and speaks as its role, however it is set."""

from dataclasses import replace
from pathlib import Path

import pytest

import kowairo
from kowairo import KowairoError
from kowairo.analysis.consultation import Profile
from kowairo.analysis.voices import ROLES
from kowairo.corrections.edits import SetVoice
from kowairo.translation import cast_file, completions

from .test_consult import says

CAPTAIN = "captain-penhale"


def voices(role, suffix=".toml"):
    row = f"speaker,role\n{CAPTAIN},{role}" if suffix == ".csv" else f'[{CAPTAIN}]\nrole = "{role}"'
    (path := Path(f"voices{suffix}")).write_text(row, "utf-8")
    return path


@pytest.mark.parametrize("suffix", [".toml", ".csv"])
@pytest.mark.parametrize("typed", ["rough-sailor", "Rough - Sailor", "荒くれ－sailor"])
def test_a_file_sets_one(folder, lantern, typed, suffix):
    [sheet] = kowairo.voice_sheets(lantern, CAPTAIN, voices=voices(typed, suffix))
    assert (sheet.ja.role, sheet.ja.first_person) == ("rough-sailor", "俺")


@pytest.mark.parametrize("typed", ["sailor-rough", "rough-", "roughish", "rough-<b>"])
def test_anything_else_is_refused(lantern, typed):
    with pytest.raises(KowairoError, match="or a variant such as rough-sailor"):
        SetVoice(CAPTAIN, role=typed).apply(lantern)


@pytest.mark.parametrize("role", ["rough", "elder", "servant"])
def test_it_revoices_as_its_role_and_a_translator_is_told_its_name(folder, lantern, role):
    base, variant = (
        kowairo.translate(lantern, "out.xlf", draft="draft.txt", voices=voices(name))
        for name in (role, f"{role}-sailor")
    )
    assert variant.text == base.text
    assert f"of the type {role}-sailor" in Path("out.xlf").read_text("utf-8")


@pytest.mark.parametrize("role", ["servant", "boy"])
def test_a_model_may_answer_with_one(folder, server, lantern, role):
    sheets = []
    for name in role, f"{role}-sailor":
        server.script = says([{"id": CAPTAIN, "role": name}])
        new = kowairo.consult(lantern, server=server.url, model=name).analysis
        kowairo.save(new, "new.json")
        sheets += [sheet.ja for sheet in kowairo.voice_sheets("new.json", CAPTAIN)]
    assert sheets[1] == replace(sheets[0], role=f"{role}-sailor")


def test_a_schema_offers_the_base_roles():
    assert completions._schema(Profile)["properties"]["role"]["enum"] == list(ROLES)


def test_the_cast_file_takes_one(lantern):
    cast = cast_file.parse(f'[{CAPTAIN}]\nrole = "荒くれ-sailor"', lantern)
    assert cast.profiles[0].role == "rough-sailor"
