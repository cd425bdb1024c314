"""What a static host would answer for each URL of a folder.

The rules are GitHub Pages', or Netlify's and Cloudflare's if the folder has redirect rules.
"""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from sitecrawl.core import files, urls
from sitecrawl.core.addresses import path_of, query_suffix, without_fragment, without_query
from sitecrawl.core.records import MAX_REDIRECTS
from sitecrawl.core.redirect_rules import REDIRECTS_FILE, HostRules, RuleMatch
from sitecrawl.core.redirect_rules.hosts import Netlify

if TYPE_CHECKING:
    from sitecrawl.core.options.declared import Options

FOLDER_START = "http://localhost/"
"""The address of a folder without `base`."""
REAL_LOCALHOST = "http://localhost:80/"
"""Stands for `http://localhost/` where a page spells that out, and so means no file of the folder."""
ONE_UP = "..%2F"
"""Stands for each `../` that leads above the root of the given files, which a URL cannot do."""
# What a browser leaves as it is in a path, so that a file gets the URL that links to it have.
_SAFE_IN_PATH = "/!$&'()*+,;=:@[]|"


class Served(NamedTuple):
    status: int
    file: str | None = None
    location: str | None = None


_NOT_FOUND = Served(404)
_NO_RULES = HostRules(Netlify(), ())


def root_url(options: "Options") -> str:
    """Return the URL of the folder itself, which ends in a slash."""
    return options.base or FOLDER_START


def has_host(options: "Options") -> bool:
    """Return whether it is known on which host a folder is published. A build may show only the path."""
    return bool(options.base) and not (options.base_evidence and root_url(options).startswith(FOLDER_START))


def is_in_folder(options: "Options", url: str) -> bool:
    """Return whether `url` is answered from disk. As in the search space, its scheme does not matter."""
    if not options.folder or not urls.is_web(url):
        return False
    return url.partition("://")[2].startswith(root_url(options).partition("://")[2])


def file_of(options: "Options", url: str) -> Path | None:
    """Return the file that is served at `url`, or None if there is none or the URL redirects."""
    path = path_at(options, url)
    return Path(path) if path else None


def path_at(options: "Options", url: str) -> str | None:
    """Like `file_of`, but quicker, for a caller that asks of every page."""
    return (_listed_file(options, url) or serve(options, url).file) if is_in_folder(options, url) else None


def url_of(options: "Options", file: Path | str) -> str:
    """Return the usual URL of a file under the folder."""
    assert options.folder
    path = str(file).removeprefix(str(options.folder)).replace(os.sep, "/").removeprefix("/")
    if path.rpartition("/")[2] == files.INDEXES[0] and not options.takes_files:
        path = path.removesuffix(files.INDEXES[0])
    address = root_url(options) + quote(path, safe=_SAFE_IN_PATH, errors="surrogateescape")
    return urls.normalize(address) or address


def readable_endings(options: "Options") -> tuple[str, ...]:
    """Return the endings of the files that are read, whether or not a link leads to them."""
    if options.takes_files:
        return files.MARKDOWN if options.markdown else files.DOCUMENTS
    return files.HTML + files.PDF if options.pdf else files.HTML


def unopened_folders(options: "Options") -> Iterator[str]:
    """Yield the folders in what was given that could not be read, and the symbolic links that lead to one outside."""
    yield from options.listing.closed_folders
    yield from (link for link in options.listing.linked_folders if _leads_out(options, link))


def is_given(options: "Options", url: str) -> bool:
    """Return whether `url` is that of a file which the user gave, by itself or in a folder."""
    # With a query, such as ?raw=true, or by way of a folder above, it is the same file once more.
    file = None if "?" in url or url.startswith(FOLDER_START + ONE_UP) else file_of(options, url)
    if not file:
        return False
    if options.markdown and not file.name.lower().endswith(files.MARKDOWN):
        return file in options.files
    for path in (file, *file.parents):
        if path in options.files:
            return True
        if path in options.ignored or (path != file and files.is_passed_over(path.name)):
            break
    return False


