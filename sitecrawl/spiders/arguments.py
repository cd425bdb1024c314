"""Turns a spider's arguments, attributes and settings into options."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from inspect import Parameter, signature
from pathlib import Path

from scrapy import Spider
from scrapy.settings import BaseSettings

from sitecrawl.core import urls
from sitecrawl.core.errors import OptionError
from sitecrawl.core.options import DECLARED, Options, resolve, values
from sitecrawl.engine.scrapy_settings import option_defaults
from sitecrawl.sources.project import with_project


def taken_by_init(spider: type[Spider], arguments: Mapping[str, object]) -> dict[str, object]:
    """Return the arguments without the options that the spider's `__init__` has no parameter for."""
    parameters = signature(spider.__init__).parameters
    takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())
    return {name: value for name, value in arguments.items() if takes_any or name in parameters or name not in DECLARED}


def refuse_unknown(given: Iterable[str], own: Sequence[str]) -> None:
    """Raise OptionError for a name that is no option. `own` are the attributes that a subclass has added."""
    for name in given:
        if name not in DECLARED and own:
            nearest = values.hint(name, [*DECLARED, *own])
            raise OptionError(f"{name} is neither an option nor an attribute that the spider declares{nearest}.")


def options_for(
    spider: Spider, settings: BaseSettings, given: Mapping[str, object], defaults: Mapping[str, object], linkitems: bool
) -> Options:
    """Return checked options, or raise OptionError. `defaults` and `linkitems` are those of the way in."""
    from_settings = option_defaults(settings)
    # With `jobs_dir`, Scrapyd forces a JOBDIR named after the job, which the next run would not find.
    if Path(str(from_settings.get("jobdir"))).parts[-2:] == (spider.name, getattr(spider, "_job", None)):
        del from_settings["jobdir"]
    start_urls = start_urls_of(spider)
    if start_urls and given.get("start") is None:
        given = {**given, "start": start_urls[0]}
    # Only `crawl()` brings defaults. `scrapy crawl` is run in a Scrapy project, whose own README is not what is meant.
    find_project = partial(with_project, or_markdown=bool(defaults))
    return resolve(given, {"failon": "never", "linkitems": linkitems, **from_settings, **defaults}, find_project)


def start_urls_of(spider: Spider) -> Sequence[str]:
    start_urls: str | Sequence[str] = spider.start_urls
    return [start_urls] if isinstance(start_urls, str) else list(start_urls)


def further_starts(spider: Spider, options: Options) -> list[str]:
    """Return the start URLs after the first, parsed. Raises OptionError for one outside the search space."""
    start_urls = start_urls_of(spider)
    if not start_urls or options.typed.get("start") != start_urls[0]:
        return []
    parsed = []
    for typed in start_urls[1:]:
        url = urls.normalize(typed)
        if not url or options.secrets.masked_url(url) not in options.scope:
            shown = urls.without_credentials(typed)
            raise OptionError(f"start_urls holds {shown}, which is outside {options.scope}; a crawl covers one site.")
        parsed.append(options.secrets.given(url))
    return parsed
