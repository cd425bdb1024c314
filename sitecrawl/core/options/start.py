"""Works out what `start` names: a URL, the folder of a built site, or files."""

import os
import re
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ada_url import URL

from sitecrawl.core import files, folders, urls
from sitecrawl.core.errors import OptionError
from sitecrawl.core.options.declared import Options
from sitecrawl.core.scope import Scope
from sitecrawl.core.system.lazy_regex import lazy_regex

_SCHEME = lazy_regex(r"[a-z][a-z0-9+.-]*://|https?:|mailto:|tel:|javascript:|data:", re.IGNORECASE)
_UNESCAPED_PASSWORD = lazy_regex(r"https?://[^/?#@:\[]*:(?!\d*[/?#])[^/?#@]*[/?#].*@", re.IGNORECASE)
_PATH_LIKE = lazy_regex(r"[.~/\\]|[A-Za-z]:[\\/]")
# Endings that no host has. `.md` is also Moldova's, so it counts only after a name in capitals or a folder.
_FILE_LIKE = lazy_regex(
    r"[^/:]+\.(html?|pdf|markdown|mdx|xml(\.gz)?)|[A-Z_-]+\.md|(?!localhost/)[^.:/]+/(.*\.(mdx?|html?|pdf|xml))?"
)


def settle_start(options: Options, starts: Sequence[str], chosen: Container[str]) -> Options:
    """Return the options with their start URL and search space. `chosen` names those that the user set."""
    if not starts:
        raise OptionError("Nothing to crawl: give a start URL or a folder, or files.")
    if len(starts) > 1 or _is_on_disk(starts[0]):
        options = _with_folder_defaults(_with_paths(options, starts, chosen), chosen)
    elif options.base:
        raise OptionError("The base option says where a folder is published, so the start must be a folder.")
    else:
        options = _with_start_url(options, starts[0])

    start = options.remapped(options.start) or options.start
    scheme, host, _ = urls.split(start)
    scope: Scope | None = Scope(host, urls.split(options.base)[2] if options.base else "/")
    if options.searchprefix:
        scope = Scope.parse(options.searchprefix, scheme)
    if scope is None:
        raise OptionError(f"Bad value for searchprefix: it must be a host and a path, such as {host}/docs.")
    if start not in scope:
        raise OptionError(f"The start {start} is not inside the searchprefix {scope}.")
    if options.base and not folders.is_in_folder(options, f"{scheme}://{scope.host}{scope.path}"):
        raise OptionError(f"The searchprefix {scope} is not inside the base {options.base}.")
    return replace(options, start=start, scope=scope)


def _is_on_disk(typed: str) -> bool:
    return not _SCHEME.match(typed) and os.path.exists(os.path.expanduser(typed))


def _with_paths(options: Options, starts: Sequence[str], chosen: Container[str]) -> Options:
    paths = list(dict.fromkeys(map(_existing_path, starts)))
    if options.base:
        options = replace(options, base=_as_folder_url(options.base))
    options = replace(options, start=folders.root_url(options))
    if len(paths) == 1 and not options.markdown and _is_built_site(paths[0]):
        return _with_site(options, paths[0], starts[0], chosen)
    root = _root_of(paths, is_published=bool(options.base))
    ignored = files.ignored_by_git(root) if any(path.is_dir() for path in paths) else frozenset()
    if not any(any(files.files_in(path, files.DOCUMENTS, ignored=ignored)) for path in paths):
        raise OptionError(f"Nothing to check: there is no HTML, Markdown or PDF file in {', '.join(starts)}.")
    return replace(options, folder=root, files=frozenset(paths), ignored=ignored, has_start_page=False)


def _existing_path(typed: str) -> Path:
    if _SCHEME.match(typed):
        raise OptionError("Give one start URL, or else files and folders.")
    if not _is_on_disk(typed):
        raise OptionError(
            f"There is no file or folder {urls.without_credentials(f'//{typed}')[2:]}."
            " Give one start URL, or else files and folders, and put quotes around a value that holds spaces."
        )
    path = Path(typed).expanduser().resolve()
    if not path.is_dir() and not (path.is_file() and path.name.lower().endswith(files.DOCUMENTS)):
        raise OptionError(f"The start {typed} is not an HTML, Markdown or PDF file, nor a sitemap given by itself.")
    return path


