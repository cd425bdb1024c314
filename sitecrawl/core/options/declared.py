"""Every option. A field here is `--name`, `-a name=`, a keyword of `crawl()` and a key of sitecrawl.toml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Literal

from sitecrawl.core import folders, urls
from sitecrawl.core.address_list.entries import AddressList
from sitecrawl.core.addresses import query_suffix, without_query
from sitecrawl.core.files import Listing, repository_of
from sitecrawl.core.forge.dialects import Dialects
from sitecrawl.core.forge.repository import Repository
from sitecrawl.core.masking.secrets import Secrets
from sitecrawl.core.options import values
from sitecrawl.core.options.declaration import Declaration, Redo, choice, option, switch
from sitecrawl.core.options.formats import DEFAULT_FORMATS, FORMATS, OTHER_FORMATS
from sitecrawl.core.options.known import Known, read_known
from sitecrawl.core.redirect_rules import RedirectRules
from sitecrawl.core.scope import Scope
from sitecrawl.core.version import __version__

ACTIONS = ("summary", "faults", "brokenlinks", "outgoinglinks", "annotations")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Options:
    """The checked options of a run."""

    start: str = option("", values.text, "URL", "A URL, a sitemap, a folder of built HTML, or files and folders.")
    base: str | None = option(None, values.url, "URL", "The address at which a folder is published.")
    symlinks: bool = switch(False, "Follow symbolic links that lead out of the folder.", redo=Redo.LEFT_OUT)
    markdown: bool = switch(False, "Read a folder's Markdown and not its HTML, even if it has an index page.")
    pdf: bool = switch(False, "Read the links in the site's own PDFs.", redo=Redo.ALL_PAGES)
    audit: bool = switch(False, "Keep each page's facts and text, for the audit and for search.", redo=Redo.ALL_PAGES)
    extract: tuple[str, ...] = option(
        (),
        values.extraction,
        "NAME=WHAT",
        "A column of audit.csv, from CSS, CSS@attribute or re:REGEX. Implies audit.",
        repeatable=True,
        redo=Redo.ALL_PAGES,
        compare_by=sorted,
    )
    sources: tuple[Path, ...] = option(
        (), values.existing, "PATH", "A folder or file that the site is built from.", repeatable=True
    )
    list: Path | None = option(None, values.file, "FILE", "Also check these addresses: text, CSV or a sitemap.")
    searchprefix: str | None = option(
        None, values.text, "PREFIX", "The search space: a host and the start of a path. Default: the start's host."
    )
    linklimit: int | None = option(
        1000, values.limit, "N", "Most pages examined, or infinity. Default: 1000; infinity for a folder."
    )
    action: tuple[str, ...] = option(
        ("summary",),
        values.choice(*ACTIONS),
        "NAME",
        "What goes to standard output: summary, faults, brokenlinks, outgoinglinks or annotations. "
        "Default: faults with no start and for Markdown files, else summary.",
        repeatable=True,
        commas=True,
    )
    reports: Path = option(Path(), values.path, "FOLDER", "Folder for the report files. Default: reports/HOST.")
    formats: tuple[str, ...] = option(
        DEFAULT_FORMATS,
        values.choice(*FORMATS),
        "NAME",
        f"Which report files to write: {', '.join(FORMATS)}. Default: all but {' and '.join(OTHER_FORMATS)}.",
        repeatable=True,
        commas=True,
    )
    jobdir: Path | None = option(
        None, values.path, "FOLDER", "Keep the crawl here, so that the same command continues it."
    )
    config: Path | None = option(None, values.file, "FILE", "A file of options. Default: sitecrawl.toml, if it exists.")
    delay: float | Literal["auto"] | None = option(
        None,
        values.delay,
        "SECONDS",
        "Least time between two requests to one host, or auto: as fast as your site can bear. "
        "Default: 0.5; 0 for loopback.",
    )
    concurrency: int = option(8, values.whole(1), "N", "Most requests in flight to one host. Default: 8.")
    timeout: float = option(30.0, values.positive_seconds, "SECONDS", "Time for one whole request. Default: 30.")
    retries: int = option(
        2, values.whole(0), "N", "Further tries after 408, 429, 5xx, a timeout or a lost connection. Default: 2."
    )
    external: str = choice(
        "Check links outside the search space, check them but never fail for them, or only list them.",
        "check",
        "warn",
        "list",
        redo=Redo.LEFT_OUT,
        compare_by=lambda mode: "check" if mode == "warn" else mode,
    )
    cacheage: float | None = option(
        None, values.duration, "TIME", "Do not ask again for an outside link that was ok this recently: 90m, 12h, 7d."
    )
    fragments: str = choice(
        "On which pages #fragments are checked.",
        "internal",
        "all",
        "off",
        redo=Redo.LEFT_OUT,
        compare_by=lambda mode: mode == "all",
    )
    exclude: tuple[re.Pattern[str], ...] = option(
        (),
        values.pattern,
        "REGEX",
        "Never request a URL in which this is found.",
        repeatable=True,
        redo=Redo.LEFT_OUT,
        compare_by=lambda patterns: [each.pattern for each in patterns],
    )
    robots: str = choice(
        "Whether robots.txt of the start's host is obeyed; a folder's only if you say so.",
        "obey",
        "ignore",
        redo=Redo.LEFT_OUT,
    )
    failon: str = option(
        "broken",
        values.choice("broken", "new", "never"),
        "broken|new|never",
        "What gives exit status 1. Default: broken; never under scrapy crawl.",
    )
    since: str | None = option(
        None, values.line, "REVISION", "Fail only for faults that git cannot show to be older than this revision."
    )
    known: tuple[Known, ...] = option(
        (), read_known, "TABLE", "An accepted fault or finding, as [[known]] in sitecrawl.toml.", repeatable=True
    )
    strict: bool = switch(False, "Give exit status 1 if anything is left unchecked, whatever --failon is.")
    linkitems: bool = switch(True, "Emit link items for feeds and pipelines. Default: true if any could read them.")
    header: tuple[tuple[str, str], ...] = option(
        (), values.header, "'NAME: VALUE'", "A header for the start's origin only.", repeatable=True, secret=True
    )
    hostheader: tuple[values.HostHeader, ...] = option(
        (),
        values.host_header,
        "'HOST=NAME: VALUE'",
        "A header for one outside host only.",
        repeatable=True,
        secret=True,
        redo=Redo.LEFT_OUT,
    )
    auth: str | None = option(
        None,
        values.login,
        "USER:PASSWORD",
        "Basic authentication for the start's origin only, or what to fill in at login.",
        secret=True,
    )
    cookies: Path | None = option(None, values.file, "FILE", "A cookies.txt file, for the start's origin only.")
    login: str | None = option(
        None, values.url, "URL", "Log in at this page's form, with the name and password of auth."
    )
    allow: tuple[re.Pattern[str], ...] = option(
        (),
        values.pattern,
        "REGEX",
        "In a logged-in crawl, request the links in which this is found, though they were held back.",
        repeatable=True,
        redo=Redo.LEFT_OUT,
        compare_by=lambda patterns: [each.pattern for each in patterns],
    )
    unsafe: bool = switch(False, "In a logged-in crawl, hold back no link but that to log out.", redo=Redo.LEFT_OUT)
    accept: tuple[values.Accept, ...] = option(
        (),
        values.accept,
        "STATUS[:REGEX]",
        "Take this status as fine, for all URLs or for those that match.",
        repeatable=True,
    )
    useragent: str = option(
        f"Mozilla/5.0 (compatible; sitecrawl/{__version__}; link checker)",
        values.line,
        "TEXT",
        "The User-Agent header. Default: one that names sitecrawl.",
        redo=Redo.LEFT_OUT | Redo.CACHED_PAGES,
    )
    insecure: bool = switch(False, "Do not verify TLS certificates.", redo=Redo.LEFT_OUT)
    cacert: Path | None = option(
        None,
        values.file,
        "FILE",
        "Also trust the certificates in this PEM file.",
        redo=Redo.LEFT_OUT,
        compare_by=lambda path: path is None,
    )
    remap: tuple[values.Remap, ...] = option(
        (),
        values.remap,
        "FROM=TO",
        "Check links that begin with FROM at TO instead.",
        repeatable=True,
        redo=Redo.LEFT_OUT,
    )
    allowprivate: bool = switch(
        False, "Follow links from a public site to private and loopback addresses.", redo=Redo.LEFT_OUT
    )
    maxsize: int = option(
        32 << 20,
        values.size,
        "SIZE",
        "Most of a page that is read, after decoding. Default: 32MB.",
        redo=Redo.LEFT_OUT | Redo.CACHED_PAGES,
    )
    maxdepth: int = option(1000, values.whole(0), "N", "Most clicks from the start. Default: 1000.", redo=Redo.LEFT_OUT)
    maxrepeat: int = option(
        5, values.whole(1), "N", "How often part of a path may repeat, as in /a/b/a/b. Default: 5.", redo=Redo.LEFT_OUT
    )
    maxvariants: int | None = option(
        5,
        values.limit,
        "N",
        "Samples of a family of views of other pages, or infinity. Default: 5.",
        redo=Redo.LEFT_OUT,
    )
    sitemap: str = option(
        "auto", values.sitemap, "auto|off|URL", "Also crawl what the site's sitemaps list. Default: auto."
    )
    soft404: str = choice(
        "Request one made-up address, to learn what the site's not-found page looks like.",
        "on",
        "off",
        redo=Redo.CACHED_PAGES,
    )
    baseline: Path | None = option(
        None, values.existing, "PATH", "Compare with this report folder or broken.json. Default: the last run."
    )
    webhook: str | None = option(
        None, values.url_with_login, "URL", "POST here when something changed or the run failed.", secret=True
    )
    fresh: bool = switch(False, "Download every page, even if it is unchanged since the last run.")
    repeat: bool = switch(False, "Crawl the site again if the job is done, and otherwise continue it.")
    render: str = choice(
        "Run the scripts of no page, of those that look like an empty shell, or of all.",
        "off",
        "auto",
        "always",
        redo=Redo.ALL_PAGES,
    )
    rendermethods: tuple[str, ...] = option(
        (),
        values.choice("post", "put", "patch", "delete", "options"),
        "METHOD",
        "Let rendered pages send this method besides GET and HEAD.",
        repeatable=True,
        commas=True,
    )
    waitfor: str | None = option(
        None, values.line, "SELECTOR", "Read a rendered page only once it shows this CSS selector.", redo=Redo.ALL_PAGES
    )
    chromium: Path | None = option(None, values.file, "FILE", "The browser. Default: on PATH, or Playwright's own.")
    redis: str | None = option(
        None, values.redis_url, "URL", "Have the workers at this Redis server make the requests.", secret=True
    )
    verbose: bool = switch(False, "Show Scrapy's log.")

    # Worked out by resolve().
    scope: Scope = field(default=Scope(""))
    folder: Path | None = None
    """The folder whose files are served: the built site, or the root of `files`."""
    files: frozenset[Path] = frozenset()
    """The files and folders that were given, unless they are one built site."""
    generator: str | None = None
    """The name of the one whose project was found, for want of a start."""
    base_evidence: str | None = None
    """What in the build shows its `base`, unless the user gave that."""
    has_start_page: bool = True
    more_sitemaps: tuple[str, ...] = field(default=(), repr=False)
    """If an index of sitemaps was given as a file: its entries after the first, which is the start."""
    listed: AddressList | None = field(default=None, repr=False, compare=False)
    """The entries of `list`."""
    redirects: RedirectRules | None = field(default=None, repr=False, compare=False)
    ignored: frozenset[Path] = field(default=frozenset(), repr=False, compare=False)
    """What a search of the given folders passes over: what git ignores, or a build's copy of the reports."""
    has_default_reports: bool = False
    authorities: str | None = field(default=None, repr=False)
    """The text of `cacert`."""
    secrets: Secrets = field(default_factory=Secrets, repr=False, compare=False)
    """What the placeholders in `start`, `sitemap`, `login` and the list stand for, and all else that is secret."""
    typed: Mapping[str, object] = field(default_factory=dict, repr=False)
    notices: tuple[str, ...] = ()

    @property
    def logged_in(self) -> bool:
        has_own_header = not (self.folder or self.checks_only_list) and self.headers_of_host(self.start)
        return bool(self.header or self.auth or self.cookies or has_own_header)

    def headers_of_host(self, url: str) -> dict[str, str]:
        """Return the headers that `hostheader` adds to a request for `url`."""
        return {each.name.title(): each.value for each in self.hostheader if url.startswith(each.roots)}

    @property
    def fixed_delay(self) -> float | None:
        """The seconds that the user chose as `delay`, if any."""
        return None if self.delay == "auto" else self.delay

    @property
    def adapts_pace(self) -> bool:
        """Whether the site's pace follows its server. A folder has none."""
        return self.delay == "auto" and not self.folder

    @property
    def checks_only_list(self) -> bool:
        return bool(self.list) and not self.scope.host

    @property
    def takes_files(self) -> bool:
        return bool(self.files)

    @property
    def also_reads(self) -> tuple[str, ...]:
        """The media types besides HTML whose documents are pages."""
        if self.takes_files:
            return ("markdown", "pdf")
        return ("pdf",) if self.pdf else ()

    @property
    def has_limit(self) -> bool:
        """Whether pages may be left out, so that it matters which are read first."""
        return self.linklimit is not None or self.maxdepth != Options.maxdepth

    @cached_property
    def listing(self) -> Listing:
        """The files in what was given, as this run first found them."""
        assert self.folder
        return Listing(self.folder, sorted(self.files) or [self.folder], self.symlinks, self.ignored)

    @cached_property
    def unlinked_folders(self) -> set[str]:
        """Those under `folder` that this run has found to be no symbolic links, and to lie below none."""
        return set()

    @cached_property
    def dialects(self) -> Dialects:
        return Dialects()

    @cached_property
    def repository(self) -> Repository | None:
        """The one that `folder` is in. A built site may be a repository of its own, which lacks the project's files."""
        root = self.folder and repository_of(self.folder if self.takes_files else self.folder.parent)
        return Repository(root) if root else None

    def path_in_repository(self, url: str) -> Path | None:
        """Return what an absolute link into the project's own repository names on disk."""
        return self.repository.path_of(url) if self.repository and url not in self.scope else None

    @property
    def job_folder(self) -> Path:
        """Where this run keeps its job, whether or not one was named."""
        return self.jobdir or self.default_jobdir

    @property
    def default_jobdir(self) -> Path:
        return self.reports / ".job"

    @property
    def origin(self) -> str:
        return urls.origin_of(self.start)

    def accepts(self, status: int | None, url: str) -> bool:
        """Return whether the `accept` option takes this status as fine for `url`."""
        url = self.secrets.reveal(url)
        return any(status == rule.status and (not rule.pattern or rule.pattern.search(url)) for rule in self.accept)

    def remapped(self, url: str) -> str | None:
        """Return the URL at which `url` is checked, or None if that is where it is."""
        if self.takes_files and (page := folders.wiki_page_for(self, url)):
            return page
        if not (self.remap or self.base):
            return None
        for old, new in self.remap:
            whole = _with_slash(url, old)
            if whole.startswith(old) and not (new.startswith(old) and whole.startswith(new)):
                return urls.normalize(new + whole[len(old) :])
        whole = _with_slash(url, self.base) if self.base else url
        return whole if whole != url else None


def _with_slash(url: str, folder: str) -> str:
    """Return `url`, with the slash at its end if it names `folder` without one."""
    return folder + query_suffix(url) if f"{without_query(url)}/" == folder else url


DECLARED: dict[str, Declaration] = {
    entry.name: entry.metadata["declaration"] for entry in fields(Options) if entry.metadata
}
