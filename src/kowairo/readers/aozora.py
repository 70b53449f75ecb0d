"""Aozora Bunko's notation: plain text with ruby, editors' notes and described characters."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial

from kowairo.book import Ruby, Span
from kowairo.patterns import regex
from kowairo.readers.blocks import BlockKind, MarkedText, Writer, visible

_AOZORA = "青空文庫"
_LEGEND_TITLE = "【テキスト中に現れる記号について】"
# A note may quote text that has notes of its own.
_NOTE = r"［＃(?:[^［］\n]|［(?:[^［］\n]|［[^［］\n]*+］)*+］)*+］"
# In a draft the same brackets also hold titles and stress: 《かもめ丸》, 《《絶対に》》. They are
# ruby only after a bar and its base word, or where they hold kana and follow a kanji or a letter.
_BASE = r"[^\W_ぁ-ゔァ-ヴー]|[〆○〇×※〓］〕ヰヱ]"
_READING = rf"《(?:[ぁ-ヾ／＼″〔〕 \u3000]|{_NOTE})++》(?!》)"
_RUBY = regex(rf"[｜|](?P<base>[^｜|《》\n]++)《[^《》\n]++》|(?=《)(?<={_BASE}){_READING}")
_ANY_RUBY = regex(r"《[^《》\n]*+》|｜(?=[^｜《\n]*+《)")
_ANCHOR, _SEPARATOR, _END = "\ufff9\ufffa\ufffb"
"""Unicode's annotation characters hold ruby in place while the other notation is resolved."""
_ANNOTATION = regex(f"[{_ANCHOR}-{_END}]")
_READ = regex(f"{_SEPARATOR}([^{_SEPARATOR}{_END}]*+){_END}")
_SAME_SCRIPT = regex(
    r"[㐀-鿿豈-﫿\U00020000-\U0003ffff々〆〇ヶ〓※]+|[ァ-ヺー]+|[ぁ-ゖ]+|\d+|[^\W\d_ぁ-﫿]+|[○×]+|\S"
)
"""With no bar, ruby goes over the characters of one script before it."""
_SIGNS = regex(f"［＃|{_LEGEND_TITLE}|青空文庫作成ファイル")
_MARKUP = regex(rf"(?P<gaiji>※{_NOTE})|{_NOTE}")
_LEGEND = regex(r"^-{20,}\n(?:[^\n]*\n){1,60}?-{20,}$", re.M)
_FOOTER = regex(r"^(?:［＃本文終わり］|(?:翻訳の)?底本[：:『])", re.M)
_HEADING = regex(r"(?:［＃|」は)([大中小])見出し］")
_RUN_IN_HEADING = regex(
    r"」は(?:同行|窓)([大中小])見出し］|［＃(?:同行|窓)([大中小])見出し終わり］"
)
"""The end of a heading that shares its line with the first paragraph."""
_HEADING_RUN = regex(r"［＃ここ(?:から([大中小])見出し|で[大中小]見出し終わり)］")
_STRESS = regex(
    r"［＃「(?P<named>[^「」\n]++)」に[^［］「」\n]{0,5}傍点］"
    r"|［＃[^［］「」\n]{0,5}傍点］(?P<held>.{1,200}?)［＃[^［］「」\n]{0,5}傍点終わり］"
)
"""Emphasis by dots, which a note names after the words or brackets."""
_LEVELS = {"大": 1, "中": 2, "小": 3}
_JIS_CODE = regex(r"(?<![\d-])([12])-(\d\d?)-(\d\d?)(?![\d-])", re.A)
_UNICODE_CODE = regex(r"U\+([0-9A-Fa-f]{4,5})")
_MISSING = "〓"
_DECOMPOSED = regex(r"〔([ -~]*+)〕")
_LIGATURES = {"ae&": "æ", "AE&": "Æ", "oe&": "œ", "OE&": "Œ", "s&": "ß"}
_ACCENT = regex(rf"[aeiouAEIOU]['`^:]|[anoANO]~|[cC],(?=[aou])|{'|'.join(_LIGATURES)}")
_COMBINING = dict(zip("'`^:~,", "\u0301\u0300\u0302\u0308\u0303\u0327", strict=True))
_LONGEST_HEADER = 3000
_MOST_TITLE_LINES = 7


def is_notated(text: str) -> bool:
    return bool(_SIGNS.search(text) or ("《" in text and _RUBY.search(text)))


