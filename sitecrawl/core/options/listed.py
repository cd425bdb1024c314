"""Reads the `list` option's file, and sets up a run that has a list but no start."""

from collections.abc import Container
from dataclasses import replace

from sitecrawl.core import urls
from sitecrawl.core.errors import OptionError
from sitecrawl.core.options.declared import Options
from sitecrawl.core.scope import Scope
from sitecrawl.core.text import printable


def with_list(options: Options, chosen: Container[str]) -> Options:
    """Return the options with the entries of their list, if they name one. `chosen` names those that the user set."""
    if not options.list:
        return options
    from sitecrawl.core.address_list.reading import read_list

    listed = read_list(options.list)
    if options.linklimit and "linklimit" not in chosen:
        options = replace(options, linklimit=options.linklimit + len(listed.entries))
    notices = options.notices
    if len(listed.address_columns) > 1:
        checked, other, *_ = map(printable, listed.address_columns)
        notices += (f"Checking the column {checked} of {options.list}, and not the addresses in {other}.",)
    return replace(options, listed=listed, notices=notices)


def without_start(options: Options) -> Options:
    """Return options with an empty search space, so that every entry is checked like an outside link."""
    assert options.listed
    for name in ("auth", "header", "cookies", "login", "searchprefix", "base", "redis"):
        if getattr(options, name):
            raise OptionError(f"The {name} option needs a start besides the list.")
    if options.external == "list":
        raise OptionError("Without a start, external list would leave the whole list unchecked.")
    for entry in options.listed.entries:
        if not urls.normalize(entry.address):
            raise OptionError(f"Line {entry.line} of {options.list} is a path; give the site as the start.")
    first = urls.normalize(options.listed.entries[0].address) or ""
    return replace(options, start=first, scope=Scope(""), has_start_page=False, sitemap="off", soft404="off")
