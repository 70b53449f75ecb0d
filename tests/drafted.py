"""A short story with a Japanese draft, whose voices are set so that its changes are known."""

from dataclasses import replace

from kowairo.analysis.voices import VoiceCorrection
from kowairo.files import storage
from kowairo.voices.inference import with_current_voices

from . import story

_ROWS = [
    ("# Chapter 1", None),
    ("The sun rose over the mountain, and the birds sang in the forest.", None),
    ("“{nora:Good morning, old tree!}” Nora called from the window.", None),
    ("# Chapter 2", "第二章"),
    ("The ship was an hour late, and the rain was cold.", "船は一時間遅れ、雨は冷たかった。"),
    (
        "“{nora:I bought the bread and the milk,}” said Nora.",
        "「私はパンと牛乳を買いました」とノラは言った。",
    ),
    (
        "“{tom:I found the rope in the garden,}” said Tom.",
        "「私は庭で綱を見つけました」とトムは言った。",
    ),
    ("“{nora:I know.}”", "「私は知っています」"),
    ("“{tom:I saw a black dog near the church.}”", "「私は教会の近くで黒い犬を見ました」"),
    ("“{nora:I know.}”", "「私は知っています」"),
    ("Tom opened the door and looked at the sea.", "トムは扉を開けて海を見た。"),
    (
        "“{nora:I wrote a letter to my mother,}” said Nora.",
        "「私は母に手紙を書きました」とノラは言った。",
    ),
    (
        "“{tom:I lost the key of the house,}” said Tom.",
        "「私は家の鍵をなくしました」とトムは言った。",
    ),
    ("Night came, and the moon shone on the water.", "夜が来て、月が水の上に輝いた。"),
    ("# Chapter 3", None),
    ("In winter the snow covered the road, and nobody came to the village.", None),
]
ENGLISH = "\n\n".join(english for english, _ in _ROWS)
DRAFT = "\n\n".join(japanese for _, japanese in _ROWS if japanese) + "\n"
VOICES = (
    VoiceCorrection(character="nora", first_person="あたし", politeness=1.0, endings=()),
    VoiceCorrection(character="tom", first_person="僕", politeness=1.0, endings=()),
)


def analysis(english=ENGLISH):
    plain = story.analysis(english, story.CAST[:2])
    voiced = replace(plain, corrections=replace(plain.corrections, voices=VOICES))
    return with_current_voices(voiced)


def write(folder):
    """Return the paths of the analysis and the draft."""
    storage.save(analysis(), folder / "ferry.json")
    (folder / "draft.txt").write_text(DRAFT, "utf-8")
    return folder / "ferry.json", folder / "draft.txt"