def parse(text: str) -> MarkedText:
    # Where works were joined into one file, only the last one's footer ends the story.
    footer = _FOOTER.search(text, max(0, text.rfind(_LEGEND_TITLE)))
    body, colophon = (text[: footer.start()], text[footer.start() :]) if footer else (text, "")
    credits, body = _split_header(body, published=bool(footer))
    published = bool(footer) and _AOZORA in colophon
    printed = partial(resolve, published=published)
    writer = Writer()
    writer.add("\n".join(credits), BlockKind.MATTER)
    running_level = 0
    for line in body.split("\n"):
        if run := _HEADING_RUN.search(line):
            running_level = _LEVELS.get(run[1], 0)
        if run_in := _RUN_IN_HEADING.search(line):
            level = _LEVELS[run_in[1] or run_in[2]]
            words, ruby = with_ruby(line[: run_in.end()], published=published)
            writer.add(words, BlockKind.HEADING, level, ruby=ruby)
            line = line[run_in.end() :]
        elif not line.strip():
            writer.leave_space()
        heading = _HEADING.search(line)
        level = _LEVELS[heading[1]] if heading else running_level
        kind = BlockKind.HEADING if level else BlockKind.PARAGRAPH
        words, ruby = with_ruby(line, published=published)
        writer.add(words, kind, level, list(_stressed(line, printed)), ruby)
    writer.add(printed(colophon), BlockKind.MATTER)
    authors = [line for line in credits[1:] if not line.endswith("訳")]
    return writer.document(credits[0] if credits else "", authors[-1] if authors else "")


def _stressed(line: str, printed: Callable[[str], str]) -> Iterator[Span]:
    """Yield the emphasis of a line, at the offsets of the block that it becomes."""
    reached = 0
    for found in _STRESS.finditer(line) if "傍点" in line else ():
        words = printed(found["named"] or found["held"]).strip()
        so_far = visible(printed(line[: found.end()])).strip()
        if words and so_far[reached:].endswith(words):
            yield Span(len(so_far) - len(words), reached := len(so_far))


def with_ruby(line: str, *, published: bool) -> tuple[str, list[Ruby]]:
    """Return a line as it would be printed, and its ruby."""
    if "《" not in line:
        return resolve(line, published=published), []
    marked = (_ANY_RUBY if published else _RUBY).sub(_annotated, _ANNOTATION.sub("", line))
    *pieces, last = _READ.split(visible(resolve(marked, published=False)).strip())
    text, ruby = "", []
    for before, reading in zip(pieces[::2], pieces[1::2], strict=True):
        _, bar, base = before.rpartition(_ANCHOR)
        if not bar:
            base = found[0] if (found := _SAME_SCRIPT.match(before[::-1])) else ""
        text += before.replace(_ANCHOR, "")
        if base.strip() and reading.strip():
            ruby.append(Ruby(Span(len(text) - len(base), len(text)), reading.strip()))
    text += _ANNOTATION.sub("", last)
    return text, ruby if text[:1].strip() else []


def _annotated(found: re.Match[str]) -> str:
    base, opens, reading = found[0].partition("《")
    return (_ANCHOR + base[1:]) * bool(base) + f"{_SEPARATOR}{reading[:-1]}{_END}" * bool(opens)


def resolve(text: str, *, published: bool = True) -> str:
    """`text` as it would be printed, without ruby. Aozora Bunko uses 《》 for nothing else."""
    if "《" in text and published:
        text = _ANY_RUBY.sub("", text)
    elif "《" in text:
        text = _RUBY.sub(lambda ruby: ruby["base"] or "", text)
    text = _MARKUP.sub(lambda match: gaiji(match[0]) if match["gaiji"] else "", text)
    text = text.replace("／″＼", "〴〵").replace("／＼", "〳〵")
    return _DECOMPOSED.sub(_compose, text)


def gaiji(description: str) -> str:
    """The character that a note names by its JIS X 0213 or Unicode code; 〓 if it gives none."""
    codes = description.rpartition("」")[2]
    if match := _UNICODE_CODE.search(codes):
        character = chr(int(match[1], 16))
        return _MISSING if unicodedata.category(character) in ("Cc", "Cs") else character
    if match := _JIS_CODE.search(codes):
        plane, row, cell = map(int, match.groups())
        if max(row, cell) <= 94:
            code = b"\x8f" * (plane - 1) + bytes([0xA0 + row, 0xA0 + cell])
            return code.decode("euc_jis_2004", "ignore") or _MISSING
    return _MISSING


def _split_header(text: str, *, published: bool) -> tuple[list[str], str]:
    """The title and author lines, and the text after them and the legend of signs."""
    legend = _LEGEND.search(text, 0, _LONGEST_HEADER)
    if legend and ("記号について" in legend[0] or "ルビ" in legend[0]):
        header, body = text[: legend.start()], text[legend.end() :]
    else:
        header, _, body = text.partition("\n\n")
        if not published or not body.strip() or header.count("\n") >= _MOST_TITLE_LINES:
            return [], text
    return [line.strip() for line in resolve(header).split("\n") if line.strip()], body


def _compose(match: re.Match[str]) -> str:
    """Accented Latin text, which is written in brackets with the accents after their letters."""
    composed, count = _ACCENT.subn(
        lambda found: _LIGATURES.get(found[0]) or found[0][0] + _COMBINING[found[0][1]], match[1]
    )
    return unicodedata.normalize("NFC", composed) if count else match[0]
