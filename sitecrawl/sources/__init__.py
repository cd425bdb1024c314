"""Leads from a link in a built page to the source file and line where it was written. `index.py` is the way in."""
