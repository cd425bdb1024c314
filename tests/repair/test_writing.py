import os
import signal
import struct
import time
from pathlib import Path

import pytest

import sitecrawl
from sitecrawl.cli import main
from sitecrawl.core.errors import CrawlError
from sitecrawl.repair.writing import why_unwritable, write_sources
from sitecrawl.sources.files import SourceFile
from tests.support.runs import SITECRAWL, launch, run
from tests.support.systems import file_size_limit, needs_limits, needs_signals, needs_unix_files

FIX = ["fix", "r", "--sources", "site", "--write"]
SHORT, MENDED, LONG = (f'<a href="{name}.html">a</a>\n' for name in ("instal", "install", "installl"))


def checked_site(pages):
    """A site whose pages have a slip in a link, with its report."""
    Path("site").mkdir()
    home = "".join(f'<a href="{name}">a</a>' for name in ["install.html", *pages])
    for name, text in {"index.html": home, "install.html": "<p>Install", **pages}.items():
        Path("site", name).write_text(text)
    sitecrawl.crawl("site", reports="r")
    return [Path("site", name) for name in pages]


def source(name, text):
    Path(name).write_text(text)
    return SourceFile(Path(name).absolute(), text)


def test_a_read_only_file_stays_and_is_named(capfd):
    (page,) = checked_site({"a.html": SHORT})
    assert why_unwritable(page) is None
    page.chmod(0o444)
    main(FIX)
    assert page.read_text() == SHORT
    assert "the file is read-only" in capfd.readouterr().err


@pytest.mark.parametrize("new", ["", "short", "a longer text"])
def test_both_names_of_a_hard_link_get_the_new_text(new):
    first = source("a.md", "old text")
    os.link("a.md", "b.md")
    write_sources({first: new, SourceFile(Path("b.md").absolute(), first.text): new}, print)
    assert Path("a.md").samefile("b.md")
    assert Path("b.md").read_text() == new


@needs_unix_files
def test_owner_mode_acl_and_attributes_stay():
    file = source("a.md", "old")
    entries = [(0x01, 6, -1), (0x02, 4, 4321), (0x04, 4, -1), (0x10, 4, -1), (0x20, 0, -1)]  # user 4321 may read
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    attributes = {"user.note": b"keep", "system.posix_acl_access": acl}
    try:
        for name, value in attributes.items():
            os.setxattr("a.md", name, value)
    except OSError:
        pytest.skip("this file system has no extended attributes")
    if os.geteuid() == 0:
        os.chown("a.md", 1234, 1234)
    before = file.path.stat()
    write_sources({file: "newer"}, print)
    after = file.path.stat()
    assert file.path.read_text() == "newer"
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
    assert {name: os.getxattr("a.md", name) for name in attributes} == attributes


def test_a_file_that_was_edited_meanwhile_keeps_that_edit():
    texts = {source(name, "old"): "new" for name in ("a.md", "b.md", "c.md")}
    Path("b.md").write_text("edited")
    said = []
    with pytest.raises(CrawlError, match=r"b\.md: it has just changed"):
        write_sources(texts, said.append)
    assert [file.path.read_text() for file in texts] == ["new", "edited", "old"]
    assert said == ["Already changed: a.md"]


@pytest.mark.parametrize(("link", "room"), [(SHORT * 2, 1), (LONG, -1000)], ids=["growing", "overwriting"])
@needs_limits
def test_a_write_that_fails_half_way_leaves_the_old_text_and_names_what_changed(link, room):
    text = link + "<p>Some text\n" * 5000
    small, large = checked_site({"a.html": SHORT, "b.html": text})
    done = run(*SITECRAWL, *FIX, preexec_fn=file_size_limit(len(text) + room))
    assert (small.read_text(), large.read_text()) == (MENDED, text)
    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        "Already changed: site/a.html",
        "sitecrawl: Cannot write site/b.html: File too large.",
    ]


def fix_until_changed(page, stop):
    """Run `fix`, send it `stop` once it has written `page`, and return what it said."""
    written = page.stat().st_mtime_ns
    fix = launch(*SITECRAWL, *FIX, start_new_session=True)
    while fix.poll() is None:
        if page.stat().st_mtime_ns != written:
            os.killpg(fix.pid, stop)
            break
        time.sleep(0.0002)
    return fix.communicate()[1]


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
@needs_signals
def test_a_stopped_command_leaves_each_file_whole_and_no_other(stop):
    rest = f"<p>{'text ' * 20_000}"
    pages = checked_site({f"p{number:02}.html": LONG + rest for number in range(40)})
    names = sorted(os.listdir("site"))
    for _ in range(10):  # on a busy machine, the command may be done before the signal is sent
        for page in pages:
            page.write_text(LONG + rest)
        said = fix_until_changed(pages[0], signal.Signals[stop])
        changed = [page for page in pages if page.read_text() != LONG + rest]
        assert {page.read_text() for page in changed} == {MENDED + rest}
        assert sorted(os.listdir("site")) == names
        if changed != pages:
            break
    if stop == "SIGINT" and changed != pages:
        assert [page for page in pages if f"Already changed: {page}\n" in said] == changed
