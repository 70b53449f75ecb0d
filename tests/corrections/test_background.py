"""Corrections to the cast, as the shipped model takes them."""

import kowairo
from kowairo import readers
from kowairo.corrections.edits import Assign, Merge

from .. import story


def test_a_merged_passer_by_stays_merged_when_the_scene_is_decided_again(tmp_path):
    scene = ['"Is the ferry in?" asked Nora.', '"Not yet," said the man.'] * 4
    later = ["CHAPTER II", '"Good night," said Felix.', '"Good night," said Nora.']
    analysis = kowairo.analyze(readers.from_text("\n\n".join(["CHAPTER I", *scene, *later])))
    assert story.speakers(analysis)[1] not in ("felix", "nora", None)
    kowairo.save(analysis, tmp_path / "ferry.json")
    editor = kowairo.Editor(tmp_path / "ferry.json")
    editor.apply(Merge([analysis.quotes[1].speaker], into="Felix"))
    assert editor.apply(Assign([0], "Nora")) == ()
    assert not any(quote.doubtful for quote in editor.analysis.quotes[:8])
