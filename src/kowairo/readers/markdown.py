"""Markdown, rendered to HTML and read as that."""

import re
from collections.abc import Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from kowairo.patterns import regex
from kowairo.readers import html, limits
from kowairo.readers.blocks import MarkedText
from kowairo.readers.headings import is_chapter_title
from kowairo.readers.limits import Unreadable
from kowairo.readers.plain import holds_turns, separates_speeches
from kowairo.readers.wording import ends_sentence, is_capitalised, is_sentence

# A scene break on the first line looks the same, so the block must open with a key.
_FRONT_MATTER = regex(r"---\n(?P<fields>[\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*\n", re.S)
_UNSPACED_HEADING = regex(r"^(#{1,6})([\xa0\u3000]?)([^\s#].{0,99})$", re.M)
_BRACKET = regex(r"(?<!\\)\[")
_FIELD = regex(r"^(title|author): *(.*)", re.M | re.I)


def parse(source: str) -> MarkedText:
    front = _FRONT_MATTER.match(source)
    found = _FIELD.findall(front["fields"]) if front else []
    fields = {key.lower(): value.strip("\"' ") for key, value in found}
    document = html.parse(_render(source[front.end() :] if front else source))
    return document._replace(title=fields.get("title", ""), author=fields.get("author", ""))


def _render(source: str) -> str:
    # In a novel an indent starts a paragraph, and a backtick is a quotation mark.
    parser = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_NESTING})
    parser.enable("table").disable(["code", "backticks"]).use(footnote_plugin)
    parser.core.ruler.before("inline", "unclosed", _escape_unclosed)
    environment: dict[str, object] = {}
    tokens = parser.parse(_space_headings(source), environment)
    # Past its limit the parser drops text silently.
    if any(token.level >= limits.MARKDOWN_NESTING - 1 for token in tokens):
        raise Unreadable(f"its markup is nested more than {limits.MARKDOWN_NESTING} levels deep")
    _restore_markers(tokens)
    for token in tokens:
        _separate_speeches(token)
    rendered: str = parser.renderer.render(tokens, parser.options, environment)
    return rendered


def _space_headings(source: str) -> str:
    """Read "#Chapter Twelve" as a heading, but not "#blessed" or "#1 Fan"."""
    has_headings = bool(re.search("^# ", source, re.M))

    def spaced(line: re.Match[str]) -> str:
        marks, space, title = line[1], line[2], line[3].strip(" #")
        is_title = is_capitalised(title) and not is_sentence(title) and "#" not in title
        is_hashtag = " " not in title and not (has_headings and title.istitle())
        is_rank = bool(re.match(r"\d+ \w", title))
        is_heading = not is_rank and (is_chapter_title(title) or (is_title and not is_hashtag))
        return f"{marks} {line[3]}" if space or len(marks) > 1 or is_heading else line[0]

    return _UNSPACED_HEADING.sub(spaced, source)


def _escape_unclosed(state: StateCore) -> None:
    """Spare the parser a long search for a link at each bracket that nothing closes."""
    for token in state.tokens:
        if token.type == "inline":
            cut = token.content.rfind("]") + 1
            token.content = token.content[:cut] + _BRACKET.sub(r"\\[", token.content[cut:])


def _restore_markers(tokens: Sequence[Token]) -> None:
    """Keep what opens a list item, where it may be a speech's dash or a year."""
    for item, inline in zip(tokens, tokens[2:], strict=False):
        if item.type == "list_item_open" and item.markup not in "*+" and inline.children:
            inline.children.insert(0, Token("text", "", 0, content=f"{item.info}{item.markup} "))


def _separate_speeches(inline: Token) -> None:
    """Markdown joins neighbouring lines, but writers often set one speech a line."""
    breaks = [child for child in inline.children or () if child.type == "softbreak"]
    lines = [line.strip() for line in inline.content.split("\n")]
    if len(breaks) != len(lines) - 1 or not all(lines):
        return
    is_wrapped = not all(ends_sentence(line) for line in lines)
    for token, (before, after) in zip(breaks, pairwise(lines), strict=True):
        if (separates_speeches if is_wrapped else holds_turns)(before, after):
            token.type, token.content = "html_inline", "<p>"
