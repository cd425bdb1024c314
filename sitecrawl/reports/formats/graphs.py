"""The click graph, for Gephi and Graphviz."""

from html import escape
from pathlib import Path

from sitecrawl.core.text import printable
from sitecrawl.reports.report import Report

_GRAPHML_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="title" for="node" attr.name="title" attr.type="string"/>
<key id="depth" for="node" attr.name="depth" attr.type="int"/>
<key id="gets_home" for="node" attr.name="gets_home" attr.type="boolean"/>
<graph edgedefault="directed">
"""
# Graphviz refuses a longer quoted string, but joins several with a plus.
_LONGEST_DOT_STRING = 4000


def write(report: Report, folder: Path) -> None:
    """Write graph.graphml and graph.dot."""
    graph = report.judgement.graph
    with (
        open(folder / "graph.graphml", "w", encoding="utf-8", newline="\n") as graphml,
        open(folder / "graph.dot", "w", encoding="utf-8", newline="\n") as dot,
    ):
        graphml.write(_GRAPHML_HEAD)
        dot.write("digraph site {\nnode [shape=box];\n")
        pages = report.judgement.rows("pages", "url", "title", "depth", "gets_home")
        for number, (url, title, depth, gets_home) in enumerate(pages, 1):
            cells = f'<data key="label">{escape(url)}</data><data key="title">{escape(printable(title))}</data>'
            if depth is not None:
                cells += f'<data key="depth">{depth}</data>'
            if gets_home is not None:
                cells += f'<data key="gets_home">{str(gets_home).lower()}</data>'
            graphml.write(f'<node id="n{number}">{cells}</node>\n')
            tooltip = f", tooltip={_dot_string(printable(title))}" if title else ""
            dot.write(f"n{number} [label={_dot_string(printable(url))}{tooltip}];\n")
        for number, page in enumerate(graph.pages, 1):
            ranks = sorted(map(graph.rank.__getitem__, graph.successors(page)))
            if ranks:
                targets = list(map(str, ranks))
                graphml.write(_joined(f'<edge source="n{number}" target="n', targets, '"/>\n'))
                dot.write(_joined(f"n{number} -> n", targets, ";\n"))
        graphml.write("</graph>\n</graphml>\n")
        dot.write("}\n")


def _joined(before: str, values: list[str], after: str) -> str:
    return before + (after + before).join(values) + after


def _dot_string(text: str) -> str:
    if len(text) > _LONGEST_DOT_STRING:
        starts = range(0, len(text), _LONGEST_DOT_STRING)
        return " + ".join(_dot_string(text[start : start + _LONGEST_DOT_STRING]) for start in starts)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