def serve(options: "Options", url: str) -> Served:
    """Return the answer for a URL for which `is_in_folder` holds: that of a host where it works, if there is one."""
    url = without_fragment(url)
    first, *others = options.redirects.by_host if options.redirects else [_NO_RULES]
    served = _serve_as(first, options, url)
    if options.redirects and others and not _works(first, options, url, served):
        for rules in options.redirects.meant_for(url):
            if rules is not first and _works(rules, options, url, other := _serve_as(rules, options, url)):
                return other
    return served


def wiki_page_for(options: "Options", url: str) -> str | None:
    """Return the URL of the file that a GitHub wiki shows for an address without an ending, such as `Soil`."""
    page = _wiki_page(options, name_in_folder(options, url)) if is_in_folder(options, url) else None
    return url_of(options, page) if page else None


def _wiki_page(options: "Options", name: str) -> Path | None:
    path = _path_on_disk(options, name.removeprefix("../wiki/")) if options.takes_files else None
    page = options.dialects.wiki_page(Path(path)) if path and not os.path.isfile(path) else None
    is_allowed = page and options.folder in page.parents and (options.symlinks or not _leads_out(options, str(page)))
    return page if is_allowed else None


def dialect_at(options: "Options", url: str) -> str:
    """Return the `Dialect` of the given file at `url`."""
    file = file_of(options, url) if options.takes_files else None
    return options.dialects.of(file.parent).value if file else ""


def only_adds_slash(options: "Options", url: str) -> bool:
    """Return whether a URL redirects only because we serve a folder as hosts do, as from `/docs` to `/docs/`."""
    location = serve(options, url).location if is_in_folder(options, url) else None
    return location is not None and location == _serve_file(options, url).location


def is_directory(options: "Options", url: str) -> bool:
    """Return whether a URL for which `is_in_folder` holds names a directory."""
    path = _allowed_path(options, name_in_folder(options, url))
    return bool(path and os.path.isdir(path))


def given_paths(options: "Options") -> list[str]:
    """Return the folders and files that are checked, from the working folder if they lie in it."""
    paths = options.files or filter(None, [options.folder])
    return sorted(map(shown_path, paths))


def shown_path(path: Path) -> str:
    """Return an absolute path as text, from the working folder if it lies in that."""
    working = Path.cwd().resolve()
    shown = path.relative_to(working) if path.is_relative_to(working) else path
    return os.fsencode(shown.as_posix()).decode(errors="replace")


def why_missing(options: "Options", url: str) -> str | None:
    """Return why a URL of the folder answers 404 although something of its name is there."""
    if not is_in_folder(options, url):
        return None
    name = name_in_folder(options, url)
    if name.startswith("../") and options.takes_files and not _may_climb(options):
        return "it leads out of the repository"
    for path in filter(None, (_path_on_disk(options, name), _path_on_disk(options, f"{name}.html"))):
        if not options.symlinks and _leads_out(options, path):
            return "a symbolic link leads out of the folder; --symlinks follows it"
        if os.path.islink(path) and not os.path.exists(path):
            return "a symbolic link leads to nothing"
    return None


def _listed_file(options: "Options", url: str) -> str | None:
    """Return the path of the ordinary file that `url` plainly names. After None, `serve` has to tell."""
    name = url.removeprefix(root_url(options))
    if options.redirects or name == url or "?" in name or "#" in name:
        return None
    if "%" in name:
        name = unquote(name, errors="surrogateescape")
    return options.listing.plain_file(name + files.INDEXES[0] if url.endswith("/") else name)


def _serve_as(rules: HostRules, options: "Options", url: str) -> Served:
    served = _serve_file(options, url)
    if served.status == 404 and path_of(url).startswith(rules.host.services):
        return Served(200)  # such as a function, which only the host can run
    match = rules.first_match(url) if rules.rules else None
    if match and (match.rule.is_forced or served.status == 404):
        return _apply(rules, options, url, match)
    return served


def _works(rules: HostRules, options: "Options", url: str, served: Served) -> bool:
    """Return whether one host's answer for `url` ends in no error, as far as the folder shows."""
    for _ in range(MAX_REDIRECTS):
        if not served.location:
            return served.status < 400
        url = without_fragment(urls.normalize(served.location, url) or "")
        if not is_in_folder(options, url):
            return True
        served = _serve_as(rules, options, url)
    return False


