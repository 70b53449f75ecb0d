"""The few properties of a style sheet that change what is read, applied to a page's elements."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect
import tinycss2  # type: ignore[import-untyped]
from lxml import etree
from lxml.etree import _Element as Element

from kowairo.patterns import regex
from kowairo.readers.html_semantics import FROM_STYLE_SHEET

_PROPERTIES = ("display", "visibility", "white-space", "font-style", "font-weight")
_SCREEN = regex(r"\s*(?:(?:only )?(?:all|screen)\s*)?")
_NAME = regex(r"[.#]([\w-]+)(?![\w\\-])")


class _Rule(NamedTuple):
    priority: tuple[bool, tuple[int, int, int]]
    select: etree.XPath
    names: list[str]
    """The classes and ids that a page must have for the rule to match."""
    declaration: str


def is_for_screens(media: str) -> bool:
    return any(_SCREEN.fullmatch(query) for query in media.lower().split(","))


def apply(sheets: Iterable[str], root: Element, source: str) -> None:
    """Give each element its declarations as an attribute, the strongest last."""
    rules = [rule for sheet in sheets for rule in _rules(sheet)]
    found: defaultdict[Element, list[str]] = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: rule.priority):
        if all(name in source for name in rule.names):
            for element in rule.select(root):
                found[element].append(rule.declaration)
    for element, declarations in found.items():
        element.set(FROM_STYLE_SHEET, ";".join(declarations))


@lru_cache(maxsize=16)
def _rules(sheet: str) -> list[_Rule]:
    rules = []
    for rule in _style_rules(tinycss2.parse_stylesheet(sheet, skip_comments=True)):
        declarations = [
            (item.important, f"{item.lower_name}:{value}")
            for item in tinycss2.parse_blocks_contents(rule.content)
            if item.type == "declaration" and item.lower_name in _PROPERTIES
            for value in re.findall(r"[a-z0-9-]+", tinycss2.serialize(item.value).lower())[:1]
        ]
        for selector in tinycss2.serialize(rule.prelude).split(",") if declarations else ():
            if compiled := _compile(selector):
                specificity, select = compiled
                names = [] if "(" in selector or "[" in selector else _NAME.findall(selector)
                rules += [
                    _Rule((first, specificity), select, names, d) for first, d in declarations
                ]
    return rules


def _style_rules(nodes: Iterable[Any]) -> Iterator[Any]:
    for node in nodes:
        if node.type == "qualified-rule":
            yield node
        is_media = node.type == "at-rule" and node.lower_at_keyword == "media" and node.content
        if is_media and is_for_screens(tinycss2.serialize(node.prelude)):
            inner = tinycss2.parse_rule_list(node.content, skip_comments=True)
            yield from (rule for rule in inner if rule.type == "qualified-rule")


def _compile(source: str) -> tuple[tuple[int, int, int], etree.XPath] | None:
    """Return a selector's specificity and query. As in a browser, a faulty one is ignored."""
    if "|" in source:
        return None  # The HTML parser knows no namespaces.
    try:
        [selector] = cssselect.parse(source)
        query = etree.XPath(cssselect.HTMLTranslator().selector_to_xpath(selector))
    except (cssselect.SelectorError, etree.XPathError, ValueError, RecursionError):
        return None
    return None if selector.pseudo_element else (selector.specificity(), query)
