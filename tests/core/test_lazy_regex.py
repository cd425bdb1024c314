import pkgutil
import re
from importlib import import_module

import pytest

import sitecrawl
from sitecrawl.core.system.lazy_regex import LazyRegex, lazy_regex


def test_a_pattern_is_compiled_with_its_flags_only_when_it_is_used():
    assert lazy_regex("(a)b", re.IGNORECASE).match("AB")[1] == "A"
    assert lazy_regex(b"a").sub(b"b", b"cat") == b"cbt"
    wrong = lazy_regex("(")
    with pytest.raises(re.error):
        wrong.search("")


def test_each_of_our_patterns_compiles():
    packages = ("core", "parse", "fetch", "frontier", "sources", "judge", "reports")
    names = (module.name for module in pkgutil.walk_packages(sitecrawl.__path__, "sitecrawl."))
    modules = [import_module(name) for name in names if name.split(".")[1] in packages]
    patterns = [each for module in modules for each in vars(module).values() if type(each) is LazyRegex]
    assert len(patterns) > 100 and all(each.search for each in patterns)
