"""The addresses that a build may make links of: in settings, data, scripts, front matter, template tags and props.

None of these languages is parsed. A value is a word that stands alone and looks like an address, so not all are links.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.parse.source.spans import Lines

# Between fences, or as Pelican has it: settings with `Title` among them, up to the first empty line.
FRONT_MATTER = lazy_regex(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*\r?\n|(?=(?:\w+:[^\n]*\n)*?Title:))(.*?)(?(1)^\1|(?:^[ \t\r]*$|\Z))",
    re.DOTALL | re.MULTILINE,
)

_WORD = lazy_regex(
    r"""
      (?<![^\s\ufeff]) (?: (?: \# | // ) [^\r\n]* | \{?/\* .*? (?: \*/ | \Z ) ) | <!-- .*? (?: --> | \Z )
    # What is redirected, matched or passed over is named for the very reason that it is no link.
    | (?: (?:redirect_)?from | source | alias(?:es)? | \w{0,20} (?: [Mm]atch | [Ii]gnore | [Ee]xclude ) \w*+ )
        ["']? [ \t]*+ [:=] [ \t]*+ (?: \[ [^\[\]]*+ \] | (?: \s*+ -[ ] [^\r\n]*+ )++ | [^\s,]*+ )
    | ( https?:// (?: [^\s"'<>`\\(){}\[\],] | ,(?=[^\s"']) | \( [^\s"'()]*+ \) )++
      | [^\s"'<>`\\=,()\[\]{}?]++ (?: \? [^\s"'<>`\\,()\[\]{}]*+ )? )
    """,
    re.DOTALL | re.VERBOSE,
)
_LOOKS_LIKE_ADDRESS = re.compile(r"/|\.[a-zA-Z]\w{1,4}(?:#|$)").search
# These are matched against what stands before a word in its line.
_IS_NAMED_AS_LINK = lazy_regex(r"""(?i:\bto|\bpathto|ref|link|url)["']?(?:\s*[:=(]\s*["']?|\s+["'`])$|%\s*link\s+$""")
_IS_NO_START = lazy_regex(r"""(?:\w[ ]|\\|(?:\bfrom|\bimport|\brequire\(|\+)\s*["']|[^\s]<|\})$""")
_IS_SITE_ROOT = lazy_regex(r"(?:base|root|prefix|site[._]url)[\w.]*\s*-?\}+$", re.IGNORECASE)
# A key, the beginning of a sentence, or of an address that is computed.
_IS_NO_END = lazy_regex(r"""["']?[ \t]*[:=]|[ ][^\W\d]|\{|["']\s*[+~]""")
_LONGEST_CONTEXT = 40

_TAG = lazy_regex(
    r"""
    # First what is only shown, or not even that.
      ^ [ \t>]*+ (?P<fence> `{3,}+(?![^\n]*`) | ~{3,}+ ) .*? (?: ^[ \t>]*+ (?P=fence) | \Z )
    | (?P<ticks> `++ ) (?: [^\n]{0,1000}? (?P=ticks) )?
    | ^ \r?\n (?: (?: [ ]{4} | \t ) (?! [ \t]*+ (?: <[A-Z] | \{[{%] ) ) [^\n]*+ \n )++
    | <!-- .*? (?: --> | \Z ) | \{\#[\s-] .*? (?: \#\} | \Z ) | \{ [<%-]? \s*+ /\* .*? (?: \*/ | \Z )
    | \{ [{%] [<%-]? \s*+ (?P<block> raw | comment | highlight ) \b .*? (?: (?: end | / ) (?P=block) | \Z )
    | (?P<tag> \{ [{%] [^{}]*+ \} | ^ [ \t]*+ :[\w-]++:[ ] [^\n]*+  # a template's tag, a directive's option
        | ^ export[ ]const[ ] (?: [^\r\n]++ \r?\n )++
        | < (?= [A-Z][a-z] | [a-z]++- | [^<>]*? (?: =\{ | [ ]:\w ) ) (?: => | [^<>] )*+ > )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
# The one literal in a link that a template completes, as in `{{ "/a" | relURL }}#b` and `{{ site.baseurl }}/a`.
_COMPLETED = lazy_regex(
    r"""
    (?P<root> (?: \{\{ [^{}"']*+ \}\} )*+ )
    (?: \{ [{%] (?: \s*+ link \s++ | [^{}"'`]*+ ["'`] | [<%] \s*+ \w++ \s++ ) (?P<inside> [^\s{}"'`]++ ) [^{}"']*+
            (?: ["'] [^{}"']*+ )? \}++ (?P<fragment> \# [^\s{}]*+ )?
      | (?P<after> [^\s{}]++ ) )
    """,
    re.VERBOSE,
)


def value_occurrences(text: str) -> list[Occurrence]:
    """Return the values outside comments, in a file of any language."""
    return list(_values_in(text, [(0, len(text))]))


def with_values(text: str, links: list[Occurrence]) -> list[Occurrence]:
    """Return the `links` of a page or a template, and the values in its front matter and tags, in order.

    A link that a template completes gives way to the value in it.
    """
    found = []
    for link in links:
        written = text[link.start : link.end]
        found += _value_in(link, written) if "{{" in written or "{%" in written else [link]
    spans = sorted((link.start, link.end) for link in links)
    for value in _values_in(text, list(_spans_of_code(text))):
        before = bisect_left(spans, (value.end, 0))
        if not before or spans[before - 1][1] <= value.start:
            found.append(value)
    return sorted(found, key=lambda occurrence: occurrence.start)


def _values_in(text: str, spans: list[tuple[int, int]]) -> Iterator[Occurrence]:
    words = [word for span in spans for word in _WORD.finditer(text, *span) if word[1] and _is_address(word)]
    lines = Lines(text if words else "")
    return (Occurrence(word[1], word.start(), word.end(), lines.at(word.start()), Syntax.VALUE) for word in words)


def _spans_of_code(text: str) -> Iterator[tuple[int, int]]:
    front_matter = FRONT_MATTER.match(text)
    if front_matter:
        yield front_matter.span()
    tags = _TAG.finditer(text, front_matter.end() if front_matter else 0)
    yield from (tag.span() for tag in tags if tag["tag"])


def _is_address(word: re.Match[str]) -> bool:
    text, start = word.string, word.start()
    is_like_address = _LOOKS_LIKE_ADDRESS(word[1])
    if not (is_like_address or text[start - 1] in "\"'") or word[1].endswith(":") or _IS_NO_END.match(text, word.end()):
        return False
    before = text[max(0, start - _LONGEST_CONTEXT) : start].rpartition("\n")[2]
    if _IS_NAMED_AS_LINK.search(before):
        return True
    is_end_tag = before.endswith("<") and word[1].startswith("/")
    return bool(
        is_like_address and not is_end_tag and (not _IS_NO_START.search(before) or _IS_SITE_ROOT.search(before))
    )


def _value_in(link: Occurrence, written: str) -> list[Occurrence]:
    parts = _COMPLETED.fullmatch(written)
    if not parts or (parts["root"] and not _IS_SITE_ROOT.search(parts["root"])):
        return []
    name = "inside" if parts["inside"] else "after"
    start, end = parts.start(name), parts.end("fragment" if parts["fragment"] else name)
    href = parts[name] + (parts["fragment"] or "")
    return [link._replace(href=href, start=link.start + start, end=link.start + end, syntax=Syntax.VALUE)]
