"""Tells a folder that holds a generator's project, and where its pages and its build lie.

A project's config may be a program, so it is only ever searched as text.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.sources.generators import GENERATORS, Generator

_LONGEST_CONFIG = 1_000_000
_COMMENT_LINE = lazy_regex(r"^[ \t]*(#|//).*", re.MULTILINE)
# As in `name: out`, `"name" = 'my site'`, `name("out")` and `--name=out`, but not `name: resolve(...)`.
_THEN_VALUE = r"""(?:["']?[ \t]*[:=(][ \t]*)(?:["'`]([\w.][\w./ -]*)["'`]|([\w.][\w./-]*+)(?!\())"""
_DEFINES_REFERENCES = re.compile(r"autorefs|mkdocstrings|auto_append|\[preprocessor\.").search


class Site(NamedTuple):
    """One generator's project. Its paths are absolute."""

    generator: Generator
    folder: Path
    config: Path
    pages: tuple[Path, ...]
    builds: tuple[Path, ...]
    """Where its build may lie, the likeliest first."""
    defines_references: bool = False
    """Whether a plug-in can make a link of `[text][label]` where the page does not define the label."""

    @property
    def build(self) -> Path:
        return self.builds[0]

    @property
    def static(self) -> list[Path]:
        return [self.folder / name for name in self.generator.static]

    def pages_folder_of(self, file: Path) -> Path | None:
        """Return the innermost folder of pages that a file lies in."""
        return next((folder for folder in file.parents if folder in self.pages), None)


def sites_in(folder: Path) -> list[Site]:
    """Return the projects whose config lies in this very folder, which is absolute."""
    try:
        names = set(os.listdir(folder))
    except OSError:
        return []
    sites: dict[Path, Site] = {}
    for generator in GENERATORS:
        config = _config_of(generator, folder, names)
        if config and config not in sites:
            sites[config] = _site(generator, folder, config)
    return list(sites.values())


def _site(generator: Generator, folder: Path, config: Path) -> Site:
    text = _text_of(config)
    scripts = [_text_of(folder / name) for name in ("package.json", "Makefile")]
    pages = _pages_of(generator, folder, _values_of(generator.pages_setting, text))
    places = (*_values_of(generator.build_setting, "\n".join([text, *scripts])), *generator.builds)
    builds = (Path(os.path.normpath(folder / place)) for place in places)
    # A setting of the same name may mean something else, and no build takes the place of its project.
    apart = tuple(build for build in builds if not folder.is_relative_to(build))
    return Site(generator, folder, config, pages, apart or (folder / places[-1],), bool(_DEFINES_REFERENCES(text)))


def _config_of(generator: Generator, folder: Path, names: set[str]) -> Path | None:
    for mark in generator.marks:
        paths = mark.split(" + ")
        if all(path.partition("/")[0] in names and os.path.exists(folder / path) for path in paths):
            return folder / paths[0]
    return None


def _pages_of(generator: Generator, folder: Path, names: list[str]) -> tuple[Path, ...]:
    named = _existing_folders(folder / name for name in names)
    usual: list[Path] = []
    for pattern in generator.pages:
        if pattern == ".":
            # The whole project would take in what lies beside the pages, so a folder that is named goes first.
            usual += [] if named else [folder]
        elif pattern.startswith("../"):
            # A neighbour stands in only for a folder that the site lacks.
            usual += [] if os.path.isdir(folder / pattern.removeprefix("../")) else [folder / pattern]
        else:
            usual += folder.glob(pattern)
    return (*named, *_existing_folders(usual))


def _existing_folders(paths: Iterable[Path]) -> list[Path]:
    return [Path(os.path.normpath(path)) for path in paths if os.path.isdir(path)]


def _values_of(setting: str | None, config: str) -> list[str]:
    """Return the relative paths that a config in YAML, TOML, JSON or JavaScript spells out for a setting."""
    if not setting:
        return []
    config = re.sub(r"(--[\w-]+) ", r"\1=", config)
    found = re.findall(rf"(?<![\w-])(?:{setting}){_THEN_VALUE}", config, re.IGNORECASE)
    return [quoted or bare for quoted, bare in found]


def _text_of(config: Path) -> str:
    if os.path.isdir(config):
        return "\n".join(_text_of(file) for file in sorted(config.glob("*.*")) if os.path.isfile(file))
    if os.path.isfile(config):
        with suppress(OSError), config.open(encoding="utf-8-sig", errors="replace") as file:
            return _COMMENT_LINE.sub("", file.read(_LONGEST_CONFIG))
    return ""
