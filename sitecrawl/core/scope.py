"""The search space."""

import re
from dataclasses import dataclass

from sitecrawl.core import urls
from sitecrawl.core.system.lazy_regex import lazy_regex

_SCHEME = lazy_regex(r"(https?:)?//", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Scope:
    """A host with its port, matched whole, and a plain string prefix of the path."""

    host: str
    path: str = "/"

    @classmethod
    def parse(cls, prefix: str, default_scheme: str = "https") -> "Scope | None":
        """Return the scope that a `searchprefix` names, or None if it is not a host and a path."""
        typed = _SCHEME.match(prefix)
        scheme = typed[1] if typed and typed[1] else f"{default_scheme}:"
        url = urls.normalize(f"{scheme}//{prefix[typed.end() if typed else 0 :]}")
        return cls(*urls.split(url)[1:]) if url else None

    def __contains__(self, url: str) -> bool:
        return urls.is_web(url) and url.startswith(self.host + self.path, url.index("/") + 2)

    def __str__(self) -> str:
        return self.host if self.path == "/" else self.host + self.path

    def is_twin(self, url: str) -> bool:
        """Whether `url` is on this host's name with `www.` added or taken away."""
        host = urls.host_of(url)
        return host == f"www.{self.host}" or self.host == f"www.{host}"
