"""How each server matches an address, and how a rule is written for it."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable
from urllib.parse import quote, unquote

from sitecrawl.core.addresses import split_query, without_query
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.reports.server_rules.moves import Move
from sitecrawl.reports.tables import plain_cell

# Everything else in a target is percent-encoded, so that no server reads it as syntax.
_SAFE_IN_TARGETS = "/?&=%+,;:@!'()*[]"
_NEEDS_ESCAPE_IN_PATTERN = lazy_regex(rb"[^A-Za-z0-9/_=&-]")
_PLAIN_PATH = lazy_regex(r"(?!.*//)[A-Za-z0-9/._-]+")
# A client may send these as they are, or percent-encoded.
_PUNCTUATION = "!\"$&'()*+,:;<=>@[\\]^`{|}~"
_PIECE_OF_PATH = lazy_regex(rf"(?P<plain>[A-Za-z0-9/._-]+)|(?P<mark>[{re.escape(_PUNCTUATION)}])|[^!-~]+|.")
_PLAIN_PARAMETER = lazy_regex(r"[\w.-]+=[\w.,-]+", re.ASCII)
# Nothing escapes a placeholder or a splat, a doubled slash never matches, and /.netlify is reserved.
_NO_NETLIFY_SOURCE = lazy_regex(r"/:|\*|//|^/\.netlify")
_HIDES_A_PAGE = "a rule would also match an address that is in use"
# nginx refuses a file with a word of 4 kB, and Apache an .htaccess with a line of 8 kB.
_LONGEST_RULE = 4000


class NoSafeRuleError(Exception):
    """The server cannot redirect this address alone. The message says why."""


class Server(ABC):
    """Writes the rules of one file. `living` has the addresses that no rule may match."""

    preamble: tuple[str, ...] = ()

    def __init__(self, living: set[str]) -> None:
        self._living = living
        self._living_paths = {self._path_key(without_query(address)) for address in living}
        self._targets: dict[Hashable, str] = {}
        self._paths_left_open: set[str] = set()

    def keep_clear(self, address: str) -> None:
        """Note a dead address that gets no rule, so that no later rule for its path takes it along."""
        path, query = split_query(address)
        if query:
            self._paths_left_open.add(self._path_key(path))

    @abstractmethod
    def rule(self, move: Move) -> list[str]:
        """Return the lines that carry out a move, or none if an earlier rule does.

        Raises NoSafeRuleError.
        """

    def _path_key(self, path: str) -> str:
        """Return what the server compares: paths with the same key are one path to it."""
        return re.sub("/{2,}", "/", _decoded(path))

    def _is_first(self, match: Hashable, new: str) -> bool:
        """Note a rule, and return whether no earlier one matches the same requests."""
        is_first = match not in self._targets
        if self._targets.setdefault(match, new) != new:
            raise NoSafeRuleError("the rule for another spelling of it leads elsewhere")
        return is_first


class _PatternServer(Server):
    """A server that can match either a path with any query, or a request exactly as it was sent.

    Rules look only at what the visitor sent. The server's current path also changes with each of its internal
    redirects, as to an index file, an error page or a front controller, and a rule must not catch those.
    """

    def rule(self, move: Move) -> list[str]:
        old, new = move.old, move.new
        if old in self._living:
            raise NoSafeRuleError(_HIDES_A_PAGE)
        path = self._path_key(old)
        is_ordinary = "?" not in old and (_PLAIN_PATH.fullmatch(old) or re.fullmatch(_any_spelling(path), old))
        is_shared = path in self._living_paths or path in self._paths_left_open
        if is_ordinary and not is_shared:
            match, lines = ("path", path), self._for_path(path, _target(new))
        else:
            match, lines = ("request", old), self._for_request(old, _target(new))
        if max(map(len, lines)) > _LONGEST_RULE:
            raise NoSafeRuleError("a rule would be too long for the server")
        return lines if self._is_first(match, new) else []

    @abstractmethod
    def _for_path(self, path: str, target: str) -> list[str]:
        """Match a decoded path. The visitor's query is passed on, unless the target has a query or fragment."""

    @abstractmethod
    def _for_request(self, address: str, target: str) -> list[str]:
        """Match this spelling of the path with this query, and drop the query."""


