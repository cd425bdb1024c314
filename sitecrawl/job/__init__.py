"""A crawl's folder: its ledger, its two text files and its lock."""

from sitecrawl.job.boot import Job
from sitecrawl.job.locks import FolderLock

__all__ = ["FolderLock", "Job"]
