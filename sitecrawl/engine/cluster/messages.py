"""What passes through Redis: JSON objects with a version. No secret option is ever among it."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

import orjson

from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.options.resolve import for_worker
from sitecrawl.core.records import Document, FetchResult, Media, NetworkError, Reason, Truncation
from sitecrawl.core.version import __version__

VERSION = 1
Message = dict[str, Any]

_AS_THEY_ARE = (
    *("start", "timeout", "retries", "concurrency", "useragent", "insecure", "allowprivate", "external", "robots"),
    *("maxsize", "maxrepeat", "render", "rendermethods", "waitfor", "unsafe"),
)


def encode(message: Mapping[str, Any]) -> bytes:
    return orjson.dumps({"version": VERSION, **message}, default=list)


def decode(data: bytes | None) -> Message | None:
    """None for what is not a message of this version."""
    try:
        message = orjson.loads(data or b"")
    except ValueError:
        return None
    return message if isinstance(message, dict) and message.get("version") == VERSION else None


class RequestSerializer:
    """For scrapy-redis, whose default is pickle. A request is its meta and nothing else."""

    @staticmethod
    def dumps(request: Mapping[str, Any]) -> bytes:
        return encode(request["meta"]["message"])

    loads = staticmethod(decode)


def settings_message(options: Options, robots: Mapping[str, str]) -> Message:
    plain = {name: getattr(options, name) for name in _AS_THEY_ARE}
    plain["exclude"] = [pattern.pattern for pattern in options.exclude]
    plain["allow"] = [pattern.pattern for pattern in options.allow]
    plain["remap"] = [f"{old}={new}" for old, new in options.remap]
    # The coordinator sets the pace. With `auto` it needs exact response times from the workers.
    plain["delay"] = "auto" if options.adapts_pace else 0
    return {
        "release": __version__,
        "options": plain,
        "authorities": options.authorities,
        "needs_login": options.logged_in,
        "needs_headers": [[header.roots[-1], header.name.title()] for header in options.hostheader],
        "robots": robots,
    }


def options_from(settings: Message) -> Options:
    """With the worker's own secrets, if its environment has any for this origin."""
    known = (*_AS_THEY_ARE, "exclude", "allow", "remap", "delay")
    given = {name: value for name in known if (value := settings["options"].get(name)) is not None}
    return for_worker(given, settings["authorities"])


def result_message(result: FetchResult) -> Message:
    return {
        **result._asdict(),
        "document": result.document and result.document.to_plain(),
        "body": b64encode(result.body).decode(),
    }


def result_from(plain: Message) -> FetchResult:
    network_error, media, truncation, document = (
        plain["network_error"],
        plain["media"],
        plain["truncation"],
        plain["document"],
    )
    typed = {
        "network_error": network_error and NetworkError(Reason(network_error[0]), *network_error[1:]),
        "media": media and Media(media),
        "truncation": truncation and Truncation(truncation),
        "document": document and Document.from_plain(document),
        "body": b64decode(plain["body"]),
    }
    return FetchResult(**{**plain, **typed})


def spec_from(plain: Message) -> FetchSpec:
    return FetchSpec(**{**plain, "body": Body(plain["body"])})
