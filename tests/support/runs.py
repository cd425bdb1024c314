"""Runs the product and reads what it wrote."""

import csv
import gc
import io
import json
import logging
import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import ClassVar

from sitecrawl.cli import main

ROOT = Path(__file__).parents[2]
SITECRAWL = [sys.executable, str(ROOT / "crawler.py")]
SCRAPY = [sys.executable, "-m", "scrapy", "crawl", "site"]
TABLES = ("broken", "outgoing", "unverified", "pages", "links", "redirects", "findings")
LONGEST_WAIT = 120


class Reports:
    """URLs on `site` are shortened to their paths."""

    def __init__(self, folder, site=""):
        self.folder, self._site = Path(folder), site

    def short(self, url):
        return url.removeprefix(self._site) if url.startswith(f"{self._site}/") else url

    def json(self, name):
        return json.loads((self.folder / f"{name}.json").read_bytes())

    def csv(self, name):
        with open(self.folder / f"{name}.csv", encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def reasons(self, name):
        return {self.short(row["target"]): row["reason"] for row in self.json(name)}

    def contents(self, names=TABLES):
        return {name: (self.folder / f"{name}.csv").read_text("utf-8") for name in names}

    @property
    def summary(self):
        return self.json("summary")

    @property
    def broken(self):
        return self.reasons("broken")

    @property
    def unverified(self):
        return {self.short(row["target"]): f"{row['verdict']} {row['reason']}" for row in self.json("unverified")}

    @property
    def pages(self):
        return {self.short(row["url"]): row for row in self.json("pages")}


def environment(**extra):
    paths = os.pathsep.join([str(ROOT), str(Path.cwd())])
    ours = {"PYTHONPATH": paths, "PYTHONIOENCODING": "utf-8", "SCRAPY_SETTINGS_MODULE": "sitecrawl.settings"}
    variables = {**os.environ, **ours, **extra}
    return {name: value for name, value in variables.items() if value is not None}


def run(*words, env=None, **keywords):
    return subprocess.run(
        list(map(str, words)),
        capture_output=True,
        encoding="utf-8",
        timeout=LONGEST_WAIT,
        env=environment(**env or {}),
        **keywords,
    )


class Process(subprocess.Popen):
    """A process that is never waited for without a limit, and that does not outlive its test."""

    _of_this_test: ClassVar = []

    def __init__(self, *args, **keywords):
        super().__init__(*args, **keywords)
        self._of_this_test.append(self)

    def communicate(self, input=None, timeout=LONGEST_WAIT):
        return super().communicate(input, timeout)

    def wait(self, timeout=LONGEST_WAIT):
        return super().wait(timeout)

    def keep(self):
        """Let it outlive the test, for a fixture that ends it."""
        self._of_this_test.remove(self)

    @classmethod
    def kill_all(cls):
        while cls._of_this_test:
            process = cls._of_this_test.pop()
            process.kill()
            process.wait()


def launch(*words, env=None, **keywords):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return Process(list(map(str, words)), env=environment(**env or {}), **pipes | keywords)


@contextmanager
def interpreter_restored():
    """Undo what the command does to a process that it takes for its own: it mutes the log and tunes the collector."""
    muted, thresholds = logging.root.manager.disable, gc.get_threshold()
    try:
        yield
    finally:
        logging.disable(muted)
        gc.set_threshold(*thresholds)
        gc.enable()


def call(*words):
    """Like `run(*SITECRAWL, *words)`, but in this process, which saves a second of imports.

    It returns only what the command itself prints. To show that there is no warning or traceback, use `run`.
    """
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    with interpreter_restored(), redirect_stdout(out), redirect_stderr(err):
        status = main(list(map(str, words)))
    return subprocess.CompletedProcess(words, status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def arguments(**options):
    return [word for name, value in options.items() for word in ("-a", f"{name}={value}")]


def files_under(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
