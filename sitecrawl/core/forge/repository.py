"""Finds the file that an absolute link into the project's own repository names."""

import os
import re
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import orjson

from sitecrawl.core.addresses import without_fragment, without_query
from sitecrawl.core.system.lazy_regex import lazy_regex

# With a scheme, or as `git@host:path`. What stands before the `@` may be a password, and is not kept.
_REMOTE = lazy_regex(
    r"(?:(?:https?|ssh|git|git\+ssh)://(?:.*@)?(?:www\.|ssh\.)?(?P<host>[\w.-]+)(?::\d+)?/|(?:[^/]*@)?(?P<ssh>[\w.-]+):/?)"
    r"(?P<name>[\w.~-]+(?:/[\w.-]+?)+)(?:\.git)?/?"
)
# GitHub's, GitLab's after a `/-`, and Gitea's before `/branch`.
_VIEW = r"(?:-/)?(?:blob|tree|raw)|(?:src|raw|media)/branch"
_MAY_SHOW_FILE = re.compile(rf"/(?:{_VIEW})/|//raw\.").search
_USUAL_BRANCHES = ("main", "master")


class Repository:
    """The working tree at `root` stands for the default branch, which it is about to become. Git is asked on need."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def path_of(self, url: str) -> Path | None:
        """Return the path that `url` shows, whether or not it exists. None if only the code host can tell."""
        if not _MAY_SHOW_FILE(url):
            return None
        address = unquote(without_query(without_fragment(url)), errors="surrogateescape")
        match = next(filter(None, (pattern.fullmatch(address) for pattern in self._patterns)), None)
        if not match or "\0" in address:
            return None
        path = self.root / (match["path"] or "").lstrip("/")
        return path if Path(os.path.realpath(path)).is_relative_to(self.root) else None

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        if self._git("config", "--bool", "core.sparseCheckout") == ["true"]:
            return []  # what is missing here may well be there
        patterns = []
        for remote, (host, name) in self.own_remotes().items():
            views = rf"(?:www\.)?{re.escape(host)}(?::\d+)?/{re.escape(name)}/(?:{_VIEW})"
            if host == "github.com":
                views += rf"|raw\.githubusercontent\.com/{re.escape(name)}"
            branch = re.escape(self._default_branch(remote) or "HEAD")
            patterns.append(re.compile(rf"https?://(?i:{views})/(?:HEAD|(?:refs/heads/)?{branch})(?P<path>/.*)?"))
        return patterns

    def own_remotes(self) -> dict[str, tuple[str, str]]:
        """Return the host and name of the main remote, and of its forks. Others may be other projects."""
        remotes = {}
        for line in self._git("config", "--get-regexp", r"^remote\..*\.url$"):
            key, _, url = line.partition(" ")
            if match := _REMOTE.fullmatch(url):
                host = match["host"] or match["ssh"]
                remotes[key.removeprefix("remote.").removesuffix(".url")] = (host.lower(), match["name"].lower())
        projects = {remote: name.rpartition("/")[2] for remote, (_, name) in remotes.items()}
        own = projects.get("origin") or next(iter(projects.values()), None)
        return {remote: place for remote, place in remotes.items() if projects[remote] == own}

    def _default_branch(self, remote: str) -> str | None:
        """A clone knows it. A checkout in CI often does not, but the job is told."""
        prefix = f"refs/remotes/{remote}/"
        for head in self._git("symbolic-ref", "--quiet", f"{prefix}HEAD"):
            return head.removeprefix(prefix)
        refs = self._git("for-each-ref", "--format=%(refname)") + self._git("symbolic-ref", "--quiet", "HEAD")
        usual = [name for name in _USUAL_BRANCHES if prefix + name in refs or f"refs/heads/{name}" in refs]
        return _default_branch_in_ci(self.root) or (usual[0] if len(usual) == 1 else None)

    def _git(self, *words: str) -> list[str]:
        """Return the lines of git's answer, or none if it cannot tell."""
        with suppress(OSError):
            done = subprocess.run(["git", *words], cwd=self.root, capture_output=True, check=False)
            return os.fsdecode(done.stdout).splitlines()
        return []


def _default_branch_in_ci(root: Path) -> str | None:
    with suppress(KeyError):
        if root == Path(os.environ["CI_PROJECT_DIR"]).resolve():
            return os.environ["CI_DEFAULT_BRANCH"]
    with suppress(OSError, ValueError, KeyError, TypeError):
        if root == Path(os.environ["GITHUB_WORKSPACE"]).resolve():
            return str(orjson.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["repository"]["default_branch"])
    return None
