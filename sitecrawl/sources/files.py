"""Finds and reads the files that a site is built from."""

import codecs
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property, partial
from pathlib import Path

from sitecrawl.core.files import from_working_folder, ignored_by_git
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.source.css import css_occurrences
from sitecrawl.parse.source.dialects import dialect_occurrences
from sitecrawl.parse.source.html import html_occurrences
from sitecrawl.parse.source.markdown import markdown_occurrences
from sitecrawl.parse.source.occurrence import Occurrence
from sitecrawl.parse.source.rst import rst_occurrences
from sitecrawl.parse.source.values import FRONT_MATTER, value_occurrences, with_values

LARGEST_SOURCE = 5_000_000
PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".mdoc", ".rst", ".rest")
_TEMPLATE_SUFFIXES = (
    ".jinja",
    ".jinja2",
    ".j2",
    ".liquid",
    ".njk",
    ".tmpl",
    ".gohtml",
    ".hbs",
    ".ejs",
    ".erb",
    ".twig",
)
_COMPONENT_SUFFIXES = (".astro", ".vue", ".svelte", ".jsx", ".tsx", ".js")
_CONFIG_SUFFIXES = (
    *(".yml", ".yaml", ".toml", ".json", ".json5", ".jsonc", ".csv", ".ini", ".py"),
    *(".mjs", ".cjs", ".ts", ".mts", ".cts", *_COMPONENT_SUFFIXES),
)
# A larger one is a bundle or a list of packages, which nobody edits.
_LARGEST_SCRIPT = 300_000
_SCANNERS: dict[str, Callable[[str], list[Occurrence]]] = {
    **dict.fromkeys((".md", ".markdown", ".qmd", ".mdoc"), dialect_occurrences),
    ".mdx": partial(markdown_occurrences, is_mdx=True),
    **dict.fromkeys((".rst", ".rest", ".inc"), rst_occurrences),
    **dict.fromkeys((".html", ".htm", *_TEMPLATE_SUFFIXES), html_occurrences),
    **dict.fromkeys(_CONFIG_SUFFIXES, value_occurrences),
    ".css": css_occurrences,
}
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# Hidden files but for scripts, a project's own programs, and the settings in which link checkers list dead addresses.
_IS_NO_SOURCE = re.compile(r"\.(?!.*js$).*|(?!\w*conf\.py$).*\.py|(sitecrawl|lychee)\.toml|mlc_config\.json").fullmatch
_TEMPLATE_FOLDERS = frozenset({"layouts", "_layouts", "_includes", "_templates", "overrides", "partials"})
_SKIPPED_FOLDERS = frozenset({"node_modules", "site-packages", "_build", "_site"})
_GENERATED = lazy_regex(r"""<meta name=["']?generator["']? content=["']?(mkdocs|hugo|docutils|jekyll)""", re.IGNORECASE)
_ANY_GENERATOR = lazy_regex(r"""<meta\s[^<>]*name=["']?generator\b""", re.IGNORECASE)
_BUILD_MARKS = (".buildinfo", "objects.inv", "search/search_index.json", "sitemap.xml.gz", "_astro", "_next", "_nuxt")
_HEADING = lazy_regex(r"^#[ ]+(.+)|^(\w.*)\n[=*#]{3}", re.MULTILINE)
_SETTING = lazy_regex(r"""^(\w+)[ \t]*[:=][ \t]*["']?([^"'\r\n#]*)""", re.MULTILINE)


class Kind(Enum):
    PAGE = auto()
    """Published at an address of its own, or included in a file that is."""
    TEMPLATE = auto()
    CONFIG = auto()
    """Settings, data or a script."""


