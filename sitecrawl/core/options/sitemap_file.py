"""A sitemap on disk as the start. It stands for other options, which then crawl the site that it names."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sitecrawl.core import files, urls
from sitecrawl.core.errors import OptionError


def instead_of_sitemap_file(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that take the place of a start which is a sitemap on disk; none for any other start."""
    starts = chosen.get("start", ())
    path = Path(os.path.expanduser(starts[0] if len(starts) == 1 else "."))
    if not os.path.isfile(path) or path.name.lower().endswith(files.DOCUMENTS):
        return {}
    from sitecrawl.core.address_list.reading import read_sitemap_file

    sitemap = read_sitemap_file(path)
    listed = list(filter(None, map(urls.normalize, sitemap.entries)))
    if not listed:
        return {}
    if sitemap.problem:
        raise OptionError(f"The sitemap {path} {sitemap.problem}.")
    if sitemap.is_index:
        return {"start": listed[:1], "more_sitemaps": tuple(listed[1:])}
    if "list" in chosen:
        raise OptionError(f"The sitemap {path} is itself a list, so it does not go with the list option.")
    root = f"{urls.origin_of(listed[0])}/"
    return {"start": [root], "list": path, "has_start_page": root in listed, "sitemap": chosen.get("sitemap", "off")}
