import pytest

from kowairo.corrections.editor import Editor
from kowairo.files import storage
from kowairo.review.server import Review
from kowairo.voices.inference import with_current_voices

from .. import story

STORY = with_current_voices(story.analysis())


@pytest.fixture
def path(tmp_path):
    storage.save(STORY, tmp_path / "ferry “船”.json")
    return tmp_path / "ferry “船”.json"


@pytest.fixture
def server(path):
    with Review(Editor(path, model=story.TurnTaker), port=0) as running:
        yield running
