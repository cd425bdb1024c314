"""Pages that try to exhaust a crawler. Each site also has one broken link that must be found."""

import gzip
from pathlib import Path

from benchmarks.measure import SITECRAWL, measure, require, scratch
from benchmarks.servers import nginx

_PAGES = {
    "a gzip bomb of 1 GB": lambda: gzip.compress(b"<p>x" * (1 << 20)) * 256,
    "200 MB of paragraphs": lambda: b"<p>filler</p>\n" * 15_000_000,
    "200 MB of one link": lambda: b"<a href=/>x</a>" * 14_000_000,
    "100,000 nested elements": lambda: b"<div>" * 100_000,
    "500,000 different links": lambda: b"".join(b"<a href=/x/%d>x</a>" % n for n in range(500_000)),
}


def hostile() -> None:
    for name, make in _PAGES.items():
        with scratch() as folder:
            Path(folder, "index.html").write_text("<a href=bad.html>x</a><img src=gone>")
            Path(folder, "bad.html").write_bytes(make())
            encoding = "location /bad { add_header Content-Encoding gzip; }" if "gzip" in name else ""
            with nginx(f"root {folder}; {encoding}") as url:
                run = measure(
                    [*SITECRAWL, "--linklimit", "2", "--reports", "out", "--action", "brokenlinks", url], folder, True
                )
        print(f"{name}: {run.seconds:.1f} s, {run.peak:.0f} MB")
        require("/gone" in run.out, "the broken link was missed")
