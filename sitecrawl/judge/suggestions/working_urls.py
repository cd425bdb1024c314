"""An index of the URLs that work, by what a dead URL may still have in common with one of them."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import unquote

from rapidfuzz.distance import Prefix

from sitecrawl.core.addresses import query_suffix, without_query
from sitecrawl.core.languages import language_of
from sitecrawl.judge.suggestions.nearby import NEIGHBOURS, Match, closest_match, edits_allowed, matches_within_two_edits

LONGEST_URL = 500
MOST_NAMESAKES = 50
_ENDING = re.compile(r"(?=[/.])(/index)?(\.(html?|php|aspx?|mdx?|rst))?/*$")
_SLASHES = re.compile("//+")
_STRAY_END = ".,;:)]'\" "
_BETWEEN_WORDS = re.compile(r"[-_ ]+")
_SEPARATOR = "X"  # no key has a capital letter


@dataclass(frozen=True, order=True)
class Address:
    """A URL without its scheme, letter case, a page's extension and stray marks."""

    key: str

    @staticmethod
    @lru_cache(maxsize=4096)  # each kind of evidence asks about the same few
    def of(url: str) -> "Address":
        plain = unquote(url.partition("://")[2]).lower().replace("\\", "/")
        path = _SLASHES.sub("/", without_query(plain).rstrip(_STRAY_END))
        return Address(_ENDING.sub("", path, count=1) + query_suffix(plain))

    @property
    def host(self) -> str:
        return self.key.partition("/")[0]

    @cached_property
    def path(self) -> list[str]:
        """The folders and the last name, each with one kind of mark between its words."""
        return _BETWEEN_WORDS.sub("-", without_query(self.key)).split("/")[1:]

    @property
    def folders(self) -> list[str]:
        return self.path[:-1]

    @cached_property
    def name(self) -> str:
        """The last part of the path, and the query."""
        return self.path[-1] + query_suffix(self.key) if self.path else ""


class WorkingUrls:
    """Each look-up goes through an index, so no broken link is compared with every URL. Close it after use."""

    def __init__(self, urls: Iterable[str], home: str = "") -> None:
        self._db = sqlite3.connect("")
        self.named = lru_cache(maxsize=1024)(self._named)
        self._main_language = language_of(Address.of(home).key)
        self._db.execute("CREATE TABLE working (url PRIMARY KEY, key, backwards, name, path)")
        rows = (self._row(url) for url in urls if len(url) < LONGEST_URL)
        self._db.executemany("INSERT OR IGNORE INTO working VALUES (?, ?, ?, ?, ?)", rows)
        for column in ("key", "backwards", "name", "path"):
            self._db.execute(f"CREATE INDEX by_{column} ON working ({column})")

    def close(self) -> None:
        self._db.close()

    def __contains__(self, url: str) -> bool:
        return bool(self._urls("url", url))

    def spellings_of(self, address: Address) -> list[str]:
        """Return the URLs with this very key, the plainest first."""
        return sorted(self._urls("key", address.key), key=lambda url: (url.endswith("/index.html"), len(url), url))

    def _named(self, name: str, like: Address) -> list[Address]:
        """Return the addresses with this last name on the host and in the language of `like`.

        More than MOST_NAMESAKES stand for any number.
        """
        return sorted(set(map(Address.of, self._urls("name", self._label(like, name)))))

    def names_under(self, host: str, folders: Iterable[str]) -> set[str]:
        """Return the paths of the first addresses below a folder, from that folder."""
        folder = "/".join([host, *folders])
        query = "SELECT path FROM working WHERE path > ?1 || '/' AND path < ?1 || '0' ORDER BY path LIMIT 500"
        return {path[len(folder) + 1 :] for (path,) in self._db.execute(query, (folder,))}

    def closest_to(self, address: Address, on_any_host: bool = False) -> Match | None:
        """Return the one key that is a typo away.

        A typo leaves a long stretch at one end whole, so the right URL sorts nearby, forwards or backwards.
        """
        key = address.key
        backwards = self._neighbours("backwards", key[::-1])
        near = {*self._neighbours("key", key).split(_SEPARATOR), *backwards[::-1].split(_SEPARATOR)} - {""}
        alike = matches_within_two_edits(key, near)
        closest = closest_match(key, [other for other in alike if on_any_host or Address(other).host == address.host])
        if not closest or self._language(Address(closest.text)) != self._language(address):
            return None
        # What matters is how much of the one mistyped word is wrong.
        before = Prefix.similarity(key, closest.text)
        word = without_query(closest.text[closest.text.rfind("/", 0, before) + 1 :].partition("/")[0])
        return closest if closest.edits <= edits_allowed(word) else None

    def _row(self, url: str) -> tuple[str, ...]:
        address = Address.of(url)
        path = "/".join([address.host, *address.path])
        return url, address.key, address.key[::-1], self._label(address, address.name), path

    def _language(self, address: Address) -> str:
        """An address that names no language is in that of the start page."""
        return language_of(address.key) or self._main_language

    def _label(self, address: Address, name: str) -> str:
        """What a page keeps when it moves: its host, its language and its name."""
        return f"{address.host} {self._language(address)} {name}"

    def _urls(self, column: str, value: str) -> list[str]:
        query = f"SELECT url FROM working WHERE {column} = ? LIMIT {2 * MOST_NAMESAKES + 2}"
        return [url for (url,) in self._db.execute(query, (value,))]

    def _neighbours(self, column: str, value: str) -> str:
        """Return the values of about this length that sort nearby, joined: one row is far quicker than many."""
        # Selecting the sorted column itself reads only its index, and no scattered rows.
        query = f"""
            SELECT CAST(group_concat({column}, '{_SEPARATOR}') AS BLOB) FROM (
                SELECT * FROM (SELECT {column} FROM working WHERE {column} > ?1 ORDER BY 1 LIMIT ?2)
                UNION ALL SELECT * FROM (SELECT {column} FROM working WHERE {column} < ?1 ORDER BY 1 DESC LIMIT ?2)
            ) WHERE length({column}) BETWEEN ?3 - 2 AND ?3 + 2
        """
        (joined,) = self._db.execute(query, (value, NEIGHBOURS, len(value))).fetchone()
        return str((joined or b"").decode())
