"""The formats for data work: `jsonl`, `csv`, `chat`, and the network as `gexf` or `graphml`.

Written directly, since networkx gives GEXF an attribute that its schema forbids.
"""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent

from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Span
from kowairo.cast.names import find_character
from kowairo.dialogue import chapter_indexes, chapter_names, conversations, ties, utterance
from kowairo.errors import KowairoError
from kowairo.export.output import json_lines, xml_file
from kowairo.files import as_cell


def jsonl(analysis: Analysis) -> bytes:
    return json_lines(
        {
            "speaker": quote.speaker if quote else None,
            "kind": "speech" if quote else "narration",
            "text": span.of(analysis.text),
            "start": span.start,
            "end": span.end,
            "chapter": chapter,
            "confidence": quote.confidence if quote else None,
        }
        for chapter, span, quote in _segments(analysis)
        if span.start < span.end
    )


def _segments(analysis: Analysis) -> Iterator[tuple[int, Span, Quote | None]]:
    quotes = defaultdict(list)
    for quote, chapter in zip(analysis.quotes, chapter_indexes(analysis), strict=True):
        quotes[chapter].append(quote)
    for chapter, (at, end) in enumerate(_extents(analysis)):
        for quote in quotes[chapter]:
            for span in quote.spans:
                yield chapter, Span(at, span.start), None
                yield chapter, span, quote
                at = span.end
        yield chapter, Span(at, end), None


def _extents(analysis: Analysis) -> Iterator[Span]:
    """Yield each chapter with the blank space around it, so that only other matter leaves a gap."""
    text, spans = analysis.text, [chapter.span for chapter in analysis.chapters]
    limits = [span.start for span in spans[1:]] + [len(text)]
    for (start, end), limit in zip(spans, limits, strict=False):
        is_first = start == spans[0].start and not text[:start].strip()
        yield Span(0 if is_first else start, end if text[end:limit].strip() else limit)


_COLUMNS = (
    *("quote", "chapter", "chapter_title", "speaker", "speaker_id", "addressee", "text"),
    *("delivery", "confidence", "confirmed", "start", "end", "chapter_index"),
)


def spreadsheet(analysis: Analysis) -> bytes:
    names: dict[str | None, str] = {c.id: c.name for c in analysis.characters}
    chapters, table = chapter_names(analysis), io.StringIO()
    writer = csv.writer(table)
    writer.writerow(_COLUMNS)
    for index, chapter in enumerate(chapter_indexes(analysis)):
        quote = analysis.quotes[index]
        texts = (
            chapters[chapter].title,
            names.get(quote.speaker),
            quote.speaker,
            names.get(quote.addressee),
            quote.words(analysis.text),
            quote.delivery,
        )
        facts = (round(quote.confidence, 3), quote.confirmed, quote.start, quote.end)
        writer.writerow((index, chapters[chapter].number, *map(as_cell, texts), *facts, chapter))
    # Without a byte-order mark, Excel reads the file in the system's legacy encoding.
    return table.getvalue().encode("utf-8-sig")


def chat(analysis: Analysis, character: str | None = None) -> bytes:
    assistant = find_character(analysis, character).id if character else _lead(analysis)
    chats = (
        list(_messages(analysis.quotes[run.start : run.stop], assistant, analysis))
        for run in conversations(analysis)
    )
    return json_lines({"messages": messages} for messages in chats if messages)


def _lead(analysis: Analysis) -> str:
    lines = Counter(quote.speaker for quote in analysis.quotes if quote.speaker)
    if not lines:
        raise KowairoError("No line of this book has a speaker, so nobody can be the assistant.")
    return lines.most_common(1)[0][0]


def _messages(
    quotes: Sequence[Quote], assistant: str, analysis: Analysis
) -> Iterator[dict[str, str]]:
    """Yield whole exchanges, since chat templates need the user first and the roles in turn."""
    prompt = None
    for is_reply, turn in groupby(quotes, lambda quote: quote.speaker == assistant):
        content = "\n".join(utterance(analysis, quote) for quote in turn)
        if not is_reply:
            prompt = content
        elif prompt is not None:
            yield {"role": "user", "content": prompt}
            yield {"role": "assistant", "content": content}


def gexf(analysis: Analysis) -> bytes:
    people, weights = _network(analysis)
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft", version="1.2")
    graph = SubElement(root, "graph", defaultedgetype="directed")
    columns = SubElement(graph, "attributes", {"class": "node"})
    for title, kind in (("gender", "string"), ("lines", "integer")):
        SubElement(columns, "attribute", id=title, title=title, type=kind)
    nodes, edges = SubElement(graph, "nodes"), SubElement(graph, "edges")
    for person, lines in people:
        values = SubElement(SubElement(nodes, "node", id=person.id, label=person.name), "attvalues")
        for title, value in (("gender", person.gender), ("lines", str(lines))):
            SubElement(values, "attvalue", {"for": title, "value": value})
    for id, ((source, target), weight) in enumerate(weights.items()):
        SubElement(edges, "edge", id=str(id), source=source, target=target, weight=str(weight))
    indent(root)
    return xml_file(root)


def graphml(analysis: Analysis) -> bytes:
    people, weights = _network(analysis)
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for name, owner, kind in (
        ("label", "node", "string"),
        ("gender", "node", "string"),
        ("lines", "node", "int"),
        ("weight", "edge", "double"),
    ):
        SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    graph = SubElement(root, "graph", edgedefault="directed")
    for person, lines in people:
        node = SubElement(graph, "node", id=person.id)
        for key, value in (("label", person.name), ("gender", person.gender), ("lines", lines)):
            SubElement(node, "data", key=key).text = str(value)
    for (source, target), weight in weights.items():
        edge = SubElement(graph, "edge", source=source, target=target)
        SubElement(edge, "data", key="weight").text = str(weight)
    indent(root)
    return xml_file(root)


def _network(analysis: Analysis) -> tuple[list[tuple[Character, int]], Counter[tuple[str, str]]]:
    """Return everyone who speaks or is spoken to, with their counts of lines, and their ties."""
    lines, weights = Counter(quote.speaker for quote in analysis.quotes), ties(analysis)
    present = {*lines, *(listener for _, listener in weights)}
    return [(c, lines[c.id]) for c in analysis.characters if c.id in present], weights
