"""How an option is declared. The options themselves are in declared.py."""

from collections.abc import Callable
from dataclasses import field
from enum import Flag
from typing import Any, NamedTuple

from sitecrawl.core.options import values


class Redo(Flag):
    """What a job must do again when it is run with another value of an option. Combine them with `|`."""

    NOTHING = 0
    LEFT_OUT = 1
    """Try again the URLs that were skipped, cut short or refused."""
    CACHED_PAGES = 2
    """Download pages afresh, and not reuse the last round's when the server answers 304."""
    ALL_PAGES = 4 | CACHED_PAGES
    """Also read again the pages that this round has already read."""


def _unchanged(value: object) -> object:
    return value


class Declaration(NamedTuple):
    default: Any
    read: Callable[[object], Any]
    """Checks and converts one value as it was given; see values.py."""
    metavar: str
    help: str
    repeatable: bool = False
    commas: bool = False
    """Whether one occurrence may hold several values, with commas between them."""
    secret: bool = False
    """Whether the value must never be shown or written down."""
    redo: Redo = Redo.NOTHING
    compare_by: Callable[[Any], object] = _unchanged
    """Gives the part of a value that matters for `redo`. Its repr must be the same in every process."""

    @property
    def is_switch(self) -> bool:
        return self.read is values.switch


def option(default: Any, read: Callable[[object], Any], metavar: str, help: str, **traits: Any) -> Any:
    """Declare a field of `Options`. `traits` are the optional fields of `Declaration`."""
    if traits.get("secret"):
        # Even a digest of a password could be guessed from, so a job knows only whether one was given.
        traits["compare_by"] = bool
    declaration = Declaration(default, read, metavar, help, **traits)
    return field(default=default, repr=not declaration.secret, metadata={"declaration": declaration})


def switch(default: bool, help: str, **traits: Any) -> Any:
    """Declare an option that is true or false."""
    return option(default, values.switch, "true|false", help, **traits)


def choice(help: str, *allowed: str, **traits: Any) -> Any:
    """Declare an option that is one of some words. The first is the default."""
    default = allowed[0]
    return option(default, values.choice(*allowed), "|".join(allowed), f"{help} Default: {default}.", **traits)
