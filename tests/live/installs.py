"""Nomena as pip installs it, in an environment that borrows this one's libraries."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]
_OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


def wheel(folder):
    _run(sys.executable, "-m", "pip", "wheel", *_OFFLINE, "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def repository(folder):
    """The address of a repository with this working tree as its only commit."""
    _run("git", "init", "--quiet", folder)
    git = ("git", f"--git-dir={folder}/.git", f"--work-tree={ROOT}", "-c", "core.compression=0")
    _run(*git, "add", "--all", cwd=ROOT)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    _run(*git, *author, "commit", "--no-gpg-sign", "--message", "Test")
    return f"git+file://{folder}"


def install(source, folder):
    """The installed `nomena` program."""
    venv.create(folder, symlinks=True)
    # This brings the libraries, but not the .pth file among them that leads to the checkout.
    (site_packages(folder) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip = (folder / "bin/python", "-I", "-m", "pip")
    _run(*pip, "install", *_OFFLINE, "--ignore-installed", source)
    return folder / "bin/nomena"


def site_packages(folder):
    return next(folder.glob("lib/python*/site-packages"))
