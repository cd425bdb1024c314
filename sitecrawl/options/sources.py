"""Options that are not typed with the command: sitecrawl.toml and the environment."""

import os
import tomllib
from pathlib import Path

from sitecrawl import urls
from sitecrawl.errors import OptionError
from sitecrawl.textfiles import read_text

DEFAULT_CONFIG = Path("sitecrawl.toml")
_ORIGIN_BOUND = ("header", "auth", "cookies")


def read_config(path: Path) -> dict[str, object]:
    try:
        table = tomllib.loads(read_text(path, OptionError))
    except tomllib.TOMLDecodeError as error:
        raise OptionError(f"{path} is not valid TOML: {error}.") from None
    config: dict[str, object] = {}
    for key, value in table.items():
        name = key.strip().lower()
        if name in config:
            raise OptionError(f"{path} sets {name} twice.")
        config[name] = value
    return config


def secrets_for(origin: str) -> tuple[dict[str, object], list[str]]:
    """The environment's secrets if they are meant for `origin`, and a notice if some are not used."""
    found: dict[str, object] = {
        name: value for name in _ORIGIN_BOUND if (value := os.environ.get(f"SITECRAWL_{name.upper()}"))
    }
    meant_for = urls.normalize(os.environ.get("SITECRAWL_ORIGIN", ""))
    if not found or (meant_for and urls.origin_of(meant_for) == origin):
        return found, []
    names = " and ".join(f"SITECRAWL_{name.upper()}" for name in found)
    return {}, [f"Not using {names}, because SITECRAWL_ORIGIN is not {origin}."]
