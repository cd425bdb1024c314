"""Tells from an address whether it would do something, and which others would do the same."""

import re
from urllib.parse import parse_qsl, unquote

from sitecrawl.core import families, urls
from sitecrawl.core.addresses import path_of, query_of, split_query, without_query
from sitecrawl.core.system.lazy_regex import lazy_regex

_DESTRUCTIVE = frozenset(("delete", "del", "remove", "destroy", "purge", "trash", "erase"))
_PLAIN = _DESTRUCTIVE | frozenset(
    """
    edit revert rollback undo restore undelete untrash discard rename watch unwatch subscribe unsubscribe unfollow
    approve unapprove reject publish unpublish activate deactivate enable disable uninstall unlock unblock unban
    revoke toggle vote upvote downvote unlike unstar unflag unpin unspam unarchive reopen dismiss impersonate
    masquerade markread flush regenerate resend
    """.split()  # noqa: SIM905
)
"""Words that name an action wherever they stand alone."""
_AMBIGUOUS = frozenset(
    """
    add new create save update upgrade install reset clear empty cancel close lock block ban flag spam like star
    follow pin mark move copy clone duplicate merge accept decline confirm join leave hide archive protect patrol
    send retry run stop restart rebuild sync import submit assign resolve switch set
    """.split()  # noqa: SIM905
)
"""Words that also name ordinary pages, like /docs/install. They count beside an id, or in the name of a script."""
_ALL = _PLAIN | _AMBIGUOUS
_OFTEN_A_FILTER = frozenset(("new", "archive", "run", "stop", "set", "star", "block", "copy"))
# Short words would match too much: "address", "banner", "settings".
_PREFIXES = sorted(_PLAIN - {"del"} | {"mark", "save", "spam", "reset", "update", "create"})
# As in "markpatrolled" and "editwidget", but not "market", "editor" or "published".
_VERB_AND_OBJECT = lazy_regex(rf"(?:{'|'.join(_PREFIXES)})(?!or|ion|ing|e[drt]|able|list|down|up)[a-z]{{3,}}")
_OF_EVERYTHING = ("all", "cart", "basket", "cache")

_DISPATCHER = lazy_regex(r"(?:.*action|act|a|do|op|operation|cmd|command|task|mode|fn|func|_?method|event)\d?")
_ROUTERS = ("q", "r", "route", "path", "_route", "rest_route")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall
_IS_ID = re.compile(r"\d+|[\da-f-]{24,}").fullmatch
_IS_WORD = re.compile(r"(?:[A-Za-z_.-]|%[89A-F][\dA-F])+").fullmatch
_DATE = lazy_regex(r"/(?:19|20)\d\d(?:/\d\d?){1,2}(?=/)")
_SCRIPT_ENDINGS = ("php", "asp", "aspx", "ashx", "jsp", "do", "action", "cgi", "pl", "cfm")
_FILE = lazy_regex(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|m?js|map|woff2?|[ot]tf|eot|mp[34]|webm|ogg|pdf)$", re.IGNORECASE
)
_LONGEST_COMMAND = 3
_TITLE = lazy_regex(r"/[a-z]+/([^/?a-z\d][^/?]*)$")


def named_action(url: str, start: str) -> str | None:
    """Return the word by which `url` names an action, if it does. The folders it shares with `start` do not count."""
    path, query = split_query(urls.split(url)[2])
    start_path = path_of(start)
    if not query and title_in(url) and not any(map(_IS_ID, _segments(path))):
        path = path.rpartition("/")[0]
    return _in_path(path, bool(query), start_path) or _in_query(query)


def title_in(url: str) -> str:
    """Return the last part of an address such as /wiki/Delete. A capital after a folder without one is a person's."""
    found = _TITLE.search(unquote(url))
    return found[1] if found and found[1][0].isupper() and "." not in found[1] else ""


def family_of(url: str) -> str:
    """Return the shape that addresses share which do the same to different things: `/tasks/*?do=close&list=*`.

    Unlike `families.shape_of`, it keeps the words in a query, since one may show what the next deletes.
    """
    parameters = (
        f"{name}={value if _IS_WORD(value) else families.ANY}" if value else name
        for name, value in families.parameters_as_written(url)
    )
    query = "&".join(parameters)
    return families.path_shape(url) + (f"?{query}" if query else "")


def kin_of(family: str) -> str | None:
    """Return what families share whose last word may be a name: `/follow/<>` for `/follow/ann`."""
    folder = family.rstrip("/").rpartition("/")[0]
    return f"{folder}/{families.ANY_WORD}" if folder and "?" not in family and families.ANY not in family else None


def pattern_for(family: str) -> str:
    """Return a regular expression that is found in the URLs of a family."""
    path, query = split_query(family)
    parameters = "[&;]+".join(map(_parameter_pattern, query.split("&")))
    return _path_pattern(path) + (rf"\?{parameters}&?$" if query else r"\??$")


