from kowairo.revoice.lines import POLITE, Line, ParsedSpeech
from kowairo.revoice.politeness import wording
from kowairo.training.politeness import Work, fit_wording


def _line(text):
    return Line(passages=(ParsedSpeech(text),), speaker="tom")


def test_a_words_weight_is_its_contrast_within_works_of_several_authors():
    published = [_line("おい、来たぞ。"), _line("いいえ、来ました。")] * 10
    flat = [wording(_line("おい、来ました。")), wording(_line("いいえ、来ました。"))] * 10
    works = [Work(f"work-{n}", f"author-{n}", {}, published, flat, []) for n in range(5)]
    own_word = [wording(_line("鯨です。"))] * 40
    works.append(Work("sea", "author-0", {}, [_line("鯨だ。")] * 40, own_word, []))
    model = fit_wording(works)
    assert model(flat[0])[POLITE] < 0.4 < 0.6 < model(flat[1])[POLITE]
    assert {"鯨", "sea"}.isdisjoint(model.cues)
