"""An HTTP/1.1 client that puts up with what browsers put up with. docs/architecture.md says why it exists."""

from sitecrawl.fetch.http.client import Client, HttpRequest
from sitecrawl.fetch.http.errors import FetchError

__all__ = ["Client", "FetchError", "HttpRequest"]
