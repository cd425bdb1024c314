"""Installs sitecrawl's Scrapy components for a SiteSpider, and takes them out for any other spider."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings, default_settings

from sitecrawl import settings as project
from sitecrawl.engine.components import has_run

_FOR_THE_PROJECT = ("ADDONS", "BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "LOG_LEVEL")
_OF_THE_RUNNER = ("SETTINGS_MODULE", "TWISTED_REACTOR", "TWISTED_REACTOR_ENABLED")
_FOR_SITE_SPIDER: dict[str, Any] = {
    name: value for name, value in vars(project).items() if name.isupper() and name not in _FOR_THE_PROJECT
}


def install_components(settings: BaseSettings) -> None:
    """Lay sitecrawl.settings beneath the user's own settings."""
    for name, value in _FOR_SITE_SPIDER.items():
        if isinstance(value, dict):
            # Scrapy lays a user's table over the _BASE one, and `-s` replaces only the former.
            base = {**settings.getdict(f"{name}_BASE"), **value}
            settings.set(f"{name}_BASE", base, priority="spider")
        elif settings.getpriority(name) == SETTINGS_PRIORITIES["default"]:
            settings.set(name, value, priority="addon")


def are_ours_alone(settings: BaseSettings) -> bool:
    """Return whether the settings are what `install_components` leaves when a user has set none."""
    plain = Settings()
    plain.setmodule(project)
    install_components(plain)
    changed = (name for name in map(str, settings) if settings.getpriority(name) and name not in _OF_THE_RUNNER)
    return all(settings[name] == plain[name] for name in changed)


class PlainScrapyForOthers:
    """An add-on that gives `scrapy shell`, the worker and other spiders of the project Scrapy's own components."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if has_run(self._crawler):
            return
        for name, value in _FOR_SITE_SPIDER.items():
            priority = settings.getpriority(name) or 0
            if isinstance(value, dict):
                settings.set(name, _without_ours(name, settings.getdict(name)), priority)
            elif settings[name] == value:
                settings.set(name, getattr(default_settings, name), priority)


def _without_ours(name: str, table: dict[Any, Any]) -> dict[Any, Any]:
    ours = _FOR_SITE_SPIDER[name]
    kept = {key: value for key, value in table.items() if key not in ours or ours[key] != value}
    # The extensions stay off, so that no spider of this project listens on a port.
    return {**dict.fromkeys(ours), **kept} if name == "EXTENSIONS" else kept
