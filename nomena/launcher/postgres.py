"""A private Postgres server on a Unix socket.

Postgres refuses to run as root, so root runs it as an unprivileged user. That user may be unable
to enter the folders above the home or the programs, and those are not ours to loosen. It gets the
data as an open file descriptor, and programs that it cannot reach as a copy.
"""

import os
import pwd
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg2

from nomena.launcher.binaries import postgres_folder
from nomena.launcher.children import Child, wait_until
from portal.home import Home

_ROLE = "nomena"
_PORT = "5432"  # it only names the socket


@contextmanager
def postgres(home: Home, runtime: Path) -> Iterator[tuple[str, Child]]:
    """Start the server, making its data folder the first time, and give its URL."""
    data, sockets = home.path / "postgres", runtime / "postgres"
    major = int((data / "PG_VERSION").read_text()) if data.exists() else None
    programs = postgres_folder(major)
    sockets.mkdir(mode=0o700)
    options: dict[str, Any] = {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}}
    if as_root := os.geteuid() == 0:
        user = _unprivileged_user()
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        _give(sockets, user)
        programs = _reachable(programs, runtime, options)
    if not data.exists():
        _initialize(programs, sockets / "new", data, options)
    if as_root and data.stat().st_uid != user.pw_uid:
        _give(data, user)
    _drop_stale_lock(data)

    with ExitStack() as stack:
        descriptor = os.open(data, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        place = f"/proc/self/fd/{descriptor}" if as_root else str(data)
        command = [f"{programs}/postgres", "-D", place, "-k", str(sockets), "-p", _PORT, "-h", ""]
        command += ["-N", str(100 + 3 * (os.cpu_count() or 1))]  # a worker makes three connections
        child = Child("postgres", command, home, signal.SIGINT, pass_fds=[descriptor], **options)
        stack.enter_context(child)
        url = f"postgres://{_ROLE}@/postgres?host={quote(str(sockets))}&port={_PORT}"
        wait_until(lambda: _accepts(url), [child])
        yield url, child


def _drop_stale_lock(data: Path) -> None:
    """After a crash, it may name a process id that something else has been given since."""
    with suppress(FileNotFoundError, IndexError):
        sockets = Path((data / "postmaster.pid").read_text().splitlines()[4])
        if sockets.parent.name.startswith("nomena-") and not sockets.exists():
            (data / "postmaster.pid").unlink()


def _unprivileged_user() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def _give(folder: Path, user: pwd.struct_passwd) -> None:
    for path in (*folder.rglob("*"), folder):
        os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)


def _reachable(programs: Path, runtime: Path, options: dict[str, Any]) -> Path:
    if subprocess.run(["test", "-x", programs / "postgres"], **options).returncode == 0:
        return programs
    # The copy keeps the layout, since the programs find their libraries by relative paths.
    install = programs.parent
    copy = runtime / "programs" / install.parent.name / install.name
    for part in ("bin", "lib", "share"):
        shutil.copytree(install / part, copy / part, ignore_dangling_symlinks=True)
    for libraries in install.parent.parent.glob(f"{install.parent.name}.libs"):
        shutil.copytree(libraries, runtime / "programs" / libraries.name)
    subprocess.run(["chmod", "-R", "a+rX", runtime / "programs"], check=True)
    return copy / "bin"


def _initialize(programs: Path, draft: Path, data: Path, options: dict[str, Any]) -> None:
    """The data folder appears whole or not at all. Only the socket's folder guards the server."""
    locales = subprocess.run(["locale", "-a"], capture_output=True, text=True).stdout.split()
    # Under locale C, Postgres would not know that Ö is the capital of ö.
    locale = "C.UTF-8" if {"C.utf8", "C.UTF-8"} & set(locales) else "en_US.UTF-8"
    command = [f"{programs}/initdb", str(draft), "-U", _ROLE, "-A", "trust", "-E", "UTF8"]
    made = subprocess.run([*command, "--locale", locale], capture_output=True, text=True, **options)
    if made.returncode:
        raise ChildProcessError(f"Postgres could not make its data folder:\n{made.stderr}")
    moved = data.with_suffix(".new")
    shutil.rmtree(moved, ignore_errors=True)
    shutil.move(draft, moved)
    moved.rename(data)


def _accepts(url: str) -> bool:
    try:
        psycopg2.connect(url).close()
    except psycopg2.OperationalError:
        return False
    return True