def pattern_for_many(alike: list[str]) -> str:
    """Return one for families that have one query on many paths, or that combine parameters on one path."""
    path, query = split_query(alike[0])
    if all(query_of(family) == query for family in alike):
        return pattern_for(f"?{query}").removeprefix(_path_pattern(""))
    parameters = sorted({_parameter_pattern(each) for family in alike for each in query_of(family).split("&")})
    # Atomic, since several may match one parameter, and a near miss would try all the ways.
    return _path_pattern(path) + rf"\?(?>(?:{'|'.join(parameters)})(?:[&;]+|$))+$"


def _path_pattern(shape: str) -> str:
    return "//[^/]+" + _escaped(shape, r"[^/?]*\d[^/?]*")


def _parameter_pattern(shape: str) -> str:
    return _escaped(shape, "[^&;]*") + ("" if "=" in shape else "=?")


def _escaped(shape: str, value: str) -> str:
    return value.join(re.escape(part).replace("\\-", "-") for part in shape.split(families.ANY))


def is_command(label: str) -> bool:
    """Return whether a link's whole text is a command, like "Dismiss"."""
    return label.lower() in _PLAIN


def is_file(url: str) -> bool:
    """Return whether the path ends like that of an image, a script or another file that is only ever read."""
    return bool(_FILE.search(without_query(url)))


def _in_path(path: str, has_query: bool, start_path: str = "") -> str | None:
    segments, shared = _segments(path), 0
    for ours, theirs in zip(segments, _segments(start_path), strict=False):
        if ours != theirs:
            break
        shared += 1
    if is_file(path):
        verbs = (each.lower().partition("_")[0] for each in segments[shared:-1])
        return next((verb for verb in verbs if verb in _DESTRUCTIVE), None)
    for index in range(shared, len(segments)):
        beside_id = any(map(_IS_ID, segments[max(0, index - 1) : index + 2]))
        if index and segments[index - 1].lower() in _OF_EVERYTHING and segments[index].lower() in ("clear", "empty"):
            return segments[index].lower()
        word = _in_segment(segments[index], beside_id, has_query)
        if word:
            return word
    return None


def _segments(path: str) -> list[str]:
    """The parts of a path, without a date, whose numbers are no ids."""
    return [unquote(part).partition(";")[0] for part in _DATE.sub("", path).split("/") if part]


def _in_segment(segment: str, beside_id: bool, has_query: bool) -> str | None:
    """A slug such as "delete-a-branch" is prose. A name such as "delete_comment" or "post-new.php" is code."""
    name, _, ending = segment.partition(".")
    is_script = ending.lower() in _SCRIPT_ENDINGS
    if ending and not (is_script or beside_id or has_query):
        return None
    words = _words_of(name)
    if not words or len(words) > _LONGEST_COMMAND:
        return None
    if is_script:
        return _command_among(words, _ALL - {"archive"})
    if name.isalpha() and len(words) == 1:
        if beside_id:
            return _command_among(words, _ALL - {"archive", "run"})
        return words[0] if words[0] in _PLAIN else None
    if len(words) == 2 and words[0] in _PLAIN | {"clear", "empty"} and words[1] in _OF_EVERYTHING:
        return words[0]
    is_code = "-" not in name and name[0].islower()
    if is_code or (len(words) == 2 and (beside_id or has_query)) or words[0] == "mark":
        known = _PLAIN | {"mark"} if "read" in words else _PLAIN
        return next((word for word in (words[0], words[-1]) if word in known), None)
    return None


def _in_query(query: str) -> str | None:
    for name, value in parse_qsl(query.replace(";", "&"), keep_blank_values=True):
        word = _in_name(name)
        if not word and _DISPATCHER.fullmatch(name.lower().rstrip("]")):
            word = _command_among(_words_of(value), _ALL - {"archive"})
        if not word and name in _ROUTERS and "/" in value:
            word = _in_path(value, has_query=True)
        if word:
            return word
    return None


def _in_name(name: str) -> str | None:
    """As in ?delete=7, ?remove_item=7, ?do[save]=1 and ?add-to-cart=7."""
    words = _words_of(name)
    if len(words) == 1:
        is_verb = words[0] in _ALL and words[0] not in _OFTEN_A_FILTER
        return words[0] if is_verb or _VERB_AND_OBJECT.fullmatch(words[0]) else None
    if words and _DISPATCHER.fullmatch(words[0]):
        return _command_among(words[1:], _ALL)
    return next((word for word in words if word in _PLAIN or word in ("add", "mark")), None)


def _command_among(words: list[str], known: frozenset[str]) -> str | None:
    return next((word for word in words if word in known or _VERB_AND_OBJECT.fullmatch(word)), None)


def _words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS(name)]
