import shutil
import sys
import zipfile

from tests.support.runs import ROOT, SITECRAWL, Reports, run


def test_the_demonstration_site():
    assert run(*SITECRAWL, "--reports", "out", ROOT / "demo/site").returncode == 1
    assert set(Reports("out", "http://localhost").broken) == {
        "/abuot.html",
        "/assets/teapot.png",
        "/guide/brewing.html#steeping-time",
    }


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    shutil.copytree(ROOT / "sitecrawl", "source/sitecrawl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, "source")
    built = run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", "source")
    assert built.returncode == 0, built.stderr
    (wheel,) = (tmp_path / "dist").iterdir()
    shipped = {
        path.relative_to(tmp_path / "source").as_posix() for path in (tmp_path / "source/sitecrawl").rglob("*.*")
    }
    assert shipped <= set(zipfile.ZipFile(wheel).namelist())
    done = run(sys.executable, "-m", "sitecrawl", ROOT / "demo/site", env={"PYTHONPATH": str(wheel)})
    assert done.stdout.startswith("FilesFound: 5\n"), done.stderr
