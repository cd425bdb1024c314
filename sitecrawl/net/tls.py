"""Which certificates are trusted."""

import ssl
from pathlib import Path

import certifi

from sitecrawl.errors import OptionError
from sitecrawl.textfiles import read_text

_OP_LEGACY_SERVER_CONNECT = 0x4  # ssl names it from Python 3.12 on


def check_cacert(cacert: Path) -> None:
    _add(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), cacert)


def tls_context(insecure: bool, cacert: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    # Python on macOS has no system store.
    context.load_verify_locations(certifi.where())
    if cacert:
        _add(context, cacert)
    # Browsers accept these servers and certificates, so they are not broken.
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.verify_flags = (context.verify_flags | ssl.VERIFY_X509_PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
    context.set_ciphers("DEFAULT")
    context.set_alpn_protocols(["http/1.1"])
    if insecure:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def _add(context: ssl.SSLContext, cacert: Path) -> None:
    try:
        context.load_verify_locations(cadata=read_text(cacert, OptionError).encode("ascii", "ignore").decode())
    except (ssl.SSLError, ValueError) as error:
        raise OptionError(f"Bad value for cacert: {cacert} holds no PEM certificate.") from error
