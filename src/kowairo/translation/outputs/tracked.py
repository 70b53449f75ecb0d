"""A Word document with each change tracked, and its reason as a comment."""

import io
import itertools
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime

from docx import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from lxml.etree import _Element as Element

from kowairo.export.output import xml_text
from kowairo.translation.decisions import verdicts
from kowairo.translation.outputs.in_place import LIVE_TEXT, misread, places_of
from kowairo.translation.records import Translation

_AUTHOR = "Kowairo"
_TEXT, _FORMAT, _INSERTED, _DELETED = map(qn, ("w:t", "w:rPr", "w:ins", "w:del"))


def track(translation: Translation, draft: bytes) -> bytes:
    """Mark a translation's changes in a document that holds its draft."""
    document = Document(io.BytesIO(draft))
    body = _Body(document.element)
    places = places_of(_chosen_text(translation), body.text)
    body.misread = misread(translation, places)
    for change in translation.changes:
        old = [places[at] for at in range(*change.span) if at in places]
        start, end = change.span
        if old or start - 1 in places:
            body.replace(old, (old or [places[start - 1]])[-1], change.new)
        elif end in places:
            body.prepend(places[end], change.new)
    remarks = [
        (held[0], held[-1], f"{words}\n{reason}" if words else f"Left as drafted. {reason}")
        for (start, end), kind, words, reason in verdicts.remarks(translation)
        if kind != verdicts.FLAG
        if (held := [places[at] for at in range(start, end) or (start - 1, end) if at in places])
    ]
    body.mark([edge for first, last, _ in remarks for edge in (first, last + 1)])
    for first, last, words in remarks:
        comment = document.comments.add_comment(xml_text(words), _AUTHOR, "K")
        body.comment(first, last, comment.comment_id)
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _chosen_text(translation: Translation) -> str:
    """Return the draft's text, with line ends in place of any that was not asked for."""
    draft, text = translation.draft.text, ""
    for span in translation.chosen:
        text = text.ljust(span.start, "\n") + span.of(draft)
    return text or draft


