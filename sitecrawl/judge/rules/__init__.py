"""The rules behind findings.csv. To add one, write a file like the others and name it below."""

from functools import cache
from importlib import import_module
from typing import get_args

from sitecrawl.judge.rules.rule import Rule, Severity

_FILES = (
    "soft_404",
    "wrong_type",
    "mixed_content",
    "mistyped_scheme",
    "local_file",
    "bad_mailto",
    "undefined_reference",
    "dead_reference",
    "empty_image",
    "bad_xml",
    "unreadable_pdf",
    "script_error",
    "render_failed",
    "failed_request",
    "bad_canonical",
    "bad_sitemap_entry",
    "bad_redirect_rule",
    "listed_to_home",
    "orphan",
    "cant_get_home",
    "cut_page",
    "link_rot",
    "redirect_chain",
    "missing_title",
    "permanent_redirect",
    "blocked_request",
    "not_in_sitemap",
    "duplicate_page",
    "duplicate_title",
)
# These run only with the `audit` option, which fills the tables `audit`, `facts` and `responses`.
_AUDIT_FILES = (
    "staging_link",
    "noindex_home",
    "noindex_in_sitemap",
    "canonical_to_home",
    "canonical_unindexable",
    "canonical_other_host",
    "bad_hreflang",
    "hreflang_no_return",
    "hreflang_not_canonical",
    "hreflang_relative",
    "missing_lang",
    "missing_alt",
    "nameless_link",
    "empty_link",
    "bad_json_ld",
    "slow_page",
    "heavy_image",
    "missing_description",
    "duplicate_description",
    "long_title",
    "missing_h1",
    "several_h1",
    "thin_page",
    "near_duplicate",
    "deep_page",
)


@cache
def rules_of(is_audit: bool, /) -> dict[str, Rule]:
    """Return each rule of such a run by its name: the gravest first, and otherwise in the order above."""
    files = (*_FILES, *_AUDIT_FILES) if is_audit else _FILES
    rules: list[Rule] = [import_module(f"{__name__}.{file}").RULE for file in files]
    rules.sort(key=lambda rule: get_args(Severity).index(rule.severity))
    by_name = {rule.name: rule for rule in rules}
    if len(by_name) < len(rules):
        raise ValueError("Two files in sitecrawl/judge/rules give their rules the same name.")
    return by_name
