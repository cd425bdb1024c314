"""What a rule consists of."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "notice"]


class Rule(NamedTuple):
    """One kind of finding."""

    name: str
    """The stable name in findings.csv, such as `missing-title`."""
    title: str
    """What is wrong, in a few words for a site's owner."""
    severity: Severity
    advice: str
    """What to do about it, in one sentence."""
    query: str
    """Selects a URL and a detail from the tables of docs/queries.md.

    A third column may give a pattern, which is equal where a template made the same fault with different details.
    """
    is_about_link: bool = False
    """Whether the detail names a link, so that the same detail on many pages is one fault in a template."""
    shared_by: Literal["family", "group", "none"] = "family"
    """For other rules of every crawl, which pages have one fault if their details are equal.

    Those of one family; the whole group that the detail describes; or none, where each needs a repair of its own.
    """
    only_if: str = ""
    """For a slow `query`, a quick one that selects a row whenever that may."""