class _Body:
    """A document's live text. Its characters are given by their offsets in `text`."""

    def __init__(self, root: Element) -> None:
        self._nodes: list[Element] = Element.xpath(root, LIVE_TEXT)
        self.text = "".join(node.text or "" for node in self._nodes)
        lengths = (len(node.text or "") for node in self._nodes)
        self._edges = list(itertools.accumulate(lengths, initial=0))
        self.misread: set[int] = set()
        """The characters whose ruby must go."""
        self._deleted: set[int] = set()
        self._after: defaultdict[int, str] = defaultdict(str)
        self._before: defaultdict[int, str] = defaultdict(str)
        self._first: dict[int, Element] = {}
        self._last: dict[int, Element] = {}
        taken = (element.get(qn("w:id"), "") for element in root.iter("*"))
        self._ids = itertools.count(max((int(n) for n in taken if n.isdecimal()), default=0) + 1)
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def replace(self, old: Sequence[int], after: int, new: str) -> None:
        self._deleted.update(old)
        self._after[after] += new

    def prepend(self, before: int, new: str) -> None:
        self._before[before] += new

    def mark(self, cuts: Sequence[int]) -> None:
        """Write the revisions, with a run starting at each of `cuts`."""
        deleted = self._deleted
        edges = {*cuts, *self._before, *(at + 1 for at in self._after)}
        edges |= {
            at for n in deleted for at in (n, n + 1) if (at in deleted) != (at - 1 in deleted)
        }
        rubies: defaultdict[Element, list[int]] = defaultdict(list)
        for node, (start, end) in zip(self._nodes, itertools.pairwise(self._edges), strict=True):
            if (ruby := next(node.iterancestors(qn("w:ruby")), None)) is not None:
                rubies[ruby] += range(start, end)
            elif start < end and not (
                edges.isdisjoint(range(start, end + 1)) and start not in deleted
            ):
                inner = [at for at in range(start + 1, end) if at in edges]
                pieces = list(itertools.pairwise([start, *inner, end]))
                runs = _split(node, [self.text[a:b] for a, b in pieces])
                for run, (a, b) in zip(runs, pieces, strict=True):
                    self._revise(run, range(a, b), a in deleted, self._after.get(b - 1, ""))
        for ruby, held in rubies.items():
            # The old reading would be wrong over a new word, so the ruby goes as a whole.
            is_cut = any(at in deleted or at in self.misread for at in held)
            is_cut |= any(self._after.get(at) for at in held[:-1])
            kept = (self.text[at] * (is_cut and at not in deleted) for at in held)
            new = "".join(c + self._after.get(at, "") for c, at in zip(kept, held, strict=True))
            if held:
                self._revise(_isolated(ruby), held, is_cut, new)

    def _revise(self, run: Element, held: Sequence[int], is_deleted: bool, new: str) -> None:
        first = last = run
        if is_deleted:
            run.addprevious(first := self._revision("w:del"))
            first.append(run)
            for node in run.iter(_TEXT):
                node.tag = qn("w:delText")
            last = first
        if new:
            _outside_insertion(last, after=True).addnext(last := self._insertion(run, new))
        if leading := self._before.get(held[0]):
            _outside_insertion(first, after=False).addprevious(
                first := self._insertion(run, leading)
            )
        self._first |= dict.fromkeys(held, first)
        self._last |= dict.fromkeys(held, last)

    def _revision(self, tag: str) -> Element:
        facts = {"w:id": str(next(self._ids)), "w:author": _AUTHOR, "w:date": self._date}
        return OxmlElement(tag, {qn(name): value for name, value in facts.items()})

    def _insertion(self, like: Element, text: str) -> Element:
        inserted, run = self._revision("w:ins"), _empty_run(like)
        for number, line in enumerate(xml_text(text).split("\n")):
            run.extend([OxmlElement("w:br")] * bool(number) + [_text(line)])
        inserted.append(run)
        return inserted

    def comment(self, first: int, last: int, number: int) -> None:
        own = {qn("w:id"): str(number)}
        self._first[first].addprevious(OxmlElement("w:commentRangeStart", own))
        reference = OxmlElement("w:r")
        reference.append(OxmlElement("w:commentReference", own))
        self._last[last].addnext(reference)
        reference.addprevious(OxmlElement("w:commentRangeEnd", own))


def _text(words: str) -> Element:
    node = OxmlElement("w:t", {qn("xml:space"): "preserve"})
    node.text = words
    return node


def _empty_run(like: Element) -> Element:
    run = OxmlElement("w:r")
    run.extend(map(deepcopy, like.iterchildren(_FORMAT)))
    # A tracked change of format has an id, which must not be repeated.
    for change in run.findall(f".//{qn('w:rPrChange')}"):
        _parent(change).remove(change)
    return run


def _parent(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def _isolated(child: Element) -> Element:
    """Cut a run so that one of its children has a run to itself, and return that."""
    run = _parent(child)
    earlier = [c for c in child.itersiblings(preceding=True) if c.tag != _FORMAT][::-1]
    for others, add in (earlier, run.addprevious), (list(child.itersiblings()), run.addnext):
        if others:
            add(part := _empty_run(run))
            part.extend(others)
    return run


def _split(node: Element, pieces: Sequence[str]) -> list[Element]:
    runs = [_isolated(node)]
    runs[0].replace(node, _text(pieces[0]))
    for piece in pieces[1:]:
        runs[-1].addnext(run := _empty_run(runs[0]))
        run.append(_text(piece))
        runs.append(run)
    return runs


def _outside_insertion(element: Element, *, after: bool) -> Element:
    """Insertions cannot nest, so cut one of the draft's own beside an element, and return it."""
    parent = _parent(element)
    if parent.tag not in (_INSERTED, qn("w:moveTo")):
        return element
    others = list(element.itersiblings(preceding=not after))[:: 1 if after else -1]
    if others:
        rest = parent.makeelement(parent.tag, parent.attrib)
        taken = (e.get(qn("w:id"), "") for e in parent.getroottree().iter(_INSERTED, _DELETED))
        rest.set(qn("w:id"), str(max(int(n) for n in taken if n.isdecimal()) + 1_000_000))
        rest.extend(others)
        (parent.addnext if after else parent.addprevious)(rest)
    return parent
