"""Options that are not typed with the command: sitecrawl.toml and the environment."""

import os
import re
from pathlib import Path

from sitecrawl.core import urls
from sitecrawl.core.errors import OptionError
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.core.textfiles import read_text

DEFAULT_CONFIG = Path("sitecrawl.toml")
_CERTIFICATE = lazy_regex(r"-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----")
ORIGIN_BOUND = ("header", "auth", "cookies")
_FOR_ANY_SITE = ("webhook", "hostheader")


def read_config(path: Path) -> dict[str, object]:
    import tomllib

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


def read_authorities(path: Path) -> str:
    import ssl

    # A file with a key in it too must not pass that on.
    certificates = "\n".join(_CERTIFICATE.findall(re.sub(r"\s*\n\s*", "\n", read_text(path, OptionError))))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ssl.SSLError, ValueError, TypeError):
        raise OptionError(f"Bad value for cacert: {path} holds no PEM certificate.") from None
    return certificates


def secrets_for(origin: str) -> tuple[dict[str, object], list[str]]:
    """The environment's secrets if they are meant for `origin`, and a notice if some are not used."""
    found: dict[str, object] = {name: value for name in ORIGIN_BOUND if (value := _variable(name))}
    for_any_site: dict[str, object] = {name: value for name in _FOR_ANY_SITE if (value := _variable(name))}
    meant_for = urls.normalize(_variable("origin") or "")
    if not found or (meant_for and urls.origin_of(meant_for) == origin):
        return found | for_any_site, []
    names = " and ".join(f"SITECRAWL_{name.upper()}" for name in found)
    return for_any_site, [f"Not using {names}, because SITECRAWL_ORIGIN is not {origin}."]


def _variable(name: str) -> str | None:
    return os.environ.get(f"SITECRAWL_{name.upper()}")
