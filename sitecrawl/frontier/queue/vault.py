"""Masks the secrets in what a site sends, before any of it is stored.

What the user gave is hidden wherever it comes back. Other tokens are hidden only where a secret led to them,
since any visitor can see those on a public page.
"""

from collections import Counter
from dataclasses import replace

import orjson

from sitecrawl.core.masking.secrets import Secrets
from sitecrawl.core.masking.tokens import PLACEHOLDER, masked, secrets_in
from sitecrawl.core.records import Document, FetchResult
from sitecrawl.fetch.redaction import all_text_of, without_secrets


class Vault:
    """Each result passes through `hide` as it enters the crawl, and each URL through `reveal` as it is requested."""

    def __init__(self, secrets: Secrets, logged_in: bool) -> None:
        self._secrets, self.reveal, self.is_lost = secrets, secrets.reveal, secrets.is_lost
        self.logged_in = logged_in

    def hide_url(self, url: str, is_private: bool = False, placeholder: str = PLACEHOLDER) -> str:
        """Return the URL under which the ledger knows an address. `is_private` says that a secret led to it."""
        secrets = self._secrets
        if not self.logged_in:
            return secrets.keep(url, secrets.masked_url(url, every_token=is_private))
        # A login's tokens are new on every page and in every run, so the latest stands for them all.
        is_given = bool(secrets.found_in(url))
        hidden = masked(secrets.masked_url(url) if is_given else url, placeholder)
        return secrets.keep(url, hidden, renews=not is_given)

    def hide_text(self, text: str, is_private: bool = False) -> str:
        text = self._secrets.hide(text)
        if self.logged_in:
            return masked(text)
        return masked(text, self._secrets.placeholder_for) if is_private or self._secrets.is_private else text

    def hide(self, url: str, result: FetchResult) -> FetchResult:
        """Return the result for a URL of the ledger without secrets, but for its body, which is never stored."""
        is_private = self.logged_in or self._secrets.is_private or self.reveal(url) != url
        is_private |= url.startswith(self._secrets.private_roots)
        error, document, fragment = result.network_error, result.document, result.location_fragment
        if not (is_private or self._secrets):
            return result
        if document and (is_private or self._secrets.found_in(all_text_of(document))):
            document = self._hide_document(document, is_private)
        # After a 304, the real addresses of masked links would not be known.
        is_reusable = document == result.document and not self._secrets.found_in(result.condition or "")
        return result._replace(
            network_error=error and error._replace(detail=self.hide_text(error.detail, is_private)),
            content_type=self._secrets.hide(result.content_type),
            location=result.location and self.hide_url(result.location, is_private),
            location_fragment=fragment and self.hide_text(f"#{fragment}", is_private)[1:],
            document=document,
            condition=result.condition if is_reusable else None,
        )

    def _hide_document(self, document: Document, is_private: bool) -> Document:
        names = self._name_targets(document, is_private)
        in_links = Secrets()  # a page may also show the token of one of its links
        in_links.add(token for url, name in names.items() if name != url for token in secrets_in(url))
        hidden = without_secrets(document, lambda text: in_links.hide(self.hide_text(text, is_private)))
        hidden.links = {names[url]: replace(link, url=names[url]) for url, link in hidden.links.items()}
        if hidden.fragment_links:
            by_target = {
                names.get(url) or self.hide_url(url): [self.hide_text(f"#{each}", is_private)[1:] for each in anchors]
                for url, anchors in orjson.loads(hidden.fragment_links).items()
            }
            hidden.fragment_links = orjson.dumps(by_target).decode()
        return hidden

    def _name_targets(self, document: Document, is_private: bool) -> dict[str, str]:
        """Return the ledger's URL for each target. Those that differ only in a login's token are numbered."""
        names = {}
        alike: Counter[str] = Counter()
        for url in document.links:
            shape = masked(url)
            alike[shape] += 1
            placeholder = PLACEHOLDER if alike[shape] == 1 else f"{PLACEHOLDER}-{alike[shape]}"
            names[url] = self.hide_url(url, is_private, placeholder)
        return names
