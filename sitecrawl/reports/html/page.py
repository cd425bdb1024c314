"""Puts the templates, the style, the scripts and the data together."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template

from sitecrawl.core.text import counted
from sitecrawl.reports.html.data import embedded_data
from sitecrawl.reports.html.overview import overview
from sitecrawl.reports.report import Report

_STYLES = ("base", "overview", "views", "print")
# The scripts share one scope, and each may use at once what those before it define.
_SCRIPTS = {
    "model": ("dom", "address", "data", "state"),
    "parts": ("search", "sorting", "paper", "pager", "table", "cells", "sections"),
    "views": (
        *("broken", "changes", "findings", "own_columns", "pages", "map"),
        *("outgoing", "redirects", "unchecked", "listed", "sources", "families", "selections", "address_view"),
    ),
    "shell": ("position", "theme", "shell", "print"),
}


def write(report: Report, folder: Path) -> None:
    style = "".join(_read(f"styles/{name}.css") for name in _STYLES)
    scripts = (_read(f"scripts/{group}/{name}.js") for group, names in _SCRIPTS.items() for name in names)
    script = '"use strict";\n' + "".join(scripts)
    page = _template().render(
        overview(report),
        policy=_policy(style, script),
        style=style,
        script=script,
        data=embedded_data(report),
    )
    (folder / "report.html").write_bytes(page.encode())


@cache
def _template() -> Template:
    """Compiling it takes longer than a small crawl, so a program that crawls again keeps it."""
    # Most processes render it once, so optimizing it costs more than it saves.
    environment = Environment(
        loader=FunctionLoader(_read), autoescape=True, undefined=StrictUndefined, optimized=False, trim_blocks=True
    )
    environment.filters["counted"] = counted
    environment.filters["number"] = "{:,}".format
    return environment.get_template("report.html")


def _read(name: str) -> str:
    return files("sitecrawl.reports.html").joinpath("templates").joinpath(name).read_text("utf-8")


def _policy(style: str, script: str) -> str:
    """Only this very style and script may run, whatever else gets into the page."""
    return (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:;"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
