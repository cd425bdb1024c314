"""Takes the secrets out of the addresses that a user gave, so that whatever shows an option shows none."""

import re
from collections import Counter
from dataclasses import replace

from sitecrawl.core import urls
from sitecrawl.core.address_list.entries import AddressList
from sitecrawl.core.errors import OptionError
from sitecrawl.core.masking.secrets import Secrets, numbered
from sitecrawl.core.masking.tokens import (
    PLACEHOLDER,
    is_jumbled,
    keys_in,
    literal_secrets_in,
    looks_random,
    masked,
    secrets_in,
)
from sitecrawl.core.options.declared import Options
from sitecrawl.core.scope import Scope
from sitecrawl.core.system.lazy_regex import lazy_regex

_LEFT_MASKED = lazy_regex(rf"[=/]{PLACEHOLDER}(?:-\d+)?(?:[&/;?#]|$)")
_LONG_WORD = lazy_regex(r"[A-Za-z\d]{16,}")


def with_secrets_masked(options: Options) -> Options:
    """Return the options with placeholders in their addresses. Their `secrets` knows the real ones."""
    secrets, start = options.secrets, options.start
    is_address = not (options.folder or options.checks_only_list)
    addresses = [start] * is_address + [options.sitemap, options.login or "", *(new for _, new in options.remap)]
    if any(map(_LEFT_MASKED.search, addresses)):
        raise OptionError(f"An address holds {PLACEHOLDER}; put the secret that it stands for in its place.")
    for address in (*addresses, options.webhook or ""):
        secrets.add([*secrets_in(address), *keys_in(address)])
    secrets.private_roots = tuple(root for header in options.hostheader for root in header.roots)
    user, _, password = (options.auth or "").partition(":")
    secrets.add([password, user] if is_jumbled(user) else [password])  # some services take a key as the name
    patterns = [*options.exclude, *options.allow, *(rule.pattern for rule in options.accept)]
    patterns += [pattern for entry in options.known for pattern in (entry.target, entry.source)]
    secrets.add(value for pattern in patterns if pattern for value in literal_secrets_in(pattern.pattern))

    if is_address:
        scope = Scope(options.scope.host, secrets.hide(options.scope.path))
        options = replace(options, start=secrets.given_start(start), scope=scope)
    if options.listed:
        options = replace(options, listed=_masked_list(options.listed, secrets))
    known = (
        entry._replace(target=_masked_pattern(entry.target, secrets), source=_masked_pattern(entry.source, secrets))
        for entry in options.known
    )
    return replace(
        options,
        start=secrets.given(start) if options.checks_only_list else options.start,
        sitemap=secrets.given(options.sitemap),
        login=options.login and secrets.given(options.login),
        known=tuple(known),
    )


def without_keys(message: str) -> str:
    """Return a message about a refused option without what looks like a key, since it may quote anything typed."""
    return _LONG_WORD.sub(lambda word: PLACEHOLDER if is_jumbled(word[0]) else word[0], message)


def _masked_pattern(pattern: re.Pattern[str] | None, secrets: Secrets) -> re.Pattern[str] | None:
    """Return a pattern that finds a masked address where `pattern` would find the real one."""
    return pattern and re.compile(secrets.hide(pattern.pattern), pattern.flags)


def _masked_list(listed: AddressList, secrets: Secrets) -> AddressList:
    """Mask the cells. An entry's `address` may be a path, so `listed_urls` masks that once it is a URL."""
    with_tokens = dict.fromkeys(entry.address for entry in listed.entries if secrets_in(entry.address))
    alike = Counter(map(masked, with_tokens))
    for address in with_tokens:
        for token in secrets_in(address):
            secrets.add([token], PLACEHOLDER if alike[masked(address)] == 1 else numbered(token))

    def shown(cell: str) -> str:
        return masked(secrets.hide(urls.without_credentials(cell, in_prose=True)), secrets.placeholder_for)

    def shown_in(is_secret_column: bool, cell: str) -> str:
        return PLACEHOLDER if is_secret_column and (looks_random(cell) or is_jumbled(cell)) else shown(cell)

    are_secret = [bool(secrets_in(f"?{name.replace(' ', '_')}={PLACEHOLDER}")) for name in listed.columns]
    entries = [entry._replace(cells=tuple(map(shown_in, are_secret, entry.cells))) for entry in listed.entries]
    return listed._replace(columns=tuple(map(shown, listed.columns)), entries=entries)
