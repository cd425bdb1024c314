"""Turns what a user gave into checked options."""

import json
import os
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sitecrawl.core import files, urls
from sitecrawl.core.errors import OptionError
from sitecrawl.core.folders import FOLDER_START
from sitecrawl.core.options import values
from sitecrawl.core.options.declared import DECLARED, Options
from sitecrawl.core.options.extractions import check_names
from sitecrawl.core.options.listed import with_list, without_start
from sitecrawl.core.options.masking import with_secrets_masked, without_keys
from sitecrawl.core.options.sitemap_file import instead_of_sitemap_file
from sitecrawl.core.options.sources import DEFAULT_CONFIG, ORIGIN_BOUND, read_authorities, read_config, secrets_for
from sitecrawl.core.options.start import settle_start
from sitecrawl.core.system.lazy_regex import lazy_regex

_RESERVED_ON_WINDOWS = lazy_regex(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")

ProjectFinder = Callable[[Options], Options]
"""Gives options that have no start a `start` on disk, or raises OptionError."""


def resolve(
    given: Mapping[str, object], defaults: Mapping[str, object] | None = None, with_project: ProjectFinder | None = None
) -> Options:
    """Return checked options, or raise OptionError.

    `given` wins over the environment, that over the config file, and that over the caller's `defaults`.
    """
    given = {name: value for name, value in given.items() if value is not None or name not in DECLARED}
    try:
        return with_secrets_masked(_resolve(given, defaults, with_project))
    except OptionError as error:
        raise OptionError(without_keys(str(error))) from None


def named_reports(given: Mapping[str, object]) -> Path | None:
    """Return the report folder that `given` or the config file names, however wrong their other options are."""
    config = None if "reports" in given else _config_for(_read_all(given))
    table = read_config(config) if config else given
    return _read_all({"reports": table["reports"]}, config)["reports"] if "reports" in table else None


def _config_for(chosen: Mapping[str, Any]) -> Path | None:
    return chosen.get("config") or (DEFAULT_CONFIG if DEFAULT_CONFIG.is_file() else None)


def _resolve(
    given: Mapping[str, object], defaults: Mapping[str, object] | None, with_project: ProjectFinder | None
) -> Options:
    chosen = _read_all(given)
    config = _config_for(chosen)
    from_file = _read_all(read_config(config), config) if config else {}
    merged = {**_read_all(defaults or {}), **from_file, **chosen}
    if merged.get("extract"):
        check_names(merged["extract"])
        merged["audit"] = True
    if "waitfor" in merged and "render" not in merged:
        raise OptionError("The waitfor option is for rendered pages; add --render auto or --render always.")
    merged |= instead_of_sitemap_file(merged)
    starts = merged.pop("start", ())
    options = with_list(Options(**merged, typed=given), chosen=merged)
    has_start = bool(starts or options.list)
    if with_project and not has_start:
        options = with_project(options)
        starts = (options.start,)
    options = without_start(options) if options.list and not starts else settle_start(options, starts, chosen=merged)
    options = replace(options, notices=(*options.notices, *_replaced_lists(chosen, from_file, config)))
    if "action" not in merged and (not has_start or _takes_markdown(options)):
        options = replace(options, action=("faults",))
    if options.cacert:
        options = replace(options, authorities=read_authorities(options.cacert))

    if options.redis and options.folder:
        raise OptionError("A folder is served on this machine only, so it cannot be crawled with redis.")
    options = _with_secrets(options, unless=(*chosen, *ORIGIN_BOUND) if options.checks_only_list else chosen)
    if options.login and not options.auth:
        raise OptionError("The login option needs auth, the user:password to fill in.")
    if options.login and options.redis:
        raise OptionError("Workers cannot log in by form, so login does not go with redis; give them cookies instead.")
    if "reports" not in chosen and "reports" not in from_file:
        # A base that the build shows may change with the next build, and the reports must stay where they are.
        host = urls.host_of(FOLDER_START if options.base_evidence else options.start)
        reports = Path("reports", _folder_name(host))
        options = replace(options, reports=reports, has_default_reports=True)
        if options.folder and not options.takes_files:
            # A generator that builds its whole project, as Eleventy does, makes pages of the last run's reports.
            options = replace(options, ignored=frozenset({options.folder / reports}))
    if options.repeat and not options.jobdir:
        options = replace(options, jobdir=options.default_jobdir)
    return options


def _takes_markdown(options: Options) -> bool:
    return any(any(files.files_in(path, files.MARKDOWN, ignored=options.ignored)) for path in options.files)


def for_worker(given: Mapping[str, object], authorities: str | None) -> Options:
    """A coordinator's options, which no file or folder of the worker's machine may change."""
    read = _read_all(given)
    (start,) = read.pop("start")
    return _with_secrets(Options(**read, start=start, authorities=authorities), unless=())


def _replaced_lists(chosen: Mapping[str, Any], from_file: Mapping[str, Any], config: Path | None) -> list[str]:
    """Return a notice for each list of the config file that loses an entry. Values may be secret, so none is shown."""
    return [
        f"The given {name} replaces the list in {config}; to keep that list's entries, give them too."
        for name, entries in from_file.items()
        if DECLARED[name].repeatable and name in chosen and not set(entries) <= set(chosen[name])
    ]


def _with_secrets(options: Options, unless: Container[str]) -> Options:
    found, notices = secrets_for(options.origin)
    secrets = {name: value for name, value in _read_all(found).items() if name not in unless}
    return replace(options, **secrets, notices=(*options.notices, *notices))


def unknown_option(name: str, where: str = "", dashes: str = "") -> OptionError:
    nearest = values.hint(dashes + name, (dashes + known for known in DECLARED))
    return OptionError(f"Unknown option {dashes}{name}{where}{nearest or '; sitecrawl --help lists them'}.")


def occurrences(name: str, value: object) -> list[object]:
    """The single values in what was given for an option."""
    declaration = DECLARED[name]
    if not declaration.repeatable and name != "start":
        return [value]
    # A pattern may begin with a bracket too, so only a JSON list of strings or statuses is a list.
    if isinstance(value, str) and re.match(r'\s*\[\s*("|\]|\d{3}\s*[,\]])', value):
        try:
            value = json.loads(value)
        except ValueError:
            if name != "exclude":
                raise ValueError("must be one value or a JSON list") from None
    elif name == "known" and isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            raise ValueError("must be a JSON object, or a list of them") from None
    entries = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    if name == "known" and isinstance(value, list | tuple):
        return [table for entry in entries for table in occurrences(name, entry)]
    if declaration.commas:
        return [part for entry in entries for part in str(entry).split(",")]
    return entries


def _read_all(raw: Mapping[str, object], file: Path | None = None) -> dict[str, Any]:
    where = f" in {file}" if file else ""
    read = {}
    for name, value in raw.items():
        if name not in DECLARED:
            raise unknown_option(name, where)
        declaration, entry, parsed = DECLARED[name], value, []
        try:
            for entry in occurrences(name, value):
                if name == "start" and isinstance(entry, os.PathLike):
                    entry = os.fspath(entry)  # noqa: PLW2901
                if file and declaration.read in (values.path, values.file, values.existing):
                    entry = str(file.parent / values.path(entry))  # noqa: PLW2901
                parsed.append(declaration.read(entry))
        except ValueError as error:
            shown = "" if declaration.secret or name == "cookies" else f" {urls.without_credentials(str(entry))!r}"
            raise OptionError(f"Bad value{shown} for {name}{where}: it {error}.") from None
        read[name] = tuple(dict.fromkeys(parsed)) if declaration.repeatable or name == "start" else parsed[0]
    return read


def _folder_name(host: str) -> str:
    name = re.sub(r"[^a-z0-9.-]|^\.|\.$", "_", host)[:200]
    return f"_{name}" if _RESERVED_ON_WINDOWS.match(name) else name
