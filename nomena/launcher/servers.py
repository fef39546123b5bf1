"""The database and the broker: those that the environment names, else private ones."""

import hashlib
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
from nomena.launcher.children import Child, clear_leftovers, wait_until
from nomena.launcher.postgres import postgres
from portal.home import Home

SHARED_SETTINGS = ("DATABASE_URL", "REDIS_URL", "NOMENA_FILES")
_LONGEST_FOLDER = 40  # a socket's whole path must fit in about 100 bytes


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
    given = {name: os.environ[name] for name in SHARED_SETTINGS if os.environ.get(name)}
    servers = Servers({"NOMENA_HOME": str(home.path), **given, **settings})
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.path / "lock", blocking=False))
        except Timeout:
            raise HomeInUseError(f"Nomena is already running on {home.path}.") from None
        _state(home).unlink(missing_ok=True)
        clear_leftovers(home)
        runtime = stack.enter_context(_runtime_folder(home))
        for variable, start in (("DATABASE_URL", postgres), ("REDIS_URL", _redis)):
            if variable not in given:
                servers.environment[variable], child = stack.enter_context(start(home, runtime))
                servers.children.append(child)
        yield servers


@contextmanager
def shared(home: Home, servers: Servers) -> Iterator[None]:
    """Let commands on the same home use the servers."""
    _state(home).touch(0o600)
    _state(home).write_text(json.dumps(servers.environment))
    try:
        yield
    finally:
        _state(home).unlink()


def shared_servers(home: Home) -> Servers | None:
    """None while the holder of the home is starting or stopping, or is itself a command."""
    try:
        return Servers(json.loads(_state(home).read_text()))
    except (FileNotFoundError, json.JSONDecodeError):
        return None


def _state(home: Home) -> Path:
    return home.path / "running.json"


@contextmanager
def _runtime_folder(home: Home) -> Iterator[Path]:
    usual = Path(tempfile.gettempdir())
    # Root's own temporary folder may be closed to the user that Postgres runs as.
    fits = len(os.fsencode(usual)) <= _LONGEST_FOLDER and os.geteuid() != 0
    parent = usual if fits else Path("/tmp")
    identity = f"{home.path} {home.path.stat().st_dev} {home.path.stat().st_ino}"
    prefix = f"nomena-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:10]}-"
    for left in parent.glob(f"{prefix}*"):  # by a crash, since this process holds the home
        shutil.rmtree(left, ignore_errors=True)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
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
        "save": "",  # Postgres records what must be done, so a restart may forget every message
        "maxmemory-policy": "noeviction",
    }
    flags = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    command = [str(redis_program()), *flags]
    with Child("redis", command, home, cwd=runtime) as child:
        url = f"unix://{socket}"
        wait_until(lambda: _answers(url), [child])
        yield url, child


def _answers(url: str) -> bool:
    try:
        with redis.Redis.from_url(url) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False