class SourceFile:
    def __init__(self, path: Path, text: str, encoding: str = "utf-8") -> None:
        self.path, self.encoding = path, encoding
        self.text = text
        """With its BOM and line ends. `encode(text)` gives the file's bytes, whatever their encoding."""
        self.suffix = path.suffix.lower()

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        scan = _SCANNERS[self.suffix]
        has_tags = scan not in (value_occurrences, css_occurrences, rst_occurrences)
        return with_values(self.text, scan(self.text)) if has_tags else scan(self.text)

    @cached_property
    def title(self) -> str:
        """From its front matter, or else its first heading."""
        heading = _HEADING.search(FRONT_MATTER.sub("", self.text, 1) if self.front_matter else self.text)
        return self.front_matter.get("title") or (heading[1] or heading[2] if heading else "")

    @cached_property
    def front_matter(self) -> dict[str, str]:
        """The settings at its top level that fit on one line."""
        block = FRONT_MATTER.match(self.text)
        return {name.lower(): value.strip() for name, value in _SETTING.findall(block[2])} if block else {}

    @property
    def own_address(self) -> str:
        """The address that its front matter gives it, if any. With a leading `/` it is from the top of the site."""
        settings = self.front_matter
        address = settings.get("url") or settings.get("permalink") or ""
        if address and ":" not in address and "{" not in address:
            return "/" + address.lstrip("/")
        return settings.get("slug") or settings.get("id") or ""

    @cached_property
    def terms(self) -> list[str]:
        """The values in its front matter, also those in lists, such as its tags."""
        block = FRONT_MATTER.match(self.text)
        return re.split(r"[\n,:=]", block[2]) if block else []

    @cached_property
    def kind(self) -> Kind:
        if _SCANNERS[self.suffix] not in (html_occurrences, value_occurrences):
            return Kind.PAGE
        if self.suffix in _CONFIG_SUFFIXES:
            is_page = self.suffix in _COMPONENT_SUFFIXES and "/src/pages/" in self.path.as_posix()
            return Kind.PAGE if is_page else Kind.CONFIG
        folders = Path(from_working_folder(self.path)).parts[:-1]
        if _TEMPLATE_FOLDERS.intersection(folders) or (self.suffix in _TEMPLATE_SUFFIXES and not self.front_matter):
            return Kind.TEMPLATE
        has_placeholders = "{{" in self.text or "{%" in self.text
        is_in_theme = any("theme" in folder or folder == "templates" for folder in folders)
        return Kind.TEMPLATE if has_placeholders and is_in_theme else Kind.PAGE


def read_sources(roots: Iterable[Path], skip: Iterable[Path]) -> dict[Path, SourceFile]:
    """Read the source files in these absolute paths. A folder in `skip` is entered only if it is a root."""
    files = {}
    for path in source_paths(roots, skip):
        if path not in files and path.suffix.lower() in _SCANNERS:
            file = _read(path)
            if file.text:
                files[path] = file
    return files


def source_paths(roots: Iterable[Path], skip: Iterable[Path]) -> Iterator[Path]:
    """Yield the files of any kind that `read_sources` chooses from."""
    skipped = {folder.resolve() for folder in skip}
    for root in roots:
        yield from _walk(root, skipped) if root.is_dir() else [root]


def upper_folders(root: Path, skip: Collection[Path], levels: int = 2) -> Iterator[Path]:
    """Yield a folder of sources, and those up to `levels` below it."""
    if root.is_dir():
        yield root
        for folder in sorted(root.glob("*/")) if levels else ():
            if folder not in skip and _holds_sources(folder):
                yield from upper_folders(folder, skip, levels - 1)


def is_generated(folder: Path) -> bool:
    """Return whether a generator has left its mark on this folder of HTML, or git ignores it as a build."""
    if _SKIPPED_FOLDERS.intersection(folder.parts[-2:]) or any(os.path.exists(folder / mark) for mark in _BUILD_MARKS):
        return True
    return bool(_ANY_GENERATOR.search(_read(folder / "index.html").text)) or is_ignored(folder)


def is_ignored(folder: Path) -> bool:
    """Return whether git ignores this absolute folder or its parent, so that an edit there would not last."""
    return not ignored_by_git(folder).isdisjoint((folder, folder.parent))


def _walk(root: Path, skipped: set[Path]) -> Iterator[Path]:
    ignored = {path for path in ignored_by_git(root) if root in path.parents}
    for parent, folders, names in os.walk(root):
        folder = Path(parent)
        folders[:] = sorted(name for name in folders if folder / name not in skipped and _holds_sources(folder / name))
        # What a build leaves behind repeats the addresses in the settings.
        is_left_behind = not ignored.isdisjoint((folder, *folder.parents))
        for name in sorted(names):
            is_leftover = name.endswith(_CONFIG_SUFFIXES) and (is_left_behind or folder / name in ignored)
            if not is_leftover and not _IS_NO_SOURCE(name):
                yield folder / name


def _holds_sources(folder: Path) -> bool:
    if folder.name.startswith("."):
        return any(folder.glob("config.*[jt]s"))  # such as .vitepress
    if folder.name in _SKIPPED_FOLDERS:
        return False
    if any(os.path.exists(folder / mark) for mark in (".buildinfo", "pyvenv.cfg", "crawl.sqlite", "broken.csv")):
        return False
    home = _read(folder / "index.html").text
    is_built = _GENERATED.search(home) or (home and os.path.exists(folder / "sitemap.xml"))
    return not is_built or "{{" in home


def _read(path: Path) -> SourceFile:
    """A file that is huge, binary or unreadable has no text."""
    with suppress(OSError, UnicodeError):
        largest = _LARGEST_SCRIPT if path.name.endswith((".js", "lock.json", "lock.yaml")) else LARGEST_SOURCE
        if path.is_file() and path.stat().st_size <= largest:
            content = path.read_bytes()
            if encoding := _UTF16.get(content[:2]):
                return SourceFile(path, content.decode(encoding), encoding)
            if b"\0" not in content:
                return SourceFile(path, content.decode("utf-8", "surrogateescape"))
    return SourceFile(path, "")
