"""Links in a generator's sources, such as `/care/water/`, that only its build can resolve.

They are missing on disk and may well work, so they are `skipped` in place of `broken`.
"""

import sqlite3
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from sitecrawl.core import folders, urls
from sitecrawl.core.options import Options
from sitecrawl.core.records import Reason, Verdict
from sitecrawl.core.text import counted

if TYPE_CHECKING:
    from sitecrawl.sources.site_sources import SiteSources
    from sitecrawl.sources.sites import Site

_MOST_NAMED = 5
_LINKS_TO_NOTHING = f"""
    SELECT source, page.url, target, verdicts.url, href
    FROM main.links CROSS JOIN verdicts ON verdicts.id = target
    CROSS JOIN main.urls own ON own.id = target CROSS JOIN main.urls page ON page.id = source
    WHERE verdicts.reason = 'http-404' AND own.inside AND own.location IS NULL
        OR verdicts.reason = '{Reason.SCHEME}' AND verdicts.url GLOB 'template:*'
"""
_DOUBTFUL_LINKS = f"""
    SELECT source_id, source.url, target_id, target.url, href
    FROM results.urls target
    CROSS JOIN results.stored_links ON target_id = target.id
    CROSS JOIN results.urls source ON source.id = source_id
    WHERE target.reason IN ('http-404', '{Reason.MISSING_FRAGMENT}') AND target.inside AND target.location IS NULL
        OR target.reason = '{Reason.SCHEME}' AND target.url GLOB 'template:*'
"""
_SKIPPED = f"verdict = '{Verdict.SKIPPED}', reason = '{Reason.GENERATOR}', status = NULL, detail = NULL"


class GeneratorLinks:
    """Finds those links, and remembers the sites that they belong to."""

    def __init__(self, db: sqlite3.Connection, options: Options) -> None:
        self._db, self._options = db, options
        self._sites: set[Site | None] = set()

    def skip_urls(self) -> None:
        """In `verdicts`, skip each URL that only such links lead to."""
        for target_id, _, is_all in self._needing_build(_LINKS_TO_NOTHING):
            if is_all:
                self._db.execute(f"UPDATE verdicts SET {_SKIPPED} WHERE id = ?", (target_id,))

    def skip_links(self) -> None:
        """In `results`, skip the rest of them: those to an anchor, and those that share a URL with other links."""
        for target_id, source_ids, is_all in self._needing_build(_DOUBTFUL_LINKS):
            if is_all:
                self._db.execute(f"UPDATE results.urls SET {_SKIPPED} WHERE id = ?", (target_id,))
            else:
                self._set_apart(target_id, source_ids)

    def drop_references(self) -> None:
        """In `results`, drop the notes on `[text][label]` in each file where a build may define the label."""
        notes = "results.browser_notes WHERE rule = 'undefined-reference'"
        query = f"SELECT url, json_group_array(rowid) FROM {notes} GROUP BY url"
        for url, rows in self._db.execute(query).fetchall():
            file = folders.file_of(self._options, url)
            if file and self._sources.may_define_references(file):
                self._db.execute(f"DELETE FROM {notes} AND rowid IN (SELECT value FROM json_each(?))", (rows,))

    def remarks(self) -> list[str]:
        """Return the sentences that say how to check such links."""
        if not self._sites:
            return []
        from sitecrawl.sources.project import build_command, check_command

        known = sorted(filter(None, self._sites), key=lambda site: (site.folder, site.generator.name))
        remarks = [
            f"To check the {site.generator.name} build: {build_command(site)} && {check_command(site)}"
            for site in known[:_MOST_NAMED]
        ]
        if len(known) > _MOST_NAMED:
            remarks.append(f"Do the same for {counted(len(known) - _MOST_NAMED, 'more site')}.")
        if None in self._sites:
            remarks.append("To check the build, run your generator and then: sitecrawl BUILD_FOLDER --sources .")
        return remarks

    @cached_property
    def _sources(self) -> "SiteSources":
        # Imported here, so that no other run waits for it.
        from sitecrawl.sources.site_sources import SiteSources

        return SiteSources(self._options.folder)

    def _needing_build(self, query: str) -> list[tuple[int, list[int], bool]]:
        """Return each target with the sources whose link to it needs a build, and whether those are all."""
        file_of = lru_cache(maxsize=1000)(lambda url: folders.file_of(self._options, url))
        needing, has_others = defaultdict(list), set()
        for source_id, source, target_id, target, href in self._db.execute(query) if self._options.takes_files else ():
            file = file_of(source)
            if file and self._sources.needs_build(file, self._without_base(href, target)):
                self._sites.add(self._sources.site_of(file))
                needing[target_id].append(source_id)
            else:
                has_others.add(target_id)
        return [(target_id, source_ids, target_id not in has_others) for target_id, source_ids in needing.items()]

    def _without_base(self, href: str, target: str) -> str:
        """A link that spells out `base` is looked up on disk too, like one from the root."""
        options = self._options
        names_base = options.base and href.startswith((options.base, urls.split(options.base)[2]))
        if names_base and folders.is_in_folder(options, target):
            return "/" + target.removeprefix(folders.root_url(options))
        return href

    def _set_apart(self, target_id: int, source_ids: list[int]) -> None:
        """A URL has one verdict, and this one stays broken for other files. So these links get a URL of their own."""
        db = self._db
        twin_id = db.execute(
            "INSERT INTO results.urls (url, verdict, reason, hops, inside)"
            " SELECT 'generator:' || url, ?, ?, 0, inside FROM results.urls WHERE id = ?",
            (Verdict.SKIPPED, Reason.GENERATOR, target_id),
        ).lastrowid
        db.executemany(
            "UPDATE results.stored_links SET target_id = ? WHERE source_id = ? AND target_id = ?",
            ((twin_id, source_id, target_id) for source_id in source_ids),
        )
