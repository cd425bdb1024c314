"""Chooses between a crawl and a command, and turns errors into exit statuses."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise

from sitecrawl.cli.commands import COMMANDS
from sitecrawl.core.errors import CrawlError
from sitecrawl.core.options import DECLARED
from sitecrawl.core.options.values import SWITCH_WORDS
from sitecrawl.engine.console import Terminal
from sitecrawl.reports import exit_status


def dispatch(argv: Sequence[str] | None) -> int:
    """Do what the words after `sitecrawl` ask, and return the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if names_a_command(words) else "crawl"
    if argv is None and command != "crawl":
        gc.enable()  # a crawl does this once it has loaded
    try:
        # Imported only now, so that no command waits for another's libraries.
        status: int = import_module(f"sitecrawl.cli.{command}").main(words)
    except CrawlError as error:
        Terminal().fail(error)
        return exit_status.FAILED
    return status


def names_a_command(words: Sequence[str]) -> bool:
    """Return whether the first word is a command, and not a folder or host of the same name.

    It is one if --help follows, or a word that is neither an option nor a crawl option's value.
    """
    if not words or words[0] not in COMMANDS:
        return False
    for previous, word in pairwise(words):
        if word in ("-h", "--help"):
            return True
        if not word.startswith("-") and not _is_value_of(previous, word):
            return True
    return False


def _is_value_of(flag: str, word: str) -> bool:
    option = DECLARED.get(flag.removeprefix("--")) if flag.startswith("--") else None
    if option is None:
        return False
    return word.lower() in SWITCH_WORDS if option.is_switch else True
