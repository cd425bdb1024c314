"""What a run could not see. The next run calls no fault there new, since it may have been broken all along."""

import hashlib
import sqlite3
from collections.abc import Callable, Collection, Iterator
from functools import cache

from sitecrawl.core import urls
from sitecrawl.core.options import Options
from sitecrawl.core.records import GONE
from sitecrawl.judge.moves import IS_BEHIND_LOGIN

# A spot is a URL that was not checked, a URL and `#` if what it holds was not all read, or one of these.
_UNMET_PAGES, _ANCHORS, _OUTSIDE_ANCHORS, _LIST = "unmet pages", "anchors", "outside anchors", "list"
_SPOTS = f"""
    WITH unchecked AS (
        SELECT url FROM verdicts
        WHERE verdict NOT IN ('ok', 'broken') OR verdict = 'ok' AND status NOT BETWEEN 200 AND 299
        UNION ALL SELECT url FROM results.dead_ends CROSS JOIN results.urls USING (url) WHERE {IS_BEHIND_LOGIN}
    )
    SELECT url FROM unchecked
    UNION ALL
    SELECT url || '#' FROM verdicts LEFT JOIN documents ON documents.id = final
    WHERE cut IS NOT NULL OR inside AND CASE verdict
        WHEN 'ok' THEN is_html AND is_page IS NOT 1 OR is_shell AND NOT :renders
        WHEN 'broken' THEN reason NOT IN {GONE}
    END
"""
_NEW_LINKS = """
    SELECT source, target, verdicts.url, fragment, inside, target IN (SELECT target FROM earlier)
    FROM changes JOIN dead_links USING (source, target) JOIN verdicts ON id = target_id WHERE change = 'new'
"""
# The page before a page on its click path, or else the first document that links to it, as to a style sheet.
_PARENT = """
    SELECT url FROM main.urls WHERE id = (
        SELECT coalesce(parent, (
            SELECT min(source_id) FROM results.stored_links WHERE target_id = urls.id AND source_id != urls.id
        ))
        FROM main.urls LEFT JOIN paths USING (id) WHERE url = ?
    )
"""
_REDIRECTS = "SELECT url, final_url FROM results.redirects"


def blind_spots(db: sqlite3.Connection, options: Options, met_every_page: bool) -> set[int]:
    """Return this run's spots, as the history keeps them."""
    spots = [spot for (spot,) in db.execute(_SPOTS, {"renders": options.render != "off"})]
    holds = {
        _UNMET_PAGES: not met_every_page or ignores_sitemaps(options),
        _ANCHORS: options.fragments == "off",
        _OUTSIDE_ANCHORS: options.fragments != "all",
        _LIST: not options.list,
    }
    return set(map(_digest, spots + [spot for spot in holds if holds[spot]]))


def ignores_sitemaps(options: Options) -> bool:
    """Whether a site may have pages that only its unread sitemap names. A folder's files are read without one."""
    return options.sitemap == "off" and options.has_start_page and not options.folder


def _digest(spot: str) -> int:
    """A number is small, and gives away no token that an address holds."""
    return int.from_bytes(hashlib.sha256(spot.encode(errors="replace")).digest()[:8], signed=True)


class LastView:
    """What the run that is compared with saw, from its `spots` and whether an address `worked` in it."""

    def __init__(self, db: sqlite3.Connection, spots: Collection[int], worked: Callable[[str], bool]) -> None:
        self._db, self._spots, self._worked = db, spots, cache(worked)
        self._behind_redirects = {final for url, final in db.execute(_REDIRECTS) if self._missed(url, f"{url}#")}
        self._hidden: dict[str, bool] = {}

    def unseen_links(self) -> Iterator[tuple[str, str]]:
        """Yield the source and target of each `new` in `changes` that it could not have found broken."""
        for source, target, url, fragment, is_inside, was_broken in self._db.execute(_NEW_LINKS):
            anchors = (f"{url}#", _ANCHORS if is_inside else _OUTSIDE_ANCHORS) if fragment else ()
            has_just_broken = not (fragment or was_broken) and self._worked(url)
            if self._missed(url, *anchors) or (not has_just_broken and self._was_hidden(source)):
                yield source, target

    def _missed(self, *spots: str) -> bool:
        return any(_digest(spot) in self._spots for spot in spots)

    def _was_hidden(self, page: str) -> bool:
        """Whether it went unread. A page that is new since then lies behind one that was read whole."""
        if not urls.is_web(page):
            return self._missed(_LIST)  # the source is a list of addresses
        walked = set()
        while page not in self._hidden:
            if self._missed(page, f"{page}#"):
                self._hidden[page] = True
            elif self._worked(page) or page in self._behind_redirects:
                self._hidden[page] = not self._worked(page)
            elif page in walked:
                self._hidden[page] = self._missed(_UNMET_PAGES)
            else:
                walked.add(page)
                (page,) = self._db.execute(_PARENT, (page,)).fetchone() or (page,)
        # The whole way is remembered, or a long chain of pages would be walked once for each of them.
        self._hidden |= dict.fromkeys(walked, self._hidden[page])
        return self._hidden[page]
