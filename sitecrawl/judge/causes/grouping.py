"""Decides which broken targets one repair would fix together."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_query
from sitecrawl.core.records import GONE, MAX_REDIRECTS, Reason
from sitecrawl.judge.causes.lost_folders import LostFolders, range_under
from sitecrawl.judge.causes.queries import varying_queries
from sitecrawl.judge.causes.rewrites import Rewrite, rewrite_of

HOST_FAILURES = (Reason.DNS, Reason.CONNECTION, Reason.TIMEOUT, Reason.TLS)
# Two pages may well share a slip that was typed twice.
_FEWEST_PAGES_OF_A_TEMPLATE = 3
_MOST_OF_THEM = 0.8
_Spelling = TypeVar("_Spelling")
_IS_ABSOLUTE = re.compile(r"[/\\]|[a-z][a-z\d+.-]*:", re.IGNORECASE).match
# A target has the suggestion that its links agree on. A sure one outweighs guesses.
_TARGETS = """
    CREATE TEMP TABLE targets AS
    SELECT target, target_id, reason, detail, final_url,
        count(DISTINCT CASE WHEN kind != 'list' THEN counts_as END) AS pages,
        NULL AS suggestion, NULL AS evidence, NULL AS cause_kind, NULL AS cause, NULL AS pattern, NULL AS leads_to
    FROM broken_links GROUP BY target;

    CREATE UNIQUE INDEX temp.targets_by_target ON targets (target);

    UPDATE targets SET (suggestion, evidence) = (
        SELECT CASE count(DISTINCT suggestion) WHEN 1 THEN min(suggestion) END,
            CASE count(DISTINCT suggestion) WHEN 1 THEN min(evidence) END
        FROM broken_links WHERE target = targets.target AND suggestion IS NOT NULL
        GROUP BY evidence IS NULL ORDER BY evidence IS NULL LIMIT 1
    );
