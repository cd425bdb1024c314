"""Finds the redirect rules of a built folder, and what its project shows of the host."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from sitecrawl.core import files, urls
from sitecrawl.core.errors import OptionError
from sitecrawl.core.redirect_rules import RedirectRules
from sitecrawl.core.redirect_rules.hosts import NETLIFY_FILE, REDIRECTS_FILE, Cloudflare, Host, Netlify
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.core.textfiles import read_text

_CLOUDFLARE_FILES = ("wrangler.toml", "wrangler.json", "wrangler.jsonc", "_routes.json")
_SCRIPT_WITHOUT_SITE = lazy_regex(r'(?!.*(?:assets|pages_build_output_dir)).*\bmain"?\s*[=:]', re.DOTALL)


def rules_of(folder: Path, base: str | None) -> RedirectRules | None:
    """Return the folder's rules, or None if nothing points to either host. Unless one is shown, both are taken."""
    project, problem = _project_folders(folder), None
    try:
        settings = _netlify_settings(folder, project)
    except tomllib.TOMLDecodeError as error:
        settings, problem = {}, str(error)
    name = urls.host_of(base) if base else ""
    is_netlify, is_cloudflare = name.endswith(".netlify.app"), name.endswith((".pages.dev", ".workers.dev"))
    if not (is_netlify or is_cloudflare):
        texts = (_text(place / file) for place in project for file in _CLOUDFLARE_FILES)
        is_netlify = settings is not None
        is_cloudflare = any(text and not _SCRIPT_WITHOUT_SITE.match(text) for text in texts)
    if not (is_netlify or is_cloudflare or os.path.isfile(folder / REDIRECTS_FILE)):
        return None
    hosts: list[Host] = [Netlify(), Cloudflare(has_404_page=os.path.isfile(folder / "404.html"))]
    if is_netlify != is_cloudflare:
        hosts = hosts[:1] if is_netlify else hosts[1:]
    tables = (settings or {}).get("redirects")
    configured = (Netlify.read_table(*each) for each in enumerate(tables if isinstance(tables, list) else (), 1))
    return RedirectRules(_text(folder / REDIRECTS_FILE), hosts, list(filter(None, configured)), problem)


def _project_folders(folder: Path) -> list[Path]:
    """Return the folder and those above it, up to its repository, the working folder, or else its parent."""
    working = Path.cwd().resolve()
    top = files.repository_of(folder) or (working if working in folder.parents else folder.parent)
    return [place for place in (folder, *folder.parents) if place.is_relative_to(top)]


def _netlify_settings(folder: Path, project: list[Path]) -> dict[str, Any] | None:
    """Return the nearest netlify.toml, unless there is none or it publishes another folder."""
    path = next(filter(os.path.isfile, (place / NETLIFY_FILE for place in project)), None)
    if not path:
        return None
    settings = tomllib.loads(_text(path))
    match settings:
        case {"build": {"publish": str(publish), **build}} if path.parent != folder:
            bases = (path.parent, path.parent / str(build.get("base", "")).strip("/"), project[-1])
            if all(Path(os.path.realpath(base / publish.strip("/"))) != folder for base in bases):
                return None
    return settings


def _text(path: Path) -> str:
    # The host does not refuse a file for a comment in another encoding.
    return read_text(path, OptionError, errors="replace") if os.path.isfile(path) else ""