def _as_folder_url(base: str) -> str:
    if "?" in base:
        raise OptionError("Bad value for base: it must be the address of a folder, without a query.")
    return base.removesuffix("/index.html").removesuffix("/") + "/"


def _holds(path: Path, endings: tuple[str, ...]) -> bool:
    return any(files.files_in(path, endings))


def _is_built_site(path: Path) -> bool:
    return path.is_dir() and (files.has_index(path) or (_holds(path, files.HTML) and not _holds(path, files.MARKDOWN)))


def _with_site(options: Options, folder: Path, typed: str, chosen: Container[str]) -> Options:
    # Imported here, since only a built site needs the parsers of HTML, XML and TOML that these load.
    from sitecrawl.core.base_address import find_base
    from sitecrawl.core.redirect_rules.project import rules_of

    # These options may name the folder by the address that it has without a base.
    is_named = options.searchprefix or any(new.startswith(folders.FOLDER_START) for _, new in options.remap)
    # A login goes to the start's host, which no page may choose.
    if not ("base" in chosen or is_named or options.logged_in) and (found := find_base(folder)):
        options = replace(options, start=found.url, base=found.url, base_evidence=found.evidence)
    options = replace(options, folder=folder, notices=(_what_is_checked(options, typed), *options.notices))
    options = replace(options, redirects=rules_of(folder, options.base))
    if files.has_index(folder) and not folders.serve(options, options.start).location:
        return options
    # A rule for the root may lead anywhere, even to another site, and the files are still to be read.
    if folders.serve(options, options.start).status != 404:
        return replace(options, has_start_page=False)
    first_page = next(files.files_in(folder, files.HTML))
    return replace(options, start=folders.url_of(options, first_page), has_start_page=False)


def _what_is_checked(options: Options, typed: str) -> str:
    address = f"{options.start} (by its {options.base_evidence})" if options.base_evidence else options.start
    if options.generator:
        sources = " and ".join(folders.shown_path(path.resolve()) for path in options.sources)
        return f"Checking the {options.generator} build in {typed} as {address}, with the sources in {sources}"
    notice = f"{typed} is a folder, so its files are checked as {address}."
    if not _PATH_LIKE.match(typed) and "." in typed.partition("/")[0]:
        notice += f" To crawl a host of that name, type https://{typed}"
    return notice


def _root_of(paths: list[Path], is_published: bool) -> Path:
    """Return the folder that `/` means in the files' links."""
    try:
        common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    except ValueError:
        raise OptionError("The files to check must be on one drive.") from None
    working = Path.cwd().resolve()
    root = working if common.is_relative_to(working) else common
    if is_published:
        return common if paths == [common] else root
    # Links may climb to anywhere in a repository, wherever in it the command is run.
    return files.repository_of(root) or root


def _with_folder_defaults(options: Options, chosen: Container[str]) -> Options:
    """Reading a disk harms no site, so nothing holds it back unless the user says so."""
    defaults: dict[str, Any] = {"linklimit": None, "robots": "ignore"}
    if options.render == "off":
        defaults["maxvariants"] = None  # only scripts can make up addresses without end
    if folders.has_host(options):
        # As for any folder. Otherwise the base's host would be looked up, to see whether it is public.
        defaults["allowprivate"] = True
    if options.takes_files:
        defaults |= {"sitemap": "off", "soft404": "off"}
    return replace(options, **{name: value for name, value in defaults.items() if name not in chosen})


def _with_start_url(options: Options, typed: str) -> Options:
    if _PATH_LIKE.match(typed) and not typed.startswith("//"):
        raise OptionError(f"The start {typed} is not a folder that exists, nor a file.")
    if _FILE_LIKE.fullmatch(typed) and not _SCHEME.match(typed):
        raise OptionError(f"There is no file or folder {typed}. To crawl a host of that name, type https://{typed}")
    address = typed if _SCHEME.match(typed) else f"https://{typed}"
    if _UNESCAPED_PASSWORD.match(address):
        raise OptionError("The password in the start URL holds / ? or #; percent-encode it, or give it as auth.")
    start = urls.normalize(address)
    if not start:
        raise OptionError(f"The start {re.sub('(?<=//).*@', '', address)} is not an http or https URL.")
    parsed = URL(address)
    if (parsed.username or parsed.password) and not options.auth:
        options = replace(options, auth=f"{unquote(parsed.username)}:{unquote(parsed.password)}")
    return replace(options, start=start)
