from kowairo.evaluate import litbank


def test_an_excerpt_is_read_as_prose(tmp_path):
    (tmp_path / "a.txt").write_text("Nora did n't wait .\n“ Go on , ” she said .\n", "utf-8")
    (tmp_path / "a.ann").write_text("QUOTE\tQ0\t1\t0\t1\t4\t…\nATTRIB\tQ0\tNora-1\n", "utf-8")
    novel = litbank.load(tmp_path / "a.txt")
    assert novel.text == "Nora didn't wait.\n\n“Go on,” she said."
    assert [(g.span.of(novel.text), g.speaker) for g in novel.spans] == [("“Go on,”", "Nora-1")]
