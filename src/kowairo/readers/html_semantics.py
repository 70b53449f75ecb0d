"""What an HTML element means to a reader of the story."""

import re

from lxml.etree import _Element as Element

from kowairo.readers import aozora
from kowairo.readers.blocks import BlockKind
from kowairo.readers.wording import OPENING_MARKS, is_capitalised, word_set

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"hgroup": 2}
BLOCK_TAGS = frozenset(HEADING_LEVELS) | word_set(
    "address article aside blockquote body caption center dd details div dl dt figure footer "
    "header hr li main nav ol p pre section summary table td th tr ul"
)
_UNREAD_TAGS = word_set(
    "audio button del figcaption head iframe noscript rp rt rtc script select style svg svg:svg "
    "template title video"
)
# Names from EPUB's structural vocabulary, which ARIA's "doc-" roles share.
_UNREAD_TYPES = word_set("backlink endnote footnote marginalia note noteref page-list rearnote")
_MATTER_TYPES = word_set(
    "acknowledgments afterword backmatter bibliography colophon copyright-page cover dedication "
    "endnotes foreword frontmatter glossary halftitlepage imprint index landmarks loi preface "
    "rearnotes titlepage toc"
)
_STORY_TYPES = word_set("bodymatter chapter epilogue part prologue")
_UNREAD_CLASSES = re.compile(
    r"(?:foot|end|side)-?notes?(?:[-_]?(?:ref|anchor|link|text|reference))?|foot|fnanchor|"
    r"note-?ref|page-?(?:num(?:ber)?|no)|linenum|caption"
)
_ASIDE_CLASSES = word_set("footnotes mynote tnote toc transnote")
_MATTER_CLASSES = word_set("after_text bibliographical_information notation_notes pg-boilerplate")
_HIDDEN = re.compile(r"display\s*:\s*none")
_NOTE_MARK = re.compile(r"[\[({]?(?:\d{1,4}|[*†‡§↩]{1,3})[\])}]?\.?|\[\w{1,4}\]|[⁰¹²³⁴-⁹]+")
_PAGE_MARK = re.compile(r"\W{0,2}(?:(?:pg|p|page)\.? ?)?[\divxlc]{0,8}\W{0,2}", re.I)
_INITIAL = re.compile(rf"(?i:(?:drop ?cap|initial|letter):? )?([{OPENING_MARKS}]?[A-ZÀ-Þ]['’]?)")
_LONGEST_LABEL = 40


def types(element: Element) -> set[str]:
    names = f"{element.get('epub:type', '')} {element.get('role', '')}".split()
    return {name.removeprefix("doc-") for name in names}


def classes(element: Element) -> list[str]:
    return element.get("class", "").lower().split()


def short_text(element: Element) -> str:
    """An element's text if it is no longer than a label, without walking a long one."""
    text = ""
    for count, node in enumerate(element.iter()):
        text += (node.text or "") + ((node.tail or "") if count else "")
        if count > 10 or len(text.strip()) > _LONGEST_LABEL:
            return ""
    return text.strip()


def is_unread(element: Element) -> bool:
    """Whether an element is left out of the text: ruby, a note, a page number or a caption."""
    if element.tag in _UNREAD_TAGS:
        return True
    if not element.attrib:
        return False
    if "pagebreak" in types(element):
        # A marker that was never closed may have swallowed the text after it.
        return len(element) == 0 and bool(_PAGE_MARK.fullmatch((element.text or "").strip()))
    return (
        element.get("hidden") is not None
        or bool(_HIDDEN.search(element.get("style", "")))
        or not _UNREAD_TYPES.isdisjoint(types(element))
        or any(map(_UNREAD_CLASSES.fullmatch, classes(element)))
        or (element.tag == "span" and (element.text or "").startswith("［＃"))
    )


def role_inside(element: Element, outer: BlockKind) -> BlockKind:
    kinds, names = types(element), classes(element)
    if element.tag == "nav" or not _MATTER_CLASSES.isdisjoint(names):
        return BlockKind.MATTER
    if not _STORY_TYPES.isdisjoint(kinds):
        return BlockKind.PARAGRAPH
    if not _MATTER_TYPES.isdisjoint(kinds):
        return BlockKind.MATTER
    aside = "footnotes" in kinds or not _ASIDE_CLASSES.isdisjoint(names)
    return BlockKind.ASIDE if aside and outer is not BlockKind.MATTER else outer


def note_target(element: Element) -> str | None:
    """The id that a link such as "[3]" or "*" points to."""
    if element.tag != "a" or "#" not in (href := element.get("href", "")):
        return None
    target = href.partition("#")[2]
    # A paragraph's number may link to the paragraph itself.
    to_itself = href.startswith("#") and any(
        node.get("id") == target for node in (element, element.getparent()) if node is not None
    )
    return target if not to_itself and _NOTE_MARK.fullmatch(short_text(element)) else None


def is_plain_number(link: Element) -> bool:
    """Whether a link is a number in running text, as in "turn to 45"."""
    parent = link.getparent()
    raised = parent is not None and parent.tag == "sup"
    return not raised and link.keys() == ["href"] and (link.text or "").isdigit()


def initial(text: str) -> str:
    """The letter that `text` consists of or names, if it can be a drop cap."""
    return match[1] if (match := _INITIAL.fullmatch(text.strip())) else ""


def image_text(image: Element) -> str:
    """The text that a picture stands for: a drop cap, or a character that no font had."""
    alt = image.get("alt", "")
    if alt.startswith("※"):
        return aozora.gaiji(alt)
    return alt if len(alt) == 1 and "gaiji" in image.get("class", "") else initial(alt)


def is_speaker_label(element: Element) -> bool:
    """Whether this is the name in a play that is set as a table or a definition list."""
    speech = element.getnext()
    if speech is None or (element.tag, speech.tag) not in {
        ("dt", "dd"),
        ("td", "td"),
        ("th", "td"),
    }:
        return False
    if element.tag != "dt" and (element.getprevious() is not None or speech.getnext() is not None):
        return False
    name = short_text(element).partition("(")[0]
    return is_capitalised(name) or (name[:1].isalpha() and name.lower() == name.upper())
