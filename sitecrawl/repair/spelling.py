"""Spells a new address the way that the author spelled the old one, and escapes it for its file."""

import os
import posixpath
import re
from pathlib import Path
from urllib.parse import quote, unquote

from sitecrawl.core import urls
from sitecrawl.core.addresses import query_suffix, without_fragment, without_query
from sitecrawl.parse.source.occurrence import Syntax
from sitecrawl.sources.addresses import Style, split_ending, split_marker
from sitecrawl.sources.files import PROSE_SUFFIXES
from sitecrawl.sources.index import Place, SourceIndex
from sitecrawl.sources.routes import is_folder_page

_ORIGIN = re.compile(r"(?:[a-zA-Z][\w+.-]*:)?//[^/]*")
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:")
_PLAIN_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?")
# These end an address, or begin markup or a template's code, in one language or another.
_NEVER_PLAIN = re.compile(r"""[\s\x00-\x1f\x7f"'<>`\\{}|\[\]*^]""")
_BALANCED = re.compile(r"[^()]*(\([^()]*\)[^()]*)*")
# In an attribute, some character references work without their semicolon.
_ENTITY = re.compile(r"&(?=#|\w+;|(?:quot|amp|lt|gt)(?![a-z0-9=]))", re.IGNORECASE)
_ESCAPED_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F])+")


class UnsureError(Exception):
    """A place is to be left alone. The message says why."""


def is_relative(href: str) -> bool:
    """Return whether the address means something else on another page."""
    return not href.startswith("/") and not _SCHEME.match(href)


def respell(place: Place, page: str, target: str, new: str, index: SourceIndex) -> str:
    """Return what should stand before the `#` at `place` to lead to `new` and not to `target`, not yet escaped.

    Raises UnsureError if that cannot be told.
    """
    old = without_fragment(place.occurrence.href)
    if new == f"mailto:{old}":
        return new
    if not urls.is_web(new) or not _PLAIN_HOST.fullmatch(urls.host_of(new)):
        raise UnsureError("the new address has an odd host")
    origin = _ORIGIN.match(old)
    if origin and "@" in origin[0]:
        raise UnsureError("the address holds a login")
    scheme, host, path = urls.split(new)
    if origin or _SCHEME.match(old) or urls.origin_of(new) != urls.origin_of(page) or path.startswith("//"):
        old_host = urls.host_of(urls.normalize(old, page) or page)
        if urls.is_loopback(urls.name_and_port(new)[0]) and host != old_host and host == urls.host_of(page):
            raise UnsureError("the new address works only on this machine")
        return new.removeprefix(f"{scheme}:") if old.startswith("//") and page.startswith(f"{scheme}:") else new

    is_generated = place.file.suffix in PROSE_SUFFIXES and not page.lower().endswith(PROSE_SUFFIXES)
    if is_generated and split_marker(old)[0]:
        raise UnsureError("the generator builds this address")
    names_a_source = old.lower().endswith(PROSE_SUFFIXES) and not path.lower().endswith(PROSE_SUFFIXES)
    if place.style is Style.BUILT:
        spelled = _as_it_was_built(place, page, target, new, index)
    elif place.style is Style.FILE or (names_a_source and is_generated):
        spelled = _path_to_source(place, old, new, index)
    elif old.startswith("/"):
        spelled = path
    else:
        spelled = _relative(path, urls.split(page)[2])
        if is_generated:
            spelled = _as_the_generator_needs(place, old, spelled)
    if is_relative(old) and (_SCHEME.match(spelled) or (old.startswith("./") and not spelled.startswith("."))):
        spelled = "./" + spelled
    # A name that stays keeps its spelling, such as `café` for `caf%C3%A9`.
    written = {unquote(name): name for name in old.split("/") if "?" not in name}
    return "/".join(name if "?" in name else written.get(unquote(name), name) for name in spelled.split("/"))


def path_between(place: Place, file: Path) -> str:
    """Return the address of a file from the source file at `place`, with a leading `./` if that had one."""
    path = quote(Path(os.path.relpath(file, place.file.path.parent)).as_posix(), errors="surrogateescape")
    return f"./{path}" if place.occurrence.href.startswith("./") and not path.startswith("../") else path


