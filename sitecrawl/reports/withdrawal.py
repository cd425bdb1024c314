"""Keeps an earlier run's result from being published as that of a run that failed."""

import os
from contextlib import suppress
from html import escape
from pathlib import Path

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.core.text import printable
from sitecrawl.store.report_folder import PUBLISHED_BY_CI, SET_ASIDE

_TOP_OF_PAGE = lazy_regex(r'<main>(<p class="banner" id="failed">.*?</p>)?')


def withdraw(reports: Path, error: str) -> None:
    """Set aside what CI publishes, write the failure in its place, and put a banner on report.html.

    Never raises, since the cause may well be that nothing can be written.
    """
    # Imported here, so that a run without that format does not load it.
    from sitecrawl.reports.formats.ci import write_failure

    # Renaming needs no room on the disk. After a second failure, the first one's files are only overwritten.
    for name in PUBLISHED_BY_CI:
        with suppress(OSError):
            if not (reports / f"{name}{SET_ASIDE}").exists():
                os.replace(reports / name, reports / f"{name}{SET_ASIDE}")
    with suppress(OSError):
        if (reports / f"summary.md{SET_ASIDE}").exists():
            write_failure(error, reports)
    with suppress(OSError, UnicodeError):
        _add_banner(reports / "report.html", error)


def _add_banner(page: Path, error: str) -> None:
    title = "<strong>The last run failed, so this report may be out of date.</strong>"
    top = f'<main><p class="banner" id="failed">{title} {escape(printable(error))}</p>'
    draft = page.with_name(f".{page.name}.new")
    try:
        draft.write_bytes(_TOP_OF_PAGE.sub(lambda _: top, page.read_bytes().decode(), count=1).encode())
        os.replace(draft, page)
    finally:
        draft.unlink(missing_ok=True)
