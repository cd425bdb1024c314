"""The rows of the outside hosts, and the pages that link to each."""

from array import array
from collections.abc import Collection, Iterator
from operator import itemgetter

import orjson

from sitecrawl.judge import Judgement
from sitecrawl.reports.html.cells import UrlCells
from sitecrawl.reports.html.rows import Row, fair_share, in_turns, select

_AFTER_SCHEME = "substr(outgoing, instr(outgoing, '//') + 2)"
# What links name: outside addresses, and the site's own that redirect to one. The key saves sorting the links by host.
_TABLE = """
    CREATE TEMP TABLE IF NOT EXISTS ways_out (host, target INTEGER, outside, PRIMARY KEY (host, target)) WITHOUT ROWID
"""
_WAYS_OUT = f"""
    INSERT OR IGNORE INTO ways_out
    SELECT substr({_AFTER_SCHEME}, 1, instr({_AFTER_SCHEME}, '/') - 1), id,
        CASE outgoing WHEN url THEN id ELSE (SELECT id FROM results.urls WHERE url = target.outgoing) END
    FROM results.urls target
    WHERE outgoing IS NOT NULL AND EXISTS (SELECT 1 FROM results.stored_links WHERE target_id = id AND NOT replaced)
"""
OUTGOING_IDS = "(SELECT outside FROM ways_out)"
"""SQL for the ids of the addresses in outgoing.csv. `HostRows` makes its table."""
_HOSTS = """
    SELECT host, count(*) AS addresses, sum(verdict = 'broken') AS broken,
        sum(verdict NOT IN ('ok', 'broken')) AS unchecked,
        (
            SELECT json_group_array(source_id)
            FROM ways_out way CROSS JOIN results.stored_links ON target_id = way.target WHERE way.host = met.host
        ) AS sources
    FROM (SELECT DISTINCT host, outside FROM ways_out) met CROSS JOIN results.urls ON id = outside GROUP BY host
"""
# Ids of up to seven digits then fit the cap of their table.
_MOST_PAGES = 50_000


class HostRows:
    def __init__(self, judgement: Judgement, urls: UrlCells) -> None:
        db, self._cell = judgement.db, urls.cell
        db.execute(_TABLE)
        db.execute(_WAYS_OUT)
        self._hosts: list[Row] = []
        pages = set(judgement.graph.pages)
        for host in select(db, _HOSTS):
            ids = array("i", sorted(pages.intersection(orjson.loads(host.pop("sources")))))
            self._hosts.append(host | {"pages": ids, "pageCount": len(ids)})

    def __len__(self) -> int:
        return len(self._hosts)

    def rows(self, room: int) -> Iterator[Row]:
        """The first few by each count, then those with the most broken addresses."""
        self._hosts.sort(key=itemgetter("broken", "addresses"), reverse=True)
        counts = ("pageCount", "addresses", "unchecked")
        largest = (sorted(self._hosts, key=itemgetter(count), reverse=True)[: room // 10] for count in counts)
        self._hosts = list({host["host"]: host for host in (*in_turns(largest), *self._hosts)}.values())
        for host in self._hosts:
            yield {"origin": self._cell(f"http://{host['host']}"), **{name: host[name] for name in (*counts, "broken")}}

    def pages(self, hosts: int, held: Collection[int]) -> Iterator[Row]:
        """For that many of the first `rows`, the ids of the pages that link there, as far as they are `held`."""
        share = fair_share([host["pageCount"] for host in self._hosts[:hosts]], _MOST_PAGES)
        for host in self._hosts[:hosts]:
            yield {"ids": [page for page in host["pages"] if page in held][:share]}