def keep_letters(new: str, old: str) -> str:
    """Return `new` with `é` for `%C3%A9` and the like, if the author wrote such letters as they are."""
    if not any(letter.isalpha() and not letter.isascii() for letter in old):
        return new
    return _ESCAPED_LETTERS.sub(lambda run: unquote(run[0]) if unquote(run[0]).isalnum() else run[0], new)


def escape(address: str, syntax: Syntax) -> str:
    """Return an address or a `#fragment` as text that cannot end its link."""
    origin = _ORIGIN.match(address)
    start = origin[0] if origin else ""
    rest = _NEVER_PLAIN.sub(lambda mark: quote(mark[0]), address[len(start) :])
    if syntax in (Syntax.CSS, Syntax.BARE, Syntax.VALUE) or not _BALANCED.fullmatch(rest):
        rest = rest.replace("(", "%28").replace(")", "%29")
    if syntax is Syntax.HTML:
        rest = rest.replace("&", "&amp;")
    elif syntax is Syntax.MARKDOWN:
        rest = _ENTITY.sub("&amp;", rest)
    elif _ENTITY.search(rest) or (syntax is Syntax.BARE and rest.endswith(tuple(".,;:!?_~"))):
        raise UnsureError("the new address cannot be written safely here")
    elif syntax is Syntax.RST and rest.endswith("_"):
        rest = rest[:-1] + "\\_"
    return start + rest


def _as_it_was_built(place: Place, page: str, target: str, new: str, index: SourceIndex) -> str:
    """Undo for `new` what the build did to make `target`: the start that it added, and the ending that it changed."""
    start = index.addresses.start_of(page, place.file, place.occurrence, target)
    old, path = without_query(without_fragment(place.occurrence.href)), without_query(urls.split(new)[2])
    if not start or (old.startswith("/") and not path.startswith(start)):
        raise UnsureError("the generator builds this address")
    (_, written), (old_stem, built) = (
        split_ending(old),
        split_ending(without_query(urls.split(without_fragment(target))[2])),
    )
    stem, ending = split_ending(path)
    source = index.source_of(new)
    if source and written.endswith(PROSE_SUFFIXES):
        ending = f"/{source.path.name}" if is_folder_page(source.path) else source.path.suffix
        below = unquote(_relative(stem + ending, start)).lstrip("./")
        if not source.path.as_posix().endswith(f"/{below}"):
            raise UnsureError("the source file of the new address is not certain")
    elif written != built and ending == built:
        ending = written
    elif not written and stem != old_stem and source and not is_folder_page(source.path):
        ending = ""
    path = stem + ending
    return (path[len(start) - 1 :] or "/" if old.startswith("/") else _relative(path, start)) + query_suffix(new)


def _path_to_source(place: Place, old: str, new: str, index: SourceIndex) -> str:
    source = index.source_of(new)
    if not source or "?" in new or old.startswith("/") or not old.lower().endswith(PROSE_SUFFIXES):
        raise UnsureError("the source file of the new address is not certain")
    return path_between(place, source.path)


def _as_the_generator_needs(place: Place, old: str, from_page: str) -> str:
    """MkDocs and Sphinx look for an image from the source file, and Hugo from the page."""
    folder = place.file.path.parent
    renamed = posixpath.join(posixpath.dirname(old), posixpath.basename(from_page))
    if renamed != old and os.path.isfile(folder / unquote(renamed)):
        return renamed
    is_beside_source = from_page.startswith("../") and os.path.isfile(folder / unquote(from_page).removeprefix("../"))
    has_same_folder = posixpath.normpath(renamed) == posixpath.normpath(from_page)
    if (is_beside_source and not has_same_folder) or {"_images", "_downloads"} & set(from_page.split("/")):
        raise UnsureError("generators differ on where this path starts")
    return from_page


def _relative(target: str, page: str) -> str:
    """Both are paths from the root, perhaps with a query."""
    path, query = without_query(target), query_suffix(target)
    if "//" in path:
        return target
    folder, _, name = path.rpartition("/")
    way = posixpath.relpath(folder + "/", without_query(page).rpartition("/")[0] + "/")
    return ((name or "./") if way == "." else f"{way}/{name}") + query
