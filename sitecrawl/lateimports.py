"""Spares the command the parts of Scrapy's and jsonschema's imports that it has no use for, a fifth of its start."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

# Scrapy imports these for Twisted's reactor, TLS and HTTP, and to guess encodings, with the functions that it names.
_PUT_OFF = {
    "charset_normalizer": ("from_bytes",),
    "scrapy.utils.versions": ("get_versions",),
    "twisted.internet.asyncioreactor": (),
    "twisted.web.http": (),
}
# jsonschema takes these if it finds them, to check the keyword `format`, which our schemas do not use.
_HIDDEN = ("isoduration", "jsonpointer", "rfc3987", "webcolors")


class _StandIn(ModuleType):
    """Imports the real module when something in it is used."""

    def __init__(self, name: str, functions: Iterable[str]) -> None:
        super().__init__(name)
        for function in functions:
            setattr(self, function, partial(self._call, function))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)  # the import system asks for `__path__`
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)

    def _call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        return self.__getattr__(function)(*args, **kwargs)


@contextmanager
def sparing() -> Iterator[None]:
    """Only for a process of our own: a jsonschema that is imported in here checks fewer formats for good."""
    entries: dict[str, Any] = {name: _StandIn(name, functions) for name, functions in _PUT_OFF.items()}
    entries |= dict.fromkeys(_HIDDEN)
    for name, entry in entries.items():
        sys.modules.setdefault(name, entry)
    try:
        yield
    finally:
        for name, entry in entries.items():
            if sys.modules.get(name) is entry:
                sys.modules.pop(name, None)
