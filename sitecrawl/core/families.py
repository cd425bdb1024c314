"""Families of addresses: those that are alike but for the values that a program filled in."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import unquote

from sitecrawl.core.addresses import path_of, query_of, query_suffix, without_fragment
from sitecrawl.core.system.lazy_regex import lazy_regex

ANY = "*"
ANY_WORD = "<>"
"""Stands for a word in a `family_key`. No URL holds these characters."""
# A word with a digit in it is a number, a date, a hash or an id, or is named after one. A file keeps its extension.
_VALUE = lazy_regex(r"(?<![^/])(?=[^/]*\d)[^/]+?(?=(?:\.[A-Za-z]{1,5})?(?:/|$))")
_DIGIT = lazy_regex(r"\d")
_WORD = lazy_regex(r"[^\W_]+")
_MANY_PATHS = 5
_ESCAPE = lazy_regex(r"%[0-9A-Fa-f]{2}")
_NUMBER = lazy_regex(r"%[0-9A-Fa-f]{2}|(\d+)")


def shape_of(url: str) -> str:
    """Return the path with `*` for each id, hash, date and number, and the names in the query without their values.

    `https://example.org/log/2024/9f86d08?sort=name&page=2` has the shape `/log/*/*?sort&page`.
    """
    names = "&".join(dict.fromkeys(name for name, _value in parameters_as_written(url)))
    return path_shape(url) + (f"?{names}" if names else "")


@lru_cache(maxsize=256)
def path_shape(url: str) -> str:
    """Return the shape without the query."""
    path = path_of(url)
    if "%" not in path:
        return _VALUE.sub(ANY, path) if _DIGIT.search(path) else path
    # The digits of an escape stand for a letter.
    return "/".join(_VALUE.sub(ANY, part) if _VALUE.match(_ESCAPE.sub("", part)) else part for part in path.split("/"))


def parameters_as_written(url: str) -> list[tuple[str, str]]:
    """Return the names and values of the query, which `;` may separate too. A number within a name becomes `*`."""
    if "?" not in url:
        return []
    written = filter(None, re.split("[&;]", query_of(without_fragment(url))))
    # A stamp such as `?9f86d08` is a value without a name.
    named = (each if "=" in each or not _VALUE.match(each) else f"{ANY}={each}" for each in written)
    parameters = (each.partition("=") for each in named)
    return [(_NUMBER.sub(lambda found: ANY if found[1] else found[0], name), value) for name, _, value in parameters]


@lru_cache(maxsize=2048)
def family_key(url: str) -> str:
    """Return what the crawl pools an address under. It is wider than a shape, since words can be values too.

    That is the sorted names of a query, as `?page&sort`; or else a path as far as its first value, as
    `/code/commit/*/**`; or else the first folder and the length of a path of words, as `/docs/<>/<>`.
    """
    if "?" in url and (names := sorted({name for name, _value in parameters_as_written(url)})):
        return "?" + "&".join(names)
    shape = path_shape(url).rstrip("/")
    before, value, after = shape.partition(ANY)
    if value:
        return before + value + ("/**" if "/" in after else after)
    folders = shape.split("/")[1:-1]
    return "/" + "/".join([*folders[:1], *[ANY_WORD] * len(folders[1:]), ANY_WORD])


def has_values(url: str) -> bool:
    """Return whether a program plainly filled in part of the address."""
    return ANY in path_shape(url) or bool(query_of(without_fragment(url)))


def names_in(key: str) -> set[str]:
    """Return the query names of a `family_key`."""
    return set(query_of(key).split("&")) - {""}


def is_made_from(target: str, url: str) -> bool:
    """Return whether `target` merely varies the query of `url`, or repeats its values, as its print view does."""
    parameters, path = dict(parameters_as_written(url)), path_of(url)
    if path == path_of(target) and any(name in parameters for name, _value in parameters_as_written(target)):
        return True
    parts = path.rstrip("/").split("/")
    in_path = [part for part, shape in zip(parts, path_shape(url).split("/"), strict=False) if part != shape]
    values = _words(" ".join(parameters.values() or in_path or parts[-1:]))
    return bool(values) and values <= _words(path_of(target) + query_suffix(target))


def learn_families(urls: Iterable[str]) -> Callable[[str], str]:
    """Return a function that names the family of each of `urls`: its shape, with `*` for words that vary too.

    Words vary where many addresses with values differ in them, as the post does in `/*/?replytocom`.
    """
    paths: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    merged: dict[tuple[str, int], list[str]] = {}
    queries: dict[str, str] = {}
    for url in filter(has_values, urls):
        key, path = family_key(url), path_shape(url)
        group, parts = (key, path.count("/")), path.split("/")
        merged[group] = [a if a == b else ANY for a, b in zip(merged.get(group, parts), parts, strict=True)]
        if len(paths[group]) < _MANY_PATHS:
            paths[group].add(path)
        query = query_suffix(shape_of(url))
        queries[key] = min(query, queries.get(key, query))

    def family_of(url: str) -> str:
        key, path = family_key(url), path_shape(url)
        group = key, path.count("/")
        return ("/".join(merged[group]) if len(paths.get(group, ())) == _MANY_PATHS else path) + queries.get(key, "")

    return family_of


def _words(text: str) -> set[str]:
    # An address within an address is escaped twice.
    return set(_WORD.findall(unquote(unquote(text))))