class Nginx(_PatternServer):
    """A `location` would catch internal redirects and may not be repeated, and a `map` cannot stand in a server block.

    So each rule is an `if`. Where it can, it compares text, which is several times quicker than a pattern.
    """

    preamble = ('if ($request_uri ~ "^(?<sitecrawl_path>[^?]*)") { }',)

    def _for_path(self, path: str, target: str) -> list[str]:
        test = f'= "{path}"' if _PLAIN_PATH.fullmatch(path) else f'~ "^{_any_spelling(path)}$"'
        query = "" if "?" in target or "#" in target else "$is_args$args"
        return [f'if ($sitecrawl_path {test}) {{ return 301 "{target}{query}"; }}']

    def _for_request(self, address: str, target: str) -> list[str]:
        is_plain = quote(address, safe=_SAFE_IN_TARGETS) == address
        test = f'= "{address}"' if is_plain else f'~ "^{_pattern(address)}$"'
        return [f'if ($request_uri {test}) {{ return 301 "{target}"; }}']


class Apache(_PatternServer):
    preamble = ("RewriteEngine On",)

    def _for_path(self, path: str, target: str) -> list[str]:
        # Apache would put the visitor's query behind a fragment.
        return self._redirect(f"{_any_spelling(path)}[? ]", target, ",QSD" if "#" in target else "")

    def _for_request(self, address: str, target: str) -> list[str]:
        return self._redirect(f"{_pattern(address)} ", target, ",QSD")

    @staticmethod
    def _redirect(pattern: str, target: str, more_flags: str) -> list[str]:
        without_backreferences = target.replace("%", "\\%")
        return [
            f'RewriteCond %{{THE_REQUEST}} "^\\S+ {pattern}"',
            f'RewriteRule ^ "{without_backreferences}" [R=301,L,NE{more_flags}]',
        ]


class Netlify(Server):
    def rule(self, move: Move) -> list[str]:
        path, query = split_query(move.old)
        parameters = query.split("&") if query else []
        if self._path_key(path) in self._living_paths:
            raise NoSafeRuleError(_HIDES_A_PAGE)
        if not query and self._path_key(path) in self._paths_left_open:
            raise NoSafeRuleError("a rule would also match an address that has no target yet")
        names = {parameter.partition("=")[0] for parameter in parameters}
        if len(names) < len(parameters) or not all(map(_PLAIN_PARAMETER.fullmatch, parameters)):
            raise NoSafeRuleError("_redirects cannot express its query")
        if _NO_NETLIFY_SOURCE.search(path):
            raise NoSafeRuleError("_redirects cannot express its path")
        # Spellings of one path must agree, but Netlify compares each as it was sent.
        self._is_first((self._path_key(path), frozenset(parameters)), move.new)
        if not self._is_first(("as sent", path.rstrip("/"), frozenset(parameters)), move.new):
            return []
        return [" ".join([path, *parameters, _target(move.new), "301"])]

    def _path_key(self, path: str) -> str:
        # Netlify ignores a slash at the end, and serves a file under any letter case.
        return super()._path_key(path).rstrip("/").lower()


class Csv(Server):
    """A table for a content system's importer."""

    header = "old,new,status,evidence"

    def rule(self, move: Move) -> list[str]:
        if move.old in self._living:
            raise NoSafeRuleError(_HIDES_A_PAGE)
        cells = [move.old, move.new, "301", move.evidence]
        # Made harmless, such an address would be another one.
        if any(plain_cell(cell) != cell for cell in cells):
            raise NoSafeRuleError("a spreadsheet could take it for a formula")
        row = io.StringIO()
        csv.writer(row, lineterminator="").writerow(cells)
        return [row.getvalue()]


SERVERS: dict[str, type[Server]] = {"nginx": Nginx, "apache": Apache, "netlify": Netlify, "csv": Csv}


def _decoded(path: str) -> str:
    return unquote(path, errors="surrogateescape")


def _target(address: str) -> str:
    return "#".join(quote(part, safe=_SAFE_IN_TARGETS) for part in address.split("#", 1))


def _any_spelling(path: str) -> str:
    """Return a regular expression for the usual ways to send a decoded path."""

    def spellings(piece: re.Match[str]) -> str:
        if piece["plain"]:
            return _pattern(piece[0])
        encoded = "".join(f"%{byte:02X}" for byte in piece[0].encode(errors="surrogateescape"))
        return f"(?i:{_pattern(piece[0])}|{encoded})" if piece["mark"] else f"(?i:{encoded})"

    return _PIECE_OF_PATH.sub(spellings, path)


def _pattern(text: str) -> str:
    """Return a regular expression for `text` alone, with no character that a configuration file acts on."""
    escaped = _NEEDS_ESCAPE_IN_PATTERN.sub(lambda byte: b"\\x%02x" % ord(byte[0]), text.encode())
    return escaped.decode().replace("\\x2e", "\\.").replace("\\x3f", "\\?")
