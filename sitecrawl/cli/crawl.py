"""`sitecrawl URL`: the crawl itself."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from shutil import which
from typing import TYPE_CHECKING, NoReturn

from sitecrawl.cli.commands import overview
from sitecrawl.core.errors import CrawlError, OptionError
from sitecrawl.core.files import asking_git_once
from sitecrawl.core.options import DECLARED, Options, resolve, unknown_option
from sitecrawl.core.options.resolve import named_reports
from sitecrawl.core.options.values import SWITCH_WORDS
from sitecrawl.core.system.garbage import collect_seldom
from sitecrawl.core.system.limits import usable_cores
from sitecrawl.core.version import __version__
from sitecrawl.engine.console import Terminal
from sitecrawl.store.report_folder import SUMMARY

if TYPE_CHECKING:
    from sitecrawl.engine.run import Run
    from sitecrawl.parse.workers.child_process import ChildProcess

_FILES_FOR_A_PROCESS = 100
_DESCRIPTION = "Find a web site's broken links, outgoing links, depth, and pages with no way home."
_EPILOG = """exit status:
  0 done; 1 done, and --failon or --strict was met; 2 could not run, or failed; 130 interrupted"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message[0].upper()}{message[1:]}.")


def main(argv: Sequence[str]) -> int:
    """Crawl as the arguments say, and return the exit status. Raises CrawlError if the crawl fails."""
    try:
        with asking_git_once():
            return _run(argv)
    except CrawlError as error:
        with suppress(CrawlError):
            _withdraw_reports(argv, error)
        raise


def _withdraw_reports(argv: Sequence[str], error: CrawlError) -> None:
    """A CI job goes on to publish the folder that it named, also if the run could not even begin."""
    from sitecrawl.reports.withdrawal import withdraw
    from sitecrawl.store.job import FolderLock

    parser = _Parser(add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    parser.add_argument("--reports")
    parser.add_argument("--config")
    reports = named_reports(vars(parser.parse_known_args(argv)[0]))
    if reports and os.path.exists(reports / SUMMARY):
        lock = FolderLock(reports, "report")
        withdraw(reports, str(error))
        lock.release()


def _run(argv: Sequence[str]) -> int:
    options = resolve(parse_arguments(argv), {"linkitems": False}, _with_project)
    _configure_logging(options.verbose)
    with _early_parsers(options) as parsers:
        from sitecrawl.core.options.command_line import as_flags
        from sitecrawl.engine.run import running

        with running(Terminal(), as_flags(_program())) as run:
            run.parser.adopt(parsers)
            run.boot(options)
            _crawl(run)
    return run.exit_status


def _early_parsers(options: Options) -> AbstractContextManager[list["ChildProcess"]]:
    """Start the processes that read pages. One begins on a folder's files while this one imports the rest."""
    from sitecrawl.fetch.folder.bulk import is_read_in_bulk, read_ahead
    from sitecrawl.parse.workers.child_process import started_early

    if not is_read_in_bulk(options) or not _can_do_without_scrapy(options):
        return started_early(0 if options.redis else 1)  # a coordinator reads no pages
    return started_early(
        min(usable_cores(), 1 + len(options.listing) // _FILES_FOR_A_PROCESS), partial(read_ahead, options)
    )


def _with_project(options: Options) -> Options:
    from sitecrawl.sources.project import with_project  # slow to load, which would hold up the parser process

    return with_project(options)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "sitecrawl",
        usage="%(prog)s [options] [URL | FOLDER | FILE...]",
        description=_DESCRIPTION,
        epilog=f"{overview()}\n\n{_EPILOG}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "url",
        nargs="*",
        metavar="URL",
        help="a URL (https:// is assumed), or folders and files; default: this project",
    )
    parser.add_argument("--version", action="version", version=f"sitecrawl {__version__}")
    for name, option in DECLARED.items():
        parser.add_argument(
            f"--{name}",
            metavar=f"[{option.metavar}]" if option.is_switch else option.metavar,
            action="append" if option.repeatable else "store",
            help=option.help + (" Repeatable." if option.repeatable else ""),
        )
    return parser


def parse_arguments(argv: Sequence[str]) -> dict[str, object]:
    words = list(argv)
    # A switch takes the next word only if that is its value, so `--insecure URL` works.
    for index, (word, following) in enumerate(zip(argv, [*argv[1:], ""], strict=False)):
        option = DECLARED.get(word[2:]) if word.startswith("--") else None
        if option and option.is_switch and following.lower() not in SWITCH_WORDS:
            words[index] = f"{word}=true"
    parsed, unknown = build_parser().parse_known_args(words)
    for word in unknown:
        if word.startswith("-"):
            raise unknown_option(word.lstrip("-").partition("=")[0], dashes="--")
    given = vars(parsed)
    # argparse leaves over the files that follow a later option.
    starts = [*given.pop("url"), *unknown]
    if starts and given["start"]:
        raise OptionError("Give one start URL, and put quotes around a value that holds spaces.")
    if starts:
        given["start"] = starts if len(starts) > 1 else starts[0]
    return {name: value for name, value in given.items() if value is not None}


def _configure_logging(verbose: bool) -> None:
    if verbose:
        logging.basicConfig(level=logging.DEBUG, format="%(asctime)s [%(name)s] %(levelname)s: %(message)s")
    else:
        logging.disable()


def _can_do_without_scrapy(options: Options) -> bool:
    """A browser and a cluster take Scrapy's settings, and `verbose` shows its log."""
    return options.render == "off" and not (options.redis or options.verbose)


def _crawl(run: "Run") -> None:
    if _can_do_without_scrapy(run.options):
        from sitecrawl.engine.direct import crawl_directly

        collect_seldom()
        crawl_directly(run)
        return
    from sitecrawl.engine.runner import WITHOUT_LOG_OR_FEEDS, run_spider
    from sitecrawl.spiders.site import SiteSpider

    collect_seldom()
    if not run.stop.is_requested:
        run_spider(run, SiteSpider, {} if run.options.verbose else WITHOUT_LOG_OR_FEEDS, arguments={})


def _program() -> list[str]:
    """The words with which this process was started, up to the options."""
    words = sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    if os.path.basename(sys.argv[0]) in ("crawler.py", "__main__.py"):
        return words
    is_installed_command = os.path.basename(sys.argv[0]).startswith("sitecrawl")
    return [sys.argv[0]] if is_installed_command and which("sitecrawl") != sys.argv[0] else ["sitecrawl"]