def _apply(rules: HostRules, options: "Options", url: str, match: RuleMatch) -> Served:
    status = match.rule.status
    if 300 <= status < 400:
        return Served(status, location=match.target)
    if status != 200:
        return Served(status)
    if match.target.startswith(rules.host.services):
        return Served(200)
    target = urls.normalize(match.target, url)
    if not target or not is_in_folder(options, target):
        return Served(302, location=match.target)  # the host would fetch it, so it has to work
    served = _serve_file(options, target)
    if served.location:
        return _serve_file(options, urls.origin_of(target) + served.location)
    return served


def _serve_file(options: "Options", url: str) -> Served:
    address, query = path_of(url), query_suffix(url)
    name = name_in_folder(options, url)
    indexes = [f"{name}/{index}" for index in files.INDEXES]
    is_folder_url = address.endswith("/")
    file = _first_file(options, indexes if is_folder_url else [name, f"{name}.html"])
    if file:
        is_hosts_own = options.redirects and name == REDIRECTS_FILE
        return _NOT_FOUND if is_hosts_own else Served(200, file)
    if not is_folder_url and _first_file(options, indexes):
        return Served(301, location=f"{address}/{query}")
    if is_folder_url and options.redirects and _first_file(options, [f"{name.rstrip('/')}.html"]):
        return Served(301, location=f"{address.rstrip('/')}{query}")
    if page := _wiki_page(options, name):
        return Served(200, str(page))
    return Served(200) if options.takes_files and is_directory(options, url) else _NOT_FOUND


def name_in_folder(options: "Options", url: str) -> str:
    """Return the decoded path from the folder, of a URL for which `is_in_folder` holds."""
    path = without_query(urls.split(url)[2])
    return unquote(path.removeprefix(urls.split(root_url(options))[2]), errors="surrogateescape")


# From here on paths are strings: this runs for every URL, where pathlib would take ten times as long.
def _first_file(options: "Options", names: list[str]) -> str | None:
    for name in names:
        path = _allowed_path(options, name)
        if path and _may_be_file(path):
            return path
    return None


def _may_be_file(path: str) -> bool:
    """In a folder that is closed to us, no file is known to be missing. Opening it will give a 403."""
    try:
        return stat.S_ISREG(os.stat(path).st_mode)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)


def _allowed_path(options: "Options", name: str) -> str | None:
    if name.startswith("../") and "\0" not in name and _may_climb(options):
        above = os.path.normpath(f"{options.folder}/{name}")
        return above if options.symlinks or above == os.path.realpath(above) else None
    path = _path_on_disk(options, name)
    return path if path and (options.symlinks or not _leads_out(options, path)) else None


def _may_climb(options: "Options") -> bool:
    """Loose files are read where they lie, but a site or a repository is published without what is around it."""
    assert options.folder
    return options.takes_files and not options.base and not files.repository_of(options.folder)


def _path_on_disk(options: "Options", name: str) -> str | None:
    """Return the path of a decoded name, unless the name itself climbs out of the folder."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    # Windows would read these as a folder, a drive or a stream, which no host does.
    is_windows_syntax = os.name == "nt" and ("\\" in name or ":" in name)
    if "\0" in name or ".." in parts or is_windows_syntax:
        return None
    return os.path.join(str(options.folder), os.sep.join(parts))


def _leads_out(options: "Options", path: str) -> bool:
    """The folder's own path is resolved, so only a link below it can lead out."""
    assert options.folder
    below, root_length, passed = path.rstrip(os.sep), len(str(options.folder)), []
    while len(below) > root_length and below not in options.unlinked_folders:
        if os.name == "nt" or os.path.islink(below):  # islink does not know the junctions of Windows
            return not Path(os.path.realpath(path)).is_relative_to(options.folder)
        passed.append(below)
        below = below.rpartition(os.sep)[0]
    options.unlinked_folders.update(passed[1:])
    return False
