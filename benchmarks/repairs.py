"""How often a damaged link gets its original back as the suggestion."""

import json
import random
import shutil
import sqlite3
import string
from pathlib import Path

from benchmarks.measure import SITECRAWL, measure, require, scratch
from benchmarks.servers import DOC_SITES, nginx

_LINKS_PER_SITE = 50


def _typo(rng: random.Random, word: str) -> str:
    at, letter = rng.randrange(len(word)), rng.choice(string.ascii_lowercase)
    before, rest = word[:at], word[at:]
    return before + rng.choice([rest[1:], letter + rest, letter + rest[1:], rest[1:2] + rest[0] + rest[2:]])


def _damaged(rng: random.Random, url: str) -> str:
    page, _, fragment = url.partition("#")
    if fragment:
        return f"{page}#{rng.choice([_typo(rng, fragment), fragment.swapcase(), fragment + 's'])}"
    folder, _, name = page.rpartition("/")
    stem, dot, extension = name.rpartition(".")
    damage = [_typo(rng, stem) + dot + extension] * 3 + [name.capitalize(), stem, f"{stem}.htm", f"old/{name}"]
    return f"{folder}/{rng.choice(damage)}"


def _working_links(folder: str, rng: random.Random) -> list[str]:
    """Addresses of pages, and a quarter as many of their anchors."""
    with sqlite3.connect(Path(folder, "out/.job/ledger.sqlite")) as db:
        pages = [
            row[0] for row in db.execute("SELECT url FROM urls JOIN documents USING (id) WHERE is_page ORDER BY 1")
        ]
        rows = db.execute("SELECT url, anchors FROM fragments JOIN urls USING (id) WHERE anchors != '' ORDER BY 1")
        anchors = [f"{url}#{name}" for url, names in rows for name in json.loads(names)]
    chosen = rng.sample(anchors, len(pages) // 4)
    return [link for link in pages + chosen if ".html" in link and link.isascii() and " " not in link]


def repairs() -> None:
    rng, right, wrong, total = random.Random(1), 0, 0, 0
    for root in DOC_SITES.values():
        with scratch() as folder:
            copy = Path(shutil.copytree(root, f"{folder}/site"))
            with nginx(f"root {copy};") as url:
                require(measure([*SITECRAWL, "--reports", "out", url], folder).status < 2, f"cannot crawl {root}")
                working = _working_links(folder, rng)
                originals = {_damaged(rng, link): link for link in rng.sample(working, 2 * _LINKS_PER_SITE)}
                with open(copy / "index.html", "a") as home:
                    home.writelines(f'<a href="{link}">damaged</a>' for link in originals)
                measure([*SITECRAWL, "--reports", "out", url], folder)
            rows = {row["href"]: row for row in json.loads(Path(folder, "out/broken.json").read_bytes())}
        # Some damage leaves a link that works.
        for link in [link for link in originals if link in rows][:_LINKS_PER_SITE]:
            total += 1
            right += rows[link]["suggestion"] == originals[link]
            wrong += rows[link]["suggestion"] not in (None, originals[link])
    print(f"of {total} damaged links, {right} ({right / total:.1%}) get their original back; {wrong} get another")
