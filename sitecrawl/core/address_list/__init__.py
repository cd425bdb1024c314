"""Lists of addresses, and sitemaps. `reading.py` is the way in for a file."""
