"""Finds what to check where no start is given: the build of the project in the working folder, or its Markdown.

Nothing of the project is run.
"""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sitecrawl.core import files
from sitecrawl.core.errors import OptionError
from sitecrawl.core.files import from_working_folder
from sitecrawl.core.options import Options
from sitecrawl.core.system.processes import for_shell
from sitecrawl.sources.sites import Site, sites_in

_USUAL_FOLDERS = frozenset({"docs", "doc", "documentation", "website", "site", "www"})
# A site in one of these is a sample, or someone else's.
_OTHERS_FOLDERS = frozenset({"test", "tests", "example", "examples", "templates", "themes", "vendor", "third_party"})
_PAGES = (*files.MARKDOWN, *files.HTML, *files.UNREADABLE, ".astro")
_CHECKOUT_SECONDS = 1  # git writes a build that is committed and its sources in any order
_NO_START = "Nothing to crawl: give a start URL or a folder, or files."


def with_project(options: Options, or_markdown: bool = True) -> Options:
    """Return the options with the start and sources of the project. Raises OptionError if there is none to check."""
    working = Path.cwd().resolve()
    ignored = files.ignored_by_git(working)
    sites = [] if options.markdown else _sites_under(working, ignored)
    if sites:
        return _with_build(options, sites, ignored)
    if not (or_markdown or options.markdown):
        raise OptionError(_NO_START)
    if not any(files.files_in(working, files.MARKDOWN, ignored=ignored)):
        raise OptionError(f"{_NO_START} The working folder holds no Markdown, and no project of a known generator.")
    why = "" if options.markdown else ", which holds no project of a known generator"
    notice = f"Checking the Markdown in the working folder{why}."
    return replace(options, start=".", markdown=True, notices=(*options.notices, notice))


def build_command(site: Site) -> str:
    """Return the shell command that builds a site, from the working folder."""
    command = site.generator.command
    if from_working_folder(site.folder) == ".":
        return command
    folder = _argument(site.folder)
    # Brackets make no subshell in Windows' cmd.
    return f"pushd {folder} && {command} && popd" if os.name == "nt" else f"(cd {folder} && {command})"


def check_command(site: Site) -> str:
    """Return the shell command that checks a site's build, from the working folder."""
    return f"sitecrawl {_argument(_build_of(site) or site.build)} --sources {_argument(_sources_of(site))}"


def _sites_under(working: Path, ignored: Collection[Path]) -> list[Site]:
    """Return the sites here and one folder down, or two as in docs/source and apps/docs, the likeliest first."""
    children = sorted(_subfolders(working, ignored), key=lambda child: child.name not in _USUAL_FOLDERS)
    deeper = (
        folder
        for child in children
        for folder in _subfolders(child, ignored)
        if _USUAL_FOLDERS.intersection((child.name, folder.name))
    )
    return [site for folder in (working, *children, *deeper) for site in sites_in(folder)]


def _subfolders(folder: Path, ignored: Collection[Path]) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        names = sorted(each.name for each in entries if each.is_dir(follow_symlinks=False))
        own = (folder / name for name in names if not (files.is_passed_over(name) or name in _OTHERS_FOLDERS))
        return [path for path in own if path not in ignored]
    return []


def _with_build(options: Options, sites: list[Site], ignored: Collection[Path]) -> Options:
    site, build = _choose(sites)
    notices = [
        f"Not checked: the {other.generator.name} site of {from_working_folder(other.config)}."
        for other in sites
        if other.folder != site.folder and not other.folder.is_relative_to(build)
    ]
    if newer := _newer_source(site, build, ignored):
        stale = f"The build is older than its sources, such as {from_working_folder(newer)}"
        notices.append(f"{stale}. To check what they say now, first run: {build_command(site)}")
    return replace(
        options,
        start=from_working_folder(build),
        sources=options.sources or (Path(from_working_folder(_sources_of(site))),),
        generator=site.generator.name,
        notices=(*options.notices, *notices),
    )


def _choose(sites: list[Site]) -> tuple[Site, Path]:
    """Return the site of the working folder itself, or else the only one that is built, with its build."""
    built: dict[Path, Site] = {}
    for site in sites:
        if build := _build_of(site):
            built.setdefault(build, site)
    if not built:
        site = sites[0]
        raise OptionError(
            f"The {site.generator.name} site has no build in {from_working_folder(site.build)}."
            f" Name its folder if it lies elsewhere, add --markdown to check the sources, or first run:"
            f" {build_command(site)}"
        )
    here = [build for build, site in built.items() if site.folder == Path.cwd().resolve()]
    build, *others = here or built
    if others:
        commands = "; ".join(map(check_command, built.values()))
        raise OptionError(f"There are {len(built)} sites here, and a run checks one. Choose from: {commands}")
    return built[build], build


def _build_of(site: Site) -> Path | None:
    """Return the folder that holds a site's latest build, if there is one."""
    # Beside other outputs, as of mdBook or of Astro with a server, the pages get a folder of their own.
    inner = ([place] if files.has_index(place) else [place / "html", place / "client"] for place in site.builds)
    if home := _newest(folder / "index.html" for folders in inner for folder in folders):
        return home.parent
    # A site need not have a home page.
    return next((place for place in site.builds if any(files.files_in(place, files.HTML))), None)


def _sources_of(site: Site) -> Path:
    return Path(os.path.commonpath([site.folder, *site.pages]))


def _newer_source(site: Site, build: Path, ignored: Collection[Path]) -> Path | None:
    """Return a page or config that was changed after the build, or a folder that has gained or lost a file since."""
    passed_over = {*ignored, *site.builds}
    found = (page for folder in site.pages for page in files.files_in(folder, _PAGES, ignored=passed_over))
    pages = [page for page in found if not files.is_report(page)]
    built = [os.stat(file) for file in files.files_in(build, ("",)) if os.path.isfile(file)]
    # The site's own folder also changes with every log or report.
    folders = {page.parent for page in pages} - {site.folder}
    built_at = max((status.st_mtime for status in built), default=0)
    unpacked_at = max((status.st_ctime for status in built), default=0)
    return _newest([site.config, *pages], after=built_at) or _newest(folders, after=max(built_at, unpacked_at))


def _newest(paths: Iterable[Path], after: float | None = None) -> Path | None:
    newest = max(filter(os.path.exists, paths), key=os.path.getmtime, default=None)
    return newest if newest and (after is None or os.path.getmtime(newest) > after + _CHECKOUT_SECONDS) else None


def _argument(path: Path) -> str:
    shown = from_working_folder(path)
    return for_shell(f"./{shown}" if shown.startswith("-") else shown)
