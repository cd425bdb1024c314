"""What a logged-in crawl held back, by family."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sitecrawl.core import actions
from sitecrawl.core.addresses import query_of, without_query
from sitecrawl.core.families import ANY, family_key
from sitecrawl.core.records import Reason
from sitecrawl.store.ledger import Ledger

_MANY = 5


class HeldFamily(NamedTuple):
    family: str
    urls: int
    example: str
    allow: str
    """The value of that option which releases the family."""
    sent_back: str | None
    """The URL that was requested, and answered as an action is. Then `urls` may be 0."""


def held_families(ledger: Ledger) -> dict[HeldFamily, list[str]]:
    """Return the families with their URLs: any that sent the crawl back, and then the largest first."""
    sent_back = ledger.meta.sent_back
    members: dict[str, list[str]] = {family: [] for family in sent_back}
    for (url,) in ledger.db.execute("SELECT url FROM main.urls WHERE reason = ?", (Reason.UNSAFE,)):
        members.setdefault(actions.family_of(url), []).append(url)
    held = {}
    for name, families in _pooled(members, alone=sent_back.keys()).items():
        urls = sorted(url for family in families for url in members[family])
        allow = actions.pattern_for(name) if families == [name] else actions.pattern_for_many(families)
        held[HeldFamily(name, len(urls), min(urls or [sent_back[name]]), allow, sent_back.get(name))] = urls
    return {each: held[each] for each in sorted(held, key=lambda each: (not each.sent_back, -each.urls, each.family))}


def _pooled(families: Iterable[str], alone: Iterable[str]) -> dict[str, list[str]]:
    """Count as one the facets of a path, as `/list?*`, and then a query that many paths take, as `/**?do=edit`."""
    pools = {family: [family] for family in families}
    with_query = pools.keys() - alone - {family for family in pools if not query_of(family)}
    by_path, by_query = defaultdict(list), defaultdict(list)
    for family in sorted(with_query):
        # One pattern must not release a named action along with the facets.
        if not actions.named_action(f"http://localhost{family}", "/"):
            by_path[f"{without_query(family)}?{ANY}"].append(family)
    facets = {name: some for name, some in by_path.items() if len(set(map(family_key, some))) >= _MANY}
    for family in sorted(with_query.difference(*facets.values())):
        by_query[f"/**?{query_of(family)}"].append(family)
    for name, some in (facets | by_query).items():
        if len(some) >= _MANY:
            pools[name] = [pools.pop(family)[0] for family in some]
    return pools
