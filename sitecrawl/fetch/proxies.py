"""Which proxy a URL goes through, by `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy`."""

import os
from functools import cached_property
from ipaddress import ip_address, ip_network

from sitecrawl.core import urls


class Proxies:
    """urllib.request is slow to load, so it waits for the first URL."""

    @cached_property
    def _named(self) -> dict[str, str]:
        from urllib.request import getproxies

        return getproxies()

    def clear(self) -> None:
        """Use no proxy from now on."""
        self._named.clear()

    def passwords(self) -> list[str]:
        proxies = (value for name, value in os.environ.items() if name.lower().endswith("_proxy"))
        return [proxy.rpartition("@")[0].split("//")[-1].partition(":")[2] for proxy in proxies]

    def for_url(self, url: str) -> str | None:
        """Return the proxy as the user named it, or None for a direct connection."""
        if self._named.keys() <= {"no"}:
            return None
        scheme, host, _ = urls.split(url)
        if exceptions := self._named.get("no", "").lower().replace(",", " ").split():
            name, port = urls.name_and_port(url)
            is_direct = any(_covers(entry, name, port) for entry in exceptions)
        else:
            from urllib.request import proxy_bypass

            is_direct = bool(proxy_bypass(host))  # macOS and Windows have lists of their own
        return None if is_direct else self._named.get(scheme) or self._named.get("all")


def _covers(entry: str, name: str, port: int) -> bool:
    """An entry of `no_proxy` is `*`, a range, or an address or domain with or without a port."""
    if entry == "*":
        return True
    is_bare_ipv6 = entry.count(":") > 1 and not entry.startswith("[")
    if not is_bare_ipv6:
        entry = entry.removesuffix(f":{port}")
    try:
        network = ip_network(entry.replace("[", "").replace("]", ""), strict=False)
        return ip_address(name) in network
    except ValueError:
        domain = entry.removeprefix("*.").strip(".")
        return f".{name.rstrip('.')}".endswith(f".{domain}")
