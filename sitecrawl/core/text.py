"""Keeps text from a site or a user harmless where it is shown."""

from urllib.parse import quote

from sitecrawl.core.system.lazy_regex import lazy_regex

_CONTROL = lazy_regex("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LOG_COMMAND = lazy_regex(r"##\w*\[|^\s*:(?=:)")


def printable(text: str) -> str:
    """Percent-encode whatever could move a cursor, end a line or make XML invalid."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: quote(match[0], errors="replace"), text)


def log_safe(line: str) -> str:
    """Like `printable`, and break up what a CI runner would obey: `##[` anywhere, or `::` at the start."""
    return _LOG_COMMAND.sub(lambda match: match[0][:-1] + quote(match[0][-1]), printable(line))


def how_sure(evidence: str | None) -> str:
    """Return the words that follow a suggestion."""
    return f"(evidence: {evidence})" if evidence else "(a guess)"


def counted(number: int, noun: str) -> str:
    """Return, for example, "1 page" or "1,200 addresses"."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def shortened(text: str, most: int = 200) -> str:
    return text if len(text) <= most else f"{text[: most * 3 // 4]}...{text[-most // 5 :]}"


def spoken_time(timestamp: str) -> str:
    return timestamp.replace("T", " at ").replace("Z", " UTC")
