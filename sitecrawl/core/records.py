"""The records and names that all parts share."""

import marshal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum, StrEnum
from itertools import chain, islice, starmap
from operator import attrgetter
from typing import Any, ClassVar, Final, NamedTuple

MAX_REDIRECTS: Final = 20
_LINKS_PACKED_AT_ONCE = 5000


class Verdict(StrEnum):
    OK = "ok"
    BROKEN = "broken"
    BLOCKED = "blocked"
    SKIPPED = "skipped"
    UNCHECKED = "unchecked"


class Reason(StrEnum):
    """Why a link is not `ok`, besides `http-<status>`."""

    DNS = "dns"
    CONNECTION = "connection"
    TIMEOUT = "timeout"
    TLS = "tls"
    REDIRECT_LOOP = "redirect-loop"
    INVALID_URL = "invalid-url"
    MISSING_FRAGMENT = "missing-fragment"
    SOFT_404 = "soft-404"
    TLS_CHAIN = "tls-chain"
    CHALLENGE = "challenge"
    PROXY = "proxy"
    PROTOCOL = "protocol"
    SCHEME = "scheme"
    EXCLUDED = "excluded"
    ROBOTS = "robots"
    EXTERNAL = "external"
    PRIVATE_ADDRESS = "private-address"
    TRAP = "trap"
    LOGOUT = "logout"
    UNSAFE = "unsafe"
    VARIANT = "variant"
    GENERATOR = "generator"
    LIMIT = "limit"
    INTERRUPTED = "interrupted"
    IMPORTED = "imported"
    NETWORK = "network"
    RETRY_AFTER = "retry-after"


_TRANSIENT = (Reason.DNS, Reason.CONNECTION, Reason.TIMEOUT, Reason.NETWORK, Reason.RETRY_AFTER)
GONE = ("http-404", "http-410", Reason.SOFT_404.value)
"""The reasons which prove that nothing is there."""
MENDABLE = (*GONE, Reason.INVALID_URL.value, Reason.MISSING_FRAGMENT.value)
"""After any other failure the page may still be there, for other visitors or at another time."""


class Outcome(StrEnum):
    FINISHED = "finished"
    LIMIT = "limit"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


class Media(StrEnum):
    """The kinds of body that hold links. Each has its line in parse/readers.py."""

    HTML = "html"
    CSS = "css"
    XML = "xml"
    """An SVG file or a feed."""
    MARKDOWN = "markdown"
    PDF = "pdf"


class Truncation(StrEnum):
    """Why a body was read only in part."""

    SIZE = "maxsize"
    TIMEOUT = "timeout"
    CONNECTION = "connection"
    ENCODING = "encoding"
    UNREADABLE = "unreadable"
    RENDER = "render"


class Queue(IntEnum):
    """The queues of a host. Only the page queue is held to `linklimit`."""

    CHECK = 0
    PAGE = 1
    UNDECIDED = 2
    """Pages that wait for the turn of their family of addresses."""
    LAST = 3
    """Pages of families that bring no new targets."""


class Role:
    """Bits that say how a page uses a link. Plain integers, since enum flags are slow in the extractor's loop."""

    CLICK: Final = 1
    FRAME: Final = 2
    RESOURCE: Final = 4
    RELATED: Final = 8
    INVALID: Final = 16
    CANONICAL: Final = 32
    NOFOLLOW: Final = 64
    """This and the next are set only if every link from the document to the target is marked so."""
    ACTION: Final = 128
    """A framework sends it with another method than GET, or asks for confirmation first."""
    MACHINE: Final = 256
    FORWARD: Final = 512
    """The page refreshes to it before a visitor would have read much."""
    CONTROL: Final = 1024
    """No link from the page to the target shows that it is for reading. Only a logged-in crawl looks for that."""
    NAVIGATION: Final = CLICK | FRAME
    MARKS: Final = NOFOLLOW | ACTION | CONTROL
    TO_DOCUMENT: Final = NAVIGATION | RELATED


class LoginForm:
    """How much of a page is a login form. Plain integers, which marshal can pass."""

    NONE: Final = 0
    BOX: Final = 1
    """It stands beside the content."""
    MAIN: Final = 2
    """The page has little other text."""
    PAGE: Final = 3
    """The title or main heading asks to log in, or there is nothing else at all."""


@dataclass(slots=True)
class Link:
    """All the links of one document to one target, described by the first."""

    url: str
    kind: str
    text: str
    href: str
    line: int | None
    roles: int
    count: int = 1


_LINK_FIELDS = attrgetter(*(each.name for each in fields(Link)))


