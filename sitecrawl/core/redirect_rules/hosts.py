"""How Netlify and Cloudflare each read a rule. They share the file's name, but not its dialect."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.system.lazy_regex import lazy_regex

REDIRECTS_FILE = "_redirects"
NETLIFY_FILE = "netlify.toml"
NETLIFY_SERVICES = "/.netlify/"
CLOUDFLARE_SERVICES = "/cdn-cgi/"
_STATUS = lazy_regex(r"[2-5]\d\d(?!\d)")
_PLACEHOLDER = lazy_regex(r":[A-Za-z]\w*", re.ASCII)
_Lines = Iterable[tuple[int, list[str]]]


class RedirectRule(NamedTuple):
    line: int
    """In netlify.toml, the number of the rule."""
    source: str
    target: str
    status: int
    is_forced: bool
    """Whether it applies even where a file exists."""
    parameters: Mapping[str, str] = {}
    """What the query must hold: a value or a placeholder for each name."""
    is_conditional: bool = False
    """Whether it is only for visitors of some country, language, role or cookie."""
    file: str = REDIRECTS_FILE

    @property
    def place(self) -> tuple[str, int]:
        """Sorts in the order in which rules are tried."""
        return self.file, self.line

    @property
    def path(self) -> str:
        """The source without its host."""
        return urls.split(self.source)[2] if urls.is_web(self.source) else "/" + self.source.removeprefix("/")

    @property
    def fixed_part(self) -> str:
        """The target up to its first placeholder. A name that the source lacks is plain text."""
        names = re.findall(r":\w+", " ".join([self.path.replace("*", ":splat "), *self.parameters.values()]))
        return min((self.target.partition(name)[0] for name in names), key=len, default=self.target)


class Host(ABC):
    services: tuple[str, ...]
    """The paths that are the platform's own, and no files."""

    @abstractmethod
    def read(self, lines: _Lines) -> Iterator[RedirectRule]:
        """Yield the rules that the host takes, given the number and the words of each line."""

    @abstractmethod
    def pattern(self, path: str) -> tuple[str, list[str]]:
        """Return a regular expression for a rule's path, and the placeholder that each of its groups fills."""

    @abstractmethod
    def fill(self, target: str, values: dict[str, str]) -> str:
        """Return the target with the values in place of their placeholders."""


class Netlify(Host):
    """A line is `FROM [NAME=VALUE ...] TO [STATUS[!] [CONDITION ...]]`, as in @netlify/redirect-parser."""

    services = (NETLIFY_SERVICES, CLOUDFLARE_SERVICES)  # Cloudflare may stand in front of any host

    def read(self, lines: _Lines) -> Iterator[RedirectRule]:
        for number, (source, *rest) in lines:
            if source.endswith("/*") and rest and rest[0].startswith("2") and _STATUS.match(rest[0]):
                rest.insert(0, source.removesuffix("*") + ":splat")
            place = next((at for at, word in enumerate(rest) if word.startswith(("/", *urls.WEB_SCHEMES))), None)
            if place is None or _STATUS.match(rest[0]):
                continue
            status, *conditions = rest[place + 1 :] or ["301"]
            if _STATUS.match(status):
                is_conditional = any(name.lower() not in ("sign", "signed") for name in _pairs(conditions))
                is_forced, parameters = status.endswith("!"), _pairs(rest[:place])
                yield RedirectRule(number, source, rest[place], int(status[:3]), is_forced, parameters, is_conditional)

    @staticmethod
    def read_table(number: int, table: Any) -> RedirectRule | None:
        """Return the rule in a `[[redirects]]` of netlify.toml, if it holds one."""
        match table:
            case {"from": str(source), "to": str(target)} if status := _STATUS.match(str(table.get("status", 301))):
                query = table.get("query")
                parameters = {name: str(query[name]) for name in query} if isinstance(query, dict) else {}
                is_forced, is_conditional = bool(table.get("force")), bool(table.get("conditions"))
                return RedirectRule(
                    number, source, target, int(status[0]), is_forced, parameters, is_conditional, NETLIFY_FILE
                )
        return None

    def pattern(self, path: str) -> tuple[str, list[str]]:
        """A placeholder is a whole segment and a splat ends one. A slash at the end makes no difference."""
        pattern, names = "", []
        for segment in path.removesuffix("/").split("/")[1:]:
            if segment.startswith(":"):
                pattern += "/([^/]+)"
                names.append(segment)
            elif segment == "*":
                pattern += "(?:/(.*))?"
                names.append(":splat")
            elif segment.endswith("*"):
                pattern += f"/{_literal(segment[:-1])}/?(.*)"
                names.append(":splat")
            else:
                pattern += f"/{_literal(segment)}"
        return f"{pattern}/?", names

    def fill(self, target: str, values: dict[str, str]) -> str:
        for name, value in values.items():
            target = target.replace(name, value)
        return target


