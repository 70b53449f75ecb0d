"""Signs that a reply is a model's refusal, where it is too short for its words to show that.

Characters apologise and decline too, so no sign is enough alone, and none counts if the source
accounts for it. The patterns cover both directions of translation.
"""

import re
from typing import NamedTuple

from kowairo.patterns import regex


class _Sign(NamedTuple):
    weight: float
    """In log odds, on the scale of the lexicon's."""
    said: re.Pattern[str]
    cause: re.Pattern[str]
    """What in a source would account for it."""

    def in_reply(self, source: str, reply: str) -> float:
        return self.weight * bool(self.said.search(reply) and not self.cause.search(source))


def _sign(weight: float, said: str, cause: str = "(?!)") -> _Sign:
    return _Sign(weight, re.compile(said, re.I), re.compile(cause, re.I))


_END = r"(?:です|[よねわ])?(?:[。！!」』）］]|\Z)"
_POTENTIAL = "(?:でき|出来|[えけせてねめれげべ])"
_SPEECH_MARK = r"[「『“”\"«»]|(?<!\w)[‘']|\A[—―–-]"
_APOLOGY = _sign(
    9,
    r"申し訳(?:ありません|ございません|ない)|すみません|ごめん|恐れ入ります|恐縮|残念ながら|あいにく"
    r"|\bsorry|\bapologi",
    r"sorry|afraid|regret|apolog|pardon|excuse|forgive|unfortunate|alas|fear|fault|thank"
    r"|申し?訳|す[みま]|済[みま]|ごめん|御免|残念|気の毒|失礼",
)
_NO_DENIAL = regex("(?:なり|なら|いけ|しれ|知れ|かね)(?:ません|ない)")
"""Must, may and might, which are negative only in form."""
_SIGNS = {
    "negation": _sign(
        5,
        rf"(?:ません|ない|かねます){_END}|\bI(?: \w+)?(?:n['’]t|not| not)\b",
        r"n['’]t\b|\b(?:no|not|never|none|nothing|nobody|n?or|neither|cannot|hardly|scarcely|only"
        r"|without|un\w{4,}|impossible|\w+less)\b|ない|なか|ません|[ぬずん]",
    ),
    "inability": _sign(
        6,
        rf"{_POTENTIAL}(?:ません|ない)|かねます|控え|お断り|遠慮|辞退|不可|無理"
        r"|\bI(?: can(?:['’]|no)t| won['’]t|(?:['’]| a)m (?:un|not )able)",
        r"\b(?:can|could|wo)(?:['’]|n['’]| ?no)t|able\b|possib|refus|declin|(?:will|shall) not"
        rf"|den(?:y|ied)|{_POTENTIAL}(?:ません|な[いか]|[ぬずん])|かね",
    ),
    "talk of the text": _sign(
        15,
        r"翻訳|[和英]訳|訳[さしすせ文出]|原文|本文|文章|段落|箇所|テキスト|コンテンツ|内容|描写|表現|話題"
        r"|リクエスト|プロンプト|不適切|著作権|ポリシー|ガイドライン|規約|省略|割愛|削除|出力|生成|回答"
        r"|エラー|言語モデル|アシスタント|(?<![a-z])AI(?![a-z])|\b(?:content|request|guideline)",
        r"\b(?:translat|interpret|render|text|passage|paragraph|sentence|word|phrase|content"
        r"|express|descri|subject|topic|request|(?:in)?appropriate|improper|copyright|policy|rule"
        r"|guideline|terms|omit|delet|eras|output|generat|answer|error|fail|model|assistant"
        r"|AI\b|wr[io]t|letter|message)|内容|中身|頼|願|満足",
    ),
    "a clerk's verb": _sign(
        6,
        r"対応|提供|処理|お(?:答え|応え|手伝い|受け|引き受け|力に|役に)|協力|支援|サポート"
        r"|\b(?:assist|provide|comply)\b",
        r"\b(?:help|assist|aid|answer|accept|offer|provid|support|handl|deal|serv|use)|手伝|助",
    ),
    "the polite present": _sign(
        7, r"(?:ます|ません|です|ください|ましょう|されました)[。！]?[」』）]?\Z"
    ),
    "brackets": _sign(10, r"\A「?(?:[（(［\[【〔].*[）)］\]】〕]|※.*)」?\Z", r"[(\[（［*]"),
    "narration as speech": _sign(6, r"\A「[^」]*」\Z", _SPEECH_MARK),
}
_LOST_SPEECH = 5
_HAS_SPEECH = regex(_SPEECH_MARK)
_PRIOR, _PRIOR_OF_A_RETORT = -15, -21
_RETORT = regex("[“\"‘'].{0,25}[”\"’']")
"""A line as short as this is translated by a set phrase, which may be an apology or a denial."""
_LONGEST = 100
"""A longer reply has signs by chance, and enough words to be judged by them alone."""


def log_odds(source: str, reply: str) -> float:
    """Return the log odds that a reply is a refusal, against its being any other text."""
    if len(reply) > _LONGEST:
        return _PRIOR
    # A set phrase such as すみません counts once, and not as a polite negation too.
    rest = _NO_DENIAL.sub("…", _APOLOGY.said.sub("…", reply))
    odds = _APOLOGY.in_reply(source, reply) + sum(s.in_reply(source, rest) for s in _SIGNS.values())
    if not _HAS_SPEECH.search(reply):
        return _PRIOR + odds + _LOST_SPEECH * bool(_HAS_SPEECH.search(source))
    return (_PRIOR_OF_A_RETORT if _RETORT.fullmatch(source) else _PRIOR) + odds