@dataclass(slots=True)
class Document:
    """What was read from a page or a style sheet."""

    links: dict[str, Link] = field(default_factory=dict)
    fragment_links: str = ""
    """This and the next two are JSON, as the ledger stores them; only the audit looks inside."""
    fragment_details: str = ""
    anchors: str = ""
    title: str = ""
    digest: str = ""
    soft404: int = 0
    """Whether it is like the site's "not found" page: 0, `LIKE_NOT_FOUND` or `SURELY_NOT_FOUND`."""
    is_shell: bool = False
    encoding: str = ""
    """Its character encoding unless that is UTF-8. A style sheet that names none has this one."""
    noindex: bool = False
    """Whether a meta element or a header keeps the page out of search engines."""
    text_digest: str = ""
    """A `TextDigest`, as it is stored."""
    login_form: int = LoginForm.NONE
    vocabulary: str = ""
    """From parse/page/vocabulary.py. Only a page whose address has a query gets one."""
    notes: list[list[str]] = field(default_factory=list)
    """The rule and detail of each finding that a reader or a browser made."""
    facts: str = ""
    """This and the next are JSON from parse/facts/, and empty without the `audit` option."""
    text: str = ""

    LIKE_NOT_FOUND: ClassVar[int] = 1
    SURELY_NOT_FOUND: ClassVar[int] = 2

    def links_in_role(self, roles: int, targets: Iterable[str] | None = None) -> Iterator[Link]:
        """Yield the well-formed links that have any of these `Role` bits, or only those to some of its `targets`."""
        links = self.links.values() if targets is None else map(self.links.__getitem__, targets)
        return (link for link in links if link.roles & roles and not link.roles & Role.INVALID)

    def link_rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield the fields of each link."""
        return map(_LINK_FIELDS, self.links.values())

    def to_plain(self, with_links: bool = True) -> list[Any]:
        """Return the fields in order, as lists and scalars."""
        return [
            list(self.link_rows()) if with_links else [],
            self.fragment_links,
            self.fragment_details,
            self.anchors,
            self.title,
            self.digest,
            self.soft404,
            self.is_shell,
            self.encoding,
            self.noindex,
            self.text_digest,
            self.login_form,
            self.vocabulary,
            self.notes,
            self.facts,
            self.text,
        ]

    @classmethod
    def from_plain(cls, plain: Sequence[Any]) -> "Document":
        """The reverse of `to_plain`."""
        rows, *other_fields = plain
        return cls({link.url: link for link in starmap(Link, rows)}, *other_fields)

    def __reduce__(self) -> tuple[Any, ...]:
        """Every page crosses from the parser's process, and marshal passes rows faster than pickle does objects.

        They go in parts, so that neither end holds all of a huge page's links in two forms at once.
        """
        rows = self.link_rows()
        parts = iter(lambda: list(islice(rows, _LINKS_PACKED_AT_ONCE)), [])
        return _unpacked, (list(map(marshal.dumps, parts)), marshal.dumps(self.to_plain(with_links=False)))


def _unpacked(parts: list[bytes], plain: bytes) -> Document:
    _no_links, *other_fields = marshal.loads(plain)
    return Document.from_plain([chain.from_iterable(map(marshal.loads, parts)), *other_fields])


class NetworkError(NamedTuple):
    """Why a request got no response. `connected` tells a host that is down from one URL that hangs."""

    reason: Reason
    detail: str
    connected: bool = True
    network_lost: bool = False
    """With the reason NETWORK: what worked earlier in this run fails too, so waiting may help."""


class FetchResult(NamedTuple):
    """What one request showed. Verdicts are drawn from these later."""

    status: int | None = None
    network_error: NetworkError | None = None
    content_type: str = ""
    media: Media | None = None
    location: str | None = None
    location_fragment: str | None = None
    """What follows a `#` in the redirect's Location. It replaces the fragment of the link."""
    sets_cookie: bool = False
    challenge: bool = False
    retry_after: float | None = None
    truncation: Truncation | None = None
    document: Document | None = None
    condition: str | None = None
    """The If-None-Match or If-Modified-Since header line for the next round."""
    rendered: bool = False
    rerouted: bool = False
    """Whether a rendered page's scripts gave it another address."""
    body: bytes = b""
    size: int | None = None
    """This and the next are as in `HttpResponse`, for a response that succeeded."""
    seconds: float | None = None
    answered_at: float | None = None
    """When that response came, in seconds since 1970."""

    @property
    def succeeded(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def reason(self) -> Reason | None:
        if self.network_error:
            return self.network_error.reason
        return Reason.CHALLENGE if self.challenge else None

    @property
    def transient(self) -> bool:
        """Whether a retry might give a better result."""
        if self.network_error:
            return self.network_error.reason in _TRANSIENT
        if self.succeeded:
            return self.truncation in (Truncation.CONNECTION, Truncation.TIMEOUT)
        return not self.challenge and (self.status in (408, 429) or 500 <= (self.status or 0) < 600)
