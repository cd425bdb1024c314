"""An HTTP/1.1 client that puts up with what browsers put up with. docs/architecture.md says why it exists."""

from sitecrawl.net.client import Answer, Ask, Client
from sitecrawl.net.faults import FetchError

__all__ = ["Answer", "Ask", "Client", "FetchError"]
