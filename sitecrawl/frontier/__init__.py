"""Decides what is requested, and when, and files what comes back."""

from sitecrawl.frontier.frontier import Frontier
from sitecrawl.frontier.visit import Visit

__all__ = ["Frontier", "Visit"]