class Cloudflare(Host):
    """A line is `FROM TO [STATUS]`, as in parseRedirects.ts of cloudflare/workers-sdk."""

    services = (CLOUDFLARE_SERVICES,)
    _STATUSES = ("200", "301", "302", "303", "307", "308")
    _MOST_STATIC, _MOST_DYNAMIC = 2000, 100

    def __init__(self, has_404_page: bool = True) -> None:
        self._has_404_page = has_404_page

    def read(self, lines: _Lines) -> Iterator[RedirectRule]:
        static = dynamic = 0
        for number, words in lines:
            if len(words) not in (2, 3) or urls.is_web(words[0]):
                continue
            source, target, status = re.split("[?#]", words[0])[0], words[1], [*words, "302"][2]
            # After the first rule with a placeholder, every rule counts as one.
            if dynamic or "*" in source or _PLACEHOLDER.search(source):
                dynamic += 1
            else:
                static += 1
            is_too_many = dynamic > self._MOST_DYNAMIC if dynamic else static > self._MOST_STATIC
            is_allowed_target = target.startswith("/" if status == "200" else ("/", "https://"))
            if is_too_many or not is_allowed_target or status not in self._STATUSES:
                continue
            is_loop = source.endswith(("/", "/*")) and re.fullmatch(r"(/.*)?/index(\.html)?", target)
            # It drops the rule of a single-page app as a loop, but does the same by itself where 404.html is missing.
            if not is_loop or (status == "200" and target == "/index.html" and not self._has_404_page):
                yield RedirectRule(number, source, target, int(status), is_forced=not is_loop)

    def pattern(self, path: str) -> tuple[str, list[str]]:
        """A placeholder or a splat may stand anywhere, and a slash at the end counts."""
        first, *pieces = re.split(rf"(\*|{_PLACEHOLDER.pattern})", path, flags=re.ASCII)
        pattern, names = _literal(first), []
        for name, text in zip(pieces[::2], pieces[1::2], strict=True):
            pattern += ("(.*)" if name == "*" else "([^/]+)") + _literal(text)
            names.append(":splat" if name == "*" else name)
        is_valid = len(set(names)) == len(names)
        return (pattern, names) if is_valid else ("(?!)", [])

    def fill(self, target: str, values: dict[str, str]) -> str:
        return _PLACEHOLDER.sub(lambda name: values.get(name[0], name[0]), target)


def _pairs(words: list[str]) -> dict[str, str]:
    return {name: value for name, equals, value in (word.partition("=") for word in words) if equals}


def _literal(text: str) -> str:
    """Return a regular expression for a piece of a path. A request may encode more than the rule does, but not less."""

    def spellings(mark: re.Match[str]) -> str:
        return f"(?i:{re.escape(mark[0])}|%{mark[0].encode().hex('%')})"

    return re.sub(r"%[0-9A-Fa-f]{2}|[^A-Za-z0-9/_-]", spellings, text)
