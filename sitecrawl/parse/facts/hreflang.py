"""The translations that a page names, and what makes search engines ignore them."""

from functools import lru_cache

from selectolax.lexbor import LexborNode

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.facts.headers import translations_in
from sitecrawl.parse.facts.page import ParsedPage
from sitecrawl.parse.facts.values import one_line
from sitecrawl.parse.page.indexing import is_outside_head

_CODE = lazy_regex(r"([a-z]{2,3})(-[a-z]{4})?(?:-([a-z]{2}|[0-9]{3}))?")
# ISO 3166 reserves these, and gives them to no country. XK is in common use for Kosovo.
_NO_COUNTRY = lazy_regex(r"uk|eu|ez|un|ac|cp|cq|dg|ea|fx|ic|su|ta|an|cs|yu|aa|zz|q[m-z]|x[^k]|[0-9]+")
_IN_PAGE = "link[hreflang][href][rel~=alternate i]:not([type*=rss], [type*=atom])"


def hreflangs(page: ParsedPage) -> list[list[str | None]]:
    """`[code, url, problem]` for each hreflang in the page or its Link header."""
    named = [_of_element(link, page) for link in page.select(_IN_PAGE)]
    named += [(code, url, problem_with(code)) for code, url in translations_in(page.source.link_header, page.url)]
    return list(map(list, dict.fromkeys(named)))


def has_relative_hreflang(page: ParsedPage) -> bool | None:
    return any("://" not in (link.attributes["href"] or "") for link in page.select(_IN_PAGE)) or None


def _of_element(link: LexborNode, page: ParsedPage) -> tuple[str, str | None, str | None]:
    code, href = one_line(link.attributes["hreflang"]), link.attributes["href"] or ""
    return code, page.resolve(href), problem_with(code) or ("is outside the head" if is_outside_head(link) else None)


@lru_cache(maxsize=1024)
def problem_with(code: str) -> str | None:
    """Return the end of a sentence about a code that search engines do not accept, or None for a good one."""
    code = code.lower()
    if code == "x-default":
        return None
    # Imported here, since its tables are slow to load and most sites have one language.
    import langcodes

    parts = _CODE.fullmatch(code.replace("_", "-"))
    if not parts:
        return "is not a language with an optional script and region, such as en or en-GB"
    language, _, region = parts.groups()
    if not langcodes.tag_is_valid(language):
        return "does not begin with a language of ISO 639"
    if not langcodes.tag_is_valid(parts[0]):
        return "names an unknown script or region"
    standard = langcodes.standardize_tag(parts[0])
    has_shorter_code = len(language) == 3 and len(standard.partition("-")[0]) == 2
    if "_" in code or has_shorter_code or region == "uk":
        return f"should be {standard}"
    if len(language) == 3:
        return "has a language of three letters, and Google takes only those of two"
    return "names no country of ISO 3166" if _NO_COUNTRY.fullmatch(region or "") else None
