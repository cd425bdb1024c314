"""Sums up the options of a run, so that the next run can tell what it must redo.

Which options count is said where they are declared, with `redo=`. An option at its default adds
nothing, so declaring a new one does not make existing jobs redo their work.
"""

import hashlib
from collections.abc import Mapping

import ada_url
import selectolax
import tinycss2

from sitecrawl.core.options import DECLARED, Options
from sitecrawl.core.options.declaration import Declaration, Redo
from sitecrawl.core.version import __version__

EXTRACTOR = __version__, selectolax.__version__, ada_url.get_version(), tinycss2.__version__  # type: ignore[no-untyped-call]
"""When this changes, no stored page is reused."""

# Part of format version 1, whose fingerprints hold these values in this order, defaults included.
# Never add to it: that would change the fingerprint of every stored job.
_VERSION_1_ORDER = {
    Redo.LEFT_OUT: (
        *("external", "robots", "useragent", "remap", "allowprivate", "maxdepth", "maxrepeat"),
        *("maxsize", "logged_in", "insecure", "cacert", "fragments", "exclude"),
    ),
    Redo.CACHED_PAGES: ("maxsize", "useragent", "soft404", "render"),
    Redo.ALL_PAGES: ("render",),
}


def deciding_values(options: Options, redo: Redo, declared: Mapping[str, Declaration] = DECLARED) -> tuple[object, ...]:
    """Return the values whose change calls for `redo`."""
    current: dict[str, object] = {"logged_in": options.logged_in}
    changed = set()
    for name, declaration in declared.items():
        if redo in declaration.redo:
            current[name] = declaration.compare_by(getattr(options, name))
            if current[name] != declaration.compare_by(declaration.default):
                changed.add(name)
    original = _VERSION_1_ORDER[redo]
    added_since = sorted(changed.difference(original))
    return *(current[name] for name in original), *((name, current[name]) for name in added_since)


def fingerprint(options: Options, redo: Redo) -> str | None:
    """Return what sums up the options that call for `redo`. For `CACHED_PAGES`, None if no page may be reused."""
    values = deciding_values(options, redo)
    if redo is Redo.CACHED_PAGES:
        # Whether two logins see the same pages cannot be told without storing the secret.
        return None if options.logged_in else digest((EXTRACTOR, *values))
    # Version 1 stored the value of `render` itself.
    return options.render if values == (options.render,) else digest(values)


def digest(values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
