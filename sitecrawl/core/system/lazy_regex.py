"""Regular expressions for the top of a module. A run uses few, and compiling all would take a tenth of a small one."""

import re
from typing import Any, AnyStr, cast


class LazyRegex:
    """Has the attributes of a compiled pattern, and compiles it when the first of them is wanted."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # so that it is found at once from now on
        return value


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Call the result's own methods, since the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], LazyRegex(pattern, flags))
