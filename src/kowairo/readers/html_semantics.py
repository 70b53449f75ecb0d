"""What an HTML element means to a reader of the story."""

import re
from functools import lru_cache

from lxml.etree import _Element as Element

from kowairo.patterns import regex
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
_UNREAD_CLASSES = regex(
    r"(?:foot|end|side)-?notes?(?:[-_]?(?:ref|anchor|link|text|reference))?|foot|fnanchor|"
    r"note-?ref|page-?(?:num(?:ber)?|no)|linenum|caption"
)
_ASIDE_CLASSES = word_set(
    "author-note author-note-portlet authors-note endnote-link footnotes landmark mynote tnote "
    "toc transnote"
)
_MATTER_CLASSES = word_set("after_text bibliographical_information notation_notes pg-boilerplate")
FROM_STYLE_SHEET = "data-kowairo-style"
"""The attribute in which `css.apply` leaves an element's declarations."""
_DECLARATION = regex(r"([a-z-]+)\s*:\s*([a-z0-9-]+)")
_EMPHASIS_TAGS = word_set("b em i strong")
_NOTE_LABEL = regex(r"(?:(chapter|chapter end|end|author['’]?s?) )?(?:notes?|summary):?", re.I)
_SCENE_CLASSES = regex(r"(?:scene|section|space|text)[-_]?(?:break|change|start)")
_NOTE_MARK = regex(r"[\[({]?(?:\d{1,4}|[*†‡§↩]{1,3})[\])}]?\.?|\[\w{1,4}\]|[⁰¹²³⁴-⁹]+")
_PAGE_MARK = regex(r"\W{0,2}(?:(?:pg|p|page)\.? ?)?[\divxlc]{0,8}\W{0,2}", re.I)
_INITIAL = regex(rf"(?i:(?:drop ?cap|initial|letter):? )?([{OPENING_MARKS}]?[A-ZÀ-Þ]['’]?)")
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


def style(element: Element) -> dict[str, str]:
    return _declarations(f"{element.get(FROM_STYLE_SHEET, '')};{element.get('style', '')}")


@lru_cache(maxsize=1024)
def _declarations(source: str) -> dict[str, str]:
    return dict(_DECLARATION.findall(source.lower()))


def _hides(declarations: dict[str, str]) -> bool:
    return declarations.get("display") == "none" or declarations.get("visibility") == "hidden"


def keeps_line_ends(element: Element, outer: bool) -> bool:
    if value := style(element).get("white-space"):
        return value.startswith(("pre", "break-spaces")) or (value == "inherit" and outer)
    return outer or element.tag == "pre"


def is_emphasis(element: Element) -> bool:
    """Whether words are stressed, and not in italics as a ship's name or a foreign word is."""
    if element.tag != "em" and any(map(element.get, ("epub:type", "lang", "xml:lang"))):
        return False
    if element.tag != "span":
        return element.tag in _EMPHASIS_TAGS
    own = style(element)
    is_bold = own.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900")
    return is_bold or own.get("font-style") in ("italic", "oblique")


def starts_scene(element: Element) -> bool:
    """Whether an element stands for the white space between two scenes."""
    is_blank = element.tag == "p" and not (element.text or "").strip() and len(element) < 2
    if is_blank and not any(child.tag != "br" or (child.tail or "").strip() for child in element):
        return True
    return bool(_SCENE_CLASSES.search(element.get("class", "").lower()))


def _is_authors_note(element: Element) -> bool:
    """Whether this is a note or a summary as Archive of Our Own sets it, or the label over one."""
    names = classes(element)
    if "module" in names and ("notes" in names or "summary" in names):
        return True
    if element.tag == "dl":
        return "tags" in names
    is_note = element.tag == "blockquote"
    note = element if is_note else element.getnext()
    if note is None or note.tag != "blockquote" or (label := note.getprevious()) is None:
        return False
    found = _NOTE_LABEL.fullmatch(short_text(label))
    return bool(found and (found[1] or "userstuff" in classes(note)))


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
        or _hides(_declarations(element.get("style", "")))
        or (element.tag not in BLOCK_TAGS and _hides(style(element)))
        or not _UNREAD_TYPES.isdisjoint(types(element))
        or any(map(_UNREAD_CLASSES.fullmatch, classes(element)))
        or (element.tag == "span" and (element.text or "").startswith("［＃"))
    )


def role_inside(element: Element, outer: BlockKind) -> BlockKind:
    kinds, names = types(element), classes(element)
    if element.tag == "nav" or not _MATTER_CLASSES.isdisjoint(names):
        return BlockKind.MATTER
    # A script may reveal what a style sheet hides, so it stays where the user can put it in.
    if outer is not BlockKind.MATTER and (_hides(style(element)) or _is_authors_note(element)):
        return BlockKind.ASIDE
    if outer is not BlockKind.ASIDE and not _STORY_TYPES.isdisjoint(kinds):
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