"""


class Target(NamedTuple):
    """A broken target. Of one that only an earlier run found broken, just the first two fields are known."""

    url: str
    pages: int
    id: int = 0
    reason: str = ""
    final_url: str | None = None
    is_own_redirect: bool = False
    suggestion: str | None = None


class Group(NamedTuple):
    """Targets with equal groups have one cause."""

    kind: str
    subject: str | None = None
    """None leaves it to the first target."""
    pattern: str | None = None
    leads_to: str | None = None
    also_shares: Hashable = None


def group_targets(db: sqlite3.Connection, pages: int) -> None:
    """Fill `targets`, with a row for each broken target and its cause."""
    db.executescript(_TARGETS)
    rows = db.execute(f"""
        SELECT target, pages, target_id, targets.reason, final_url,
            urls.inside AND verdicts.hops AND targets.reason != '{Reason.MISSING_FRAGMENT}', suggestion
        FROM targets CROSS JOIN urls ON urls.id = target_id CROSS JOIN verdicts USING (id) ORDER BY target
    """)
    targets = list(map(Target._make, rows))
    # The same link with the same text on half of a small site, or on ten pages, was not typed each time.
    template_pages = min(max(_FEWEST_PAGES_OF_A_TEMPLATE, pages / 2), 10)
    ask = _Questions(db, targets, template_pages)
    questions = (ask.dead_host, ask.relative_link, ask.same_end, ask.bad_rule, ask.varying_query, ask.missing_folder)
    for group, members in find_groups(targets, questions):
        cause = (group.kind, group.subject or members[0].url, group.pattern, group.leads_to)
        db.executemany(
            "UPDATE targets SET cause_kind = ?, cause = ?, pattern = ?, leads_to = ? WHERE target = ?",
            ((*cause, member.url) for member in members),
        )
    db.execute(f"""
        UPDATE targets SET cause = target, leads_to = final_url, cause_kind = CASE WHEN pages >= {template_pages} AND (
            SELECT count(DISTINCT counts_as) FROM broken_links WHERE broken_links.target = targets.target
            GROUP BY kind, text ORDER BY 1 DESC LIMIT 1
        ) >= max({template_pages}, {_MOST_OF_THEM} * pages) THEN 'template' ELSE 'target' END
        WHERE cause IS NULL
    """)
    db.execute("CREATE INDEX temp.targets_by_cause ON targets (cause)")


def find_groups(
    targets: list[Target], questions: Iterable[Callable[[Target], Group | None]]
) -> Iterator[tuple[Group, list[Target]]]:
    """Yield each group of several targets. A target is in the first group that others share with it."""
    for group_of in questions:
        groups: dict[Group, list[Target]] = defaultdict(list)
        for target in targets:
            if group := group_of(target):
                groups[group].append(target)
        grouped: set[Target] = set()
        for group, members in groups.items():
            is_rare = group.kind == "relative" and sum(each.pages for each in members) < _FEWEST_PAGES_OF_A_TEMPLATE
            if len(members) > 1 and not is_rare:
                grouped.update(members)
                yield group, members
        targets = [target for target in targets if target not in grouped]


def usual(spellings: Iterable[_Spelling]) -> _Spelling | None:
    """Return how most of the links to a target are written, if they agree."""
    counts = Counter(spellings)
    return next((each for each, count in counts.items() if count >= _MOST_OF_THEM * counts.total()), None)


def _is_gone(target: Target) -> bool:
    is_only_respelled = Rewrite(target.url, target.final_url or "").is_cosmetic
    return target.reason in GONE and (not target.is_own_redirect or is_only_respelled)


class _Questions:
    """Each public method returns the group that a target would be in, if others shared it."""

    def __init__(self, db: sqlite3.Connection, targets: list[Target], template_pages: float) -> None:
        self._db = db
        self._answers = lru_cache(maxsize=10_000)(self._host_answers)
        self._queries = varying_queries(db, template_pages)
        self._folders = LostFolders(db, {each.url: each.suggestion for each in targets if _is_gone(each)})

    def dead_host(self, target: Target) -> Group | None:
        if target.reason not in HOST_FAILURES:
            return None
        origin = urls.origin_of(target.final_url or target.url)
        return None if self._answers(origin) else Group("host", origin)

    def relative_link(self, target: Target) -> Group | None:
        """The same words with the same relative address lead to another target from each folder."""
        query = "SELECT trim(href), kind, text FROM broken_links WHERE target = ? AND kind != 'list'"
        spelling = usual(self._db.execute(query, (target.url,)))
        if not spelling or not spelling[0] or _IS_ABSOLUTE(spelling[0]):
            return None
        return Group("relative", pattern=spelling[0], also_shares=(spelling, target.reason))

    def same_end(self, target: Target) -> Group | None:
        if not target.is_own_redirect:
            return None
        end = target.final_url or self._least_in_loop(target)
        return Group("redirect", leads_to=target.final_url, also_shares=end) if end else None

    def bad_rule(self, target: Target) -> Group | None:
        if not target.is_own_redirect:
            return None
        rewrite = rewrite_of(target.url, target.final_url or self._next_hop(target.id)[1])
        # Behind a rule that works elsewhere, it is each page that is missing.
        if not rewrite or (target.final_url and (rewrite.is_cosmetic or rewrite in self._working_rewrites)):
            return None
        return Group("redirect", None, rewrite.old, target.final_url and rewrite.new, target.reason)

    def varying_query(self, target: Target) -> Group | None:
        if target.url not in self._queries:
            return None
        return Group("query", pattern=without_query(target.url), also_shares=target.reason)

    def missing_folder(self, target: Target) -> Group | None:
        """A folder in which something still works has a pattern."""
        folder = self._folders.of(target.url)
        return Group("folder", folder, f"{folder}*" if self._folders.working(folder) else None) if folder else None

    @cached_property
    def _working_rewrites(self) -> set[Rewrite | None]:
        query = "SELECT url, final_url FROM results.urls WHERE final_url IS NOT NULL AND hops AND verdict = 'ok'"
        return {rewrite_of(url, final_url) for url, final_url in self._db.execute(query)}

    def _next_hop(self, url_id: int) -> tuple[int, str]:
        query = "SELECT id, url FROM urls WHERE id = (SELECT location FROM urls WHERE id = ?)"
        return self._db.execute(query, (url_id,)).fetchone() or (url_id, "")

    def _least_in_loop(self, target: Target) -> int | None:
        """The id that stands for the loop in which a target's redirects end, wherever they enter it."""
        chain = [target.id]
        while len(chain) <= MAX_REDIRECTS:
            hop, _ = self._next_hop(chain[-1])
            if hop in chain:
                return min(chain[chain.index(hop) :])
            chain.append(hop)
        return None

    def _host_answers(self, origin: str) -> bool:
        query = "SELECT 1 FROM urls WHERE url >= ? AND url < ? AND status < 400 LIMIT 1"
        return self._db.execute(query, range_under(f"{origin}/")).fetchone() is not None
