"""`gexf` and `graphml`: who speaks to whom, weighted by lines.

Written directly, since networkx gives GEXF an attribute that its schema forbids.
"""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent

from kowairo.analysis import Analysis, Character
from kowairo.dialogue import ties
from kowairo.export.encoding import xml_file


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
