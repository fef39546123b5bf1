"""The database and the broker: those that the environment names, else private ones."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import redis
from filelock import FileLock, Timeout

from dictionaries.files import InputError
from nomena.launcher.binaries import redis_program
from nomena.launcher.children import Child, wait_until
from nomena.launcher.postgres import postgres
from portal.home import Home

_LONGEST_FOLDER = 50  # a socket's whole path must fit in about 100 bytes


class HomeInUseError(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Servers:
    environment: dict[str, str]  # the settings that lead to them
    children: list[Child] = field(default_factory=list)


@contextmanager
def start_servers(home: Home, **settings: str) -> Iterator[Servers]:
    """Hold the home, and run its servers until the block ends."""
    home.create()
    servers = Servers({"NOMENA_HOME": str(home.path), **settings})
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.path / "lock", blocking=False))
        except Timeout:
            raise HomeInUseError(f"Nomena is already running on {home.path}.") from None
        _state(home).unlink(missing_ok=True)
        runtime = stack.enter_context(_runtime_folder())
        for variable, start in (("DATABASE_URL", postgres), ("REDIS_URL", _redis)):
            if not os.environ.get(variable):
                servers.environment[variable], child = stack.enter_context(start(home, runtime))
                servers.children.append(child)
        _state(home).write_text(json.dumps(servers.environment))
        stack.callback(_state(home).unlink)
        yield servers


def running_servers(home: Home) -> Servers:
    """The servers of the process that holds the home."""
    try:
        return Servers(json.loads(_state(home).read_text()))
    except (FileNotFoundError, json.JSONDecodeError):
        raise InputError(f"Nomena is starting or stopping on {home.path}. Try again.") from None


def _state(home: Home) -> Path:
    return home.path / "running.json"


@contextmanager
def _runtime_folder() -> Iterator[Path]:
    usual = Path(tempfile.gettempdir())
    # Root's own temporary folder may be closed to the user that Postgres runs as.
    fits = len(os.fsencode(usual)) <= _LONGEST_FOLDER and os.geteuid() != 0
    folder = Path(tempfile.mkdtemp(prefix="nomena-", dir=usual if fits else "/tmp"))
    folder.chmod(0o711)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def _redis(home: Home, runtime: Path) -> Iterator[tuple[str, Child]]:
    socket = runtime / "redis.sock"
    options = {
        "port": 0,
        "unixsocket": socket,
        "unixsocketperm": 600,
        "appendonly": "yes",
        "maxmemory-policy": "noeviction",
    }
    flags = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    command = [str(redis_program()), *flags]
    with Child("redis", command, home.folder("logs"), cwd=home.folder("redis")) as child:
        url = f"unix://{socket}"
        wait_until(lambda: _answers(url), [child])
        yield url, child


def _answers(url: str) -> bool:
    try:
        with redis.Redis.from_url(url) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False
