"""Finds the links whose fragment is not on the page that they lead to."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from sitecrawl.core.addresses import looks_like_not_found
from sitecrawl.core.options import Options
from sitecrawl.core.records import Media, Role
from sitecrawl.judge.suggestions.on_disk import anchors_in_repository, anchors_on_disk
from sitecrawl.judge.verdicts.readme import is_repository_folder
from sitecrawl.parse.fragments import has_anchor, is_script_state, wanted_anchor
from sitecrawl.store.ledger import Ledger

_PAGES_REMEMBERED = 2000
# This takes in a file that is only linked from the given ones, and leaves out PDFs, whose anchors are not read.
_OWN = "verdicts.inside AND (SELECT media FROM urls own WHERE own.id = page.id) IN ('html', 'markdown')"
_CHECKED_PAGES = {"internal": f"({_OWN})", "all": f"({_OWN} OR verdicts.is_html)"}
_SCRIPT = "SELECT 1 FROM main.links WHERE source = ? AND kind = 'script'"
_WORKING_URL = """
    SELECT urls.id, page.url FROM urls JOIN verdicts USING (id) JOIN urls page ON page.id = final
    WHERE urls.url = ? AND verdict = 'ok'
"""


class _Destination(NamedTuple):
    url_id: int
    anchors: set[str]
    is_on_github: bool = False
    """Whether it is a Markdown file, or a folder with its README."""
    reads_values: Callable[[], bool] = lambda: False
    """Whether it loads a script, and names no anchor of its own like a value."""

    def has(self, fragment: str) -> bool:
        if has_anchor(self.anchors, fragment) or is_script_state(fragment, may_be_anchor=not self.reads_values()):
            return True
        if not self.is_on_github:
            return False
        from sitecrawl.parse.markdown import needed_anchor

        needed = needed_anchor(f"#{fragment}")
        # The tabs beside a repository's README, such as `#MIT-1-ov-file`, are GitHub's own.
        return fragment.endswith("-ov-file") or not needed or needed in self.anchors


def find_missing_fragments(ledger: Ledger, options: Options) -> None:
    """Fill the temporary tables `missing_anchors` and `replaced_links`.

    A link is replaced if each of its occurrences on a page names a missing anchor, which leaves no
    working link to report.
    """
    db, mode = ledger.db, options.fragments
    db.execute("CREATE TEMP TABLE missing_anchors (source, target, fragment, kind, count, line, text, href)")
    if mode != "off":
        rows = _missing_anchors(ledger, options)
        db.executemany("INSERT INTO missing_anchors VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        _add_fragments_of_redirects(ledger, mode)
    db.execute("""
        CREATE TEMP TABLE replaced_links AS
        SELECT source, target FROM missing_anchors JOIN links USING (source, target)
        GROUP BY source, target HAVING sum(missing_anchors.count) >= links.count
    """)


def _add_fragments_of_redirects(ledger: Ledger, mode: str) -> None:
    """A fragment in a redirect's Location replaces the link's own, for every link to that URL."""
    db = ledger.db
    redirects = db.execute(f"""
        SELECT verdicts.id, final, location_fragment FROM verdicts JOIN documents page ON page.id = final
        WHERE location_fragment != '' AND verdict = 'ok' AND page.cut IS NULL AND {_CHECKED_PAGES[mode]}
        ORDER BY final
    """).fetchall()
    anchors_of = lru_cache(maxsize=1)(ledger.documents.anchors)
    missing = []
    for url_id, final_id, fragment in redirects:
        name = wanted_anchor(fragment)
        # `#token=...` hands values to a script, as OAuth does.
        if name and "=" not in name and not has_anchor(anchors_of(final_id), name):
            missing.append((url_id, name))
    if not missing:
        return
    db.execute("CREATE TEMP TABLE bad_redirects (target INTEGER PRIMARY KEY, fragment)")
    db.executemany("INSERT INTO bad_redirects VALUES (?, ?)", missing)
    db.execute(f"""
        INSERT INTO missing_anchors SELECT source, target, fragment, kind, count, line, text, href
        FROM links CROSS JOIN bad_redirects USING (target) WHERE roles & {Role.NAVIGATION}
    """)
    db.execute("DROP TABLE bad_redirects")


def _missing_anchors(ledger: Ledger, options: Options) -> Iterator[tuple[object, ...]]:
    # A truncated page is left out, since the anchor may stand in the part that was not read.
    query = f"""
        SELECT urls.id, final, (SELECT media FROM urls own WHERE own.id = final)
        FROM urls JOIN verdicts USING (id) JOIN documents page ON page.id = final
        WHERE urls.url = ? AND verdict = 'ok' AND keeps_fragment AND page.cut IS NULL
            AND {_CHECKED_PAGES[options.fragments]}
    """

    @lru_cache(maxsize=_PAGES_REMEMBERED)
    def destination_of(url: str) -> _Destination | None:
        elsewhere = options.remapped(url)
        path = options.path_in_repository(elsewhere or url)
        if path or is_repository_folder(options, elsewhere or url):
            row = ledger.db.execute(_WORKING_URL, (url,)).fetchone()
            if not row:
                return None
            anchors = anchors_in_repository(options, path) if path else anchors_on_disk(options, row[1])
            return None if anchors is None else _Destination(row[0], anchors, is_on_github=True)
        row = ledger.db.execute(query, (url,)).fetchone()
        if row is None:
            return None
        url_id, final_id, media = row
        anchors = ledger.documents.anchors(final_id)
        return _Destination(url_id, anchors, media == Media.MARKDOWN, partial(reads_values, final_id))

    @lru_cache(maxsize=_PAGES_REMEMBERED)
    def reads_values(page: int) -> bool:
        return bool(ledger.db.execute(_SCRIPT, (page,)).fetchone()) and "=" not in "".join(
            ledger.documents.anchors(page)
        )

    details_of = lru_cache(maxsize=1)(ledger.documents.fragment_details)
    for source, fragments_by_url in ledger.documents.all_fragment_links():
        for place, (url, fragments) in enumerate(fragments_by_url.items()):
            destination = destination_of(url)
            if destination is None or destination.anchors.issuperset(fragments):
                continue
            for fragment, details in zip(fragments, details_of(source)[place], strict=True):
                if not (destination.has(fragment) or _is_within_not_found_page(ledger, source, details[-1])):
                    yield source, destination.url_id, fragment, *details


def _is_within_not_found_page(ledger: Ledger, source: int, href: str) -> bool:
    """That page is shown at any address, so it needs a `<base>`, which leads its headings' own links astray."""
    if not href.startswith("#"):
        return False
    (url,) = ledger.db.execute("SELECT url FROM urls WHERE id = ?", (source,)).fetchone()
    return looks_like_not_found(url) and has_anchor(ledger.documents.anchors(source), href[1:])
