"""Puts the templates, the style, the scripts and the data together."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from minijinja import Environment

from sitecrawl.core.text import counted
from sitecrawl.core.textfiles import packaged_text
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
    page = _environment().render_template(
        "report.html",
        **_keeping_names(overview(report)),
        policy=_policy(style, script),
        style=style,
        script=script,
        data=embedded_data(report),
    )
    (folder / "report.html").write_bytes(page.encode())


def _environment() -> Environment:
    """MiniJinja reads Jinja's templates, and is done before Jinja itself would have loaded. It escapes all values."""
    return Environment(
        loader=_read,
        filters={"counted": counted, "number": "{:,}".format},
        undefined_behavior="strict",
        auto_escape_callback=lambda _name: "html",
        trim_blocks=True,
        debug=False,
    )


class _Record(list[Any]):
    """Stands in for a named tuple, of which MiniJinja would keep only the values."""

    def __init__(self, named: Sequence[Any]) -> None:
        super().__init__(map(_keeping_names, named))
        self._named = named

    def __getattr__(self, name: str) -> Any:
        return _keeping_names(getattr(self._named, name))


def _keeping_names(value: Any) -> Any:
    """Return the value with a `_Record` for each named tuple in it."""
    if isinstance(value, dict):
        return {key: _keeping_names(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return _Record(value) if hasattr(value, "_fields") else [_keeping_names(each) for each in value]
    return value


def _read(name: str) -> str:
    return packaged_text(f"reports/html/templates/{name}")


def _policy(style: str, script: str) -> str:
    """Only this very style and script may run, whatever else gets into the page."""
    return (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:;"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
