"""The SQLite database that is a crawl's queue, seen set and link graph."""

from sitecrawl.ledger.database import Ledger
from sitecrawl.ledger.url_table import State

__all__ = ["Ledger", "State"]
