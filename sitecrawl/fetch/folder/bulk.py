"""Reads and parses a folder's files in batches, mostly in other processes."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from sitecrawl.core import files, folders
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult
from sitecrawl.fetch.folder.responses import file_response
from sitecrawl.fetch.results import before_parsing, parse_input_for, result_of
from sitecrawl.fetch.specs import spec_of
from sitecrawl.parse.readers import try_to_read, with_document
from sitecrawl.parse.workers.job import SAFE_SIZE, WORK_OF_ANY_PAGE, Job, seconds_allowed

_LARGEST = 4 << 20
_MOST_READ_AHEAD = 8 << 20

_read_ahead: list[tuple[FetchSpec, FetchResult]] = []
"""Filled only in the child process that had the head start."""


def is_read_in_bulk(options: Options) -> bool:
    """Return whether the options leave the order and the pace free, and every file's result is the file's alone."""
    has_order = options.has_limit or options.maxvariants is not None or options.robots == "obey"
    has_secrets = options.logged_in or options.hostheader or options.secrets
    return bool(options.folder) and not (has_order or has_secrets or options.fixed_delay or options.extract)


def bulk_file(options: Options, url: str) -> tuple[str, int] | None:
    """Return the path and size of the file at `url`, or None if it is not to be read in bulk.

    What may take long or much memory gets a job of its own, so that it costs no other file its result.
    """
    path = folders.path_at(options, url)
    if not path or ("pdf" in options.also_reads and not path.endswith(files.HTML + files.MARKDOWN)):
        return None
    try:
        size = os.stat(path).st_size
    except OSError:
        return None
    return (path, size) if size <= _LARGEST else None


def reading(batch: Sequence[tuple[FetchSpec, str, int]]) -> Job[list[FetchResult]]:
    """Return the job of reading files, each given by its spec, path and size."""
    sizes = [size for _spec, _path, size in batch]
    seconds = 0 if max(sizes) <= SAFE_SIZE else seconds_allowed(sum(sizes), audit=batch[0][0].audit)
    return Job(_read_all, (batch,), sum(sizes) + len(sizes) * WORK_OF_ANY_PAGE, seconds)


def read_ahead(options: Options, is_asked: Callable[[], bool]) -> None:
    """Read pages until the crawl asks for them, which it does once its own process has started up.

    No link has led to them yet, so their addresses are guesses. A wrong one costs only this idle time.
    """
    room = _MOST_READ_AHEAD
    for url, body in _likely_wanted(options):
        path, size = bulk_file(options, url) or (None, 0)
        if path and size <= SAFE_SIZE:
            spec = spec_of(options, url, body, options.scope)
            _read_ahead.append((spec, _read(spec, path)))
            room -= size + WORK_OF_ANY_PAGE
        if room < 0 or is_asked():
            return


def _likely_wanted(options: Options) -> Iterator[tuple[str, Body]]:
    """Yield the URLs of the given documents. Once those are read, yield the others that they link to."""
    start = filter(None, [folders.path_at(options, options.start)])
    for path in dict.fromkeys(chain(start, options.listing.paths(folders.readable_endings(options)))):
        yield folders.url_of(options, path), Body.DOCUMENTS
    documents = [result.document for _spec, result in _read_ahead if result.document and options.takes_files]
    for url in dict.fromkeys(url for document in documents for url in document.links):
        is_document = url.endswith(files.MARKDOWN + files.HTML) and url in options.scope
        if is_document and folders.is_in_folder(options, url) and not folders.is_given(options, url):
            yield url, Body.ANCHORS


def hand_over() -> list[tuple[FetchSpec, FetchResult]]:
    """Return what this process has read ahead, and forget it."""
    read = _read_ahead.copy()
    _read_ahead.clear()
    return read


def _read_all(batch: Sequence[tuple[FetchSpec, str, int]]) -> list[FetchResult]:
    return [_read(spec, path) for spec, path, _size in batch]


def _read(spec: FetchSpec, path: str) -> FetchResult:
    response = file_response(path, spec)
    result = before_parsing(spec, response, result_of(spec.url, response))
    if not spec.is_parsed(result.media):
        return result
    parse_input = parse_input_for(spec, response, result)
    return with_document(result, parse_input, try_to_read(parse_input, response.body))
