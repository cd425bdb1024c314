"""What is not requested, on purpose."""

import re
from collections import Counter
from urllib.parse import unquote

from sitecrawl.core import actions, folders, urls
from sitecrawl.core.addresses import without_query
from sitecrawl.core.masking import tokens
from sitecrawl.core.options import Options
from sitecrawl.core.records import MAX_REDIRECTS, Queue, Reason, Role
from sitecrawl.core.scope import Scope
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.frontier.queue.vault import Vault
from sitecrawl.frontier.robots import Robots
from sitecrawl.store.ledger.url_table import QueuedUrl

LONGEST_URL = 16 << 10
NO_EVIDENCE = "nothing shows that the link is for reading"
_LONGEST_REPEATED_RUN = 32
# What a page at `maxdepth` loads is no click away, but style sheets can import each other without end.
_NESTED_RESOURCES = 10
_LOGOUT = lazy_regex(
    r"(?<![a-z])(?:do|user|account)?(?:log|sign)[-_ +]?(?:me[-_ +]?)?(?:out|off)(?:user|all|now)?(?![a-z])"
    r"|(?<![a-z])(?:end[-_]?session|sessions?/(?:destroy|end|delete)|abmelden|d[eé]connexion|cerrar[-_]?sesi[oó]n)",
    re.IGNORECASE,
)
# A last segment of three words or more, without a query, is the title of an article.
_ARTICLE = lazy_regex(r"/(?!.*-(?:out|off|logout|logoff|now|all|everywhere)/?$)[a-z\d]+(?:-[a-z\d]+){2,}/?$")
_WORD_BREAK = lazy_regex(r"(?<=[a-z])(?=[A-Z])")


class UrlFilter:
    def __init__(self, options: Options, scope: Scope, robots: Robots) -> None:
        self._options = options
        self._robots = robots
        self.scope = scope
        self.vault = Vault(options.secrets, options.logged_in)
        self._origin = f"{options.origin}/"
        self._signed_files: set[str] = set()
        self.ended_families: set[str] = set()
        """Those of which a request was answered as an action is."""

    @property
    def logged_in(self) -> bool:
        """In a cluster, this may show only in a worker's answers."""
        return self.vault.logged_in

    @property
    def allows_actions(self) -> bool:
        return self._options.unsafe or not self.logged_in

    def note_loaded(self, url: str) -> None:
        """Take note that a page loads `url`, so that a token in it is a signature and no sign of an action."""
        if tokens.PLACEHOLDER in url:
            self._signed_files.update((url, self._options.remapped(url) or url))

    def why_unsafe(self, url: str, roles: int = Role.CLICK, text: str = "") -> str | None:
        """Return why following a link with these roles and text might change the site, or None if it is safe."""
        if self.allows_actions:
            return None
        start = self._options.start
        url = self._options.remapped(url) or url
        if url == start or not url.startswith(self._origin) or self.is_allowed(url):
            return None
        if self.ended_families and {(family := actions.family_of(url)), actions.kin_of(family)} & self.ended_families:
            return "a link like it was answered as an action is"
        word = actions.named_action(self.vault.reveal(url), self.vault.reveal(start))
        if word:
            return f'its address names the action "{word}"'
        if roles & Role.ACTION:
            return "the link asks for confirmation, or is not meant as a plain request"
        is_read_only = roles & Role.RESOURCE or url in self._signed_files or actions.is_file(url)
        if not is_read_only and tokens.has_token(url):
            return "its address carries a one-time token"
        if not is_read_only and "?" in url and actions.is_command(text):
            return f'the link says "{text}"'
        if roles & Role.NOFOLLOW:
            return "the link is marked nofollow"
        return NO_EVIDENCE if roles & Role.CONTROL and not is_read_only else None

    def is_allowed(self, url: str) -> bool:
        """Return whether the `allow` option releases `url`."""
        return any(pattern.search(url) or pattern.search(self.vault.reveal(url)) for pattern in self._options.allow)

    def reason_against(self, url: str) -> Reason | None:
        """Return why `url` must not be requested, or None if it may be."""
        options = self._options
        if not urls.is_web(url):
            return Reason.SCHEME
        if len(url) > LONGEST_URL:
            return Reason.TRAP
        real = self.vault.reveal(url)
        if options.exclude and any(pattern.search(url) or pattern.search(real) for pattern in options.exclude):
            return Reason.EXCLUDED
        if options.remapped(real):
            return None  # judged at the address that is requested
        inside = url in self.scope
        if not inside and options.external == "list" and not options.path_in_repository(url):
            return Reason.EXTERNAL
        if not inside and options.base_evidence and url.startswith(folders.FOLDER_START):
            return Reason.EXTERNAL  # beside a base whose host is not known
        if url.startswith(folders.REAL_LOCALHOST) and not options.allowprivate:
            return Reason.PRIVATE_ADDRESS
        if self.logged_in and url != options.start and looks_like_logout(real):
            return Reason.LOGOUT
        if self.why_unsafe(url):
            return Reason.UNSAFE
        if inside and repeats_more_than(url, options.maxrepeat):
            return Reason.TRAP
        if self._robots.forbids(real) and urls.host_of(url) == self.scope.host:
            return Reason.ROBOTS
        return None

    def reason_against_route(self, queued: QueuedUrl) -> Reason | None:
        """Return why a URL is too many clicks or redirects away, if it is. A shorter route lifts that."""
        if queued.hops > MAX_REDIRECTS:
            return Reason.REDIRECT_LOOP
        deepest = self._options.maxdepth + (0 if queued.queue == Queue.PAGE else _NESTED_RESOURCES)
        return Reason.TRAP if queued.depth > deepest else None


def looks_like_logout(url: str) -> bool:
    _scheme, _host, target = urls.split(url)
    outside_article = target if "?" in target else _ARTICLE.sub("", target)
    words = _WORD_BREAK.sub(" ", unquote(outside_article))
    return bool(_LOGOUT.search(words))


def repeats_more_than(url: str, most: int) -> bool:
    """Return whether some run of path segments stands more than `most` times in a row."""
    if url.count("/") - 2 <= most:
        return False
    segments = without_query(url).removesuffix("/").split("/")[3:]
    if max(Counter(segments).values(), default=0) <= most:
        return False
    for length in range(1, min(_LONGEST_REPEATED_RUN, len(segments) // (most + 1)) + 1):
        matching = 0
        for earlier, later in zip(segments, segments[length:], strict=False):
            matching = matching + 1 if earlier == later else 0
            if matching >= length * most:
                return True
    return False
