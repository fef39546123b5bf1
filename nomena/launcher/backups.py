"""A whole installation as one zip file: the database, the file store and the secret key."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from psycopg2.extensions import make_dsn

from dictionaries.files import InputError
from nomena.launcher.binaries import postgres_client
from nomena.launcher.migrations import applied_migrations, known_migrations
from portal.home import FORMAT

_MANIFEST, _DUMP, _KEY, _FILES = "nomena.json", "database.dump", "secret-key", "files/"


def write_backup(path: Path) -> None:
    """The portal may be running. The file is private, and appears whole or not at all."""
    manifest = {"format": FORMAT, "postgres": _major(), "migrations": sorted(applied_migrations())}
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.") as draft:
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.writestr(_MANIFEST, json.dumps(manifest, indent=2))
            archive.writestr(_KEY, settings.SECRET_KEY)
            # Twice, to have both the files that go and those that come during the dump.
            _add_files(archive)
            with (
                _client("pg_dump", "--format=custom", stdout=subprocess.PIPE) as dump,
                archive.open(_DUMP, "w", force_zip64=True) as member,
            ):
                shutil.copyfileobj(dump.stdout, member)
            _add_files(archive)
        draft.flush()
        os.fsync(draft.fileno())
        os.replace(draft.name, path)
        Path(draft.name).touch()  # for the block's end to delete


def _add_files(archive: zipfile.ZipFile) -> None:
    root, added = Path(settings.MEDIA_ROOT), set(archive.namelist())
    for path in root.rglob("*"):
        if path.is_file() and (name := f"{_FILES}{path.relative_to(root)}") not in added:
            with suppress(FileNotFoundError):
                archive.write(path, name)


def restore_backup(path: Path) -> None:
    """Into an empty database only, and only once the whole file is known to be sound."""
    if connection.introspection.table_names():
        raise InputError("The database is not empty. Restore into a new home, or a new database.")
    check_backup(path, _major())
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.startswith(_FILES):
                member.filename = member.filename.removeprefix(_FILES)
                archive.extract(member, settings.MEDIA_ROOT)  # which keeps it inside the folder
        (settings.HOME.path / _KEY).write_bytes(archive.read(_KEY))
        options = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
        with (
            _client("pg_restore", *options, stdin=subprocess.PIPE) as restore,
            archive.open(_DUMP) as dump,
        ):
            shutil.copyfileobj(dump, restore.stdin)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def check_backup(path: Path, postgres: int) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT or set(manifest["migrations"]) - known_migrations():
                raise InputError(f"{path} was made by a newer release of Nomena.")
            if manifest["postgres"] > postgres:
                raise InputError(f"{path} needs PostgreSQL {manifest['postgres']} or later.")
            if archive.testzip() or not {_DUMP, _KEY} <= set(archive.namelist()):
                raise zipfile.BadZipFile
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, json.JSONDecodeError):
        raise InputError(f"{path} is not a backup of Nomena, or it is damaged.") from None


def _major() -> int:
    return connection.get_database_version()[0]


@contextmanager
def _client(name: str, *options: str, **pipes: Any) -> Iterator[Any]:
    """A program of Postgres's, connected as Django is, with no password on its command line."""
    given = connection.get_connection_params()
    address = {key: value for key, value in given.items() if isinstance(value, str | int)}
    environment = dict(os.environ)
    if password := address.pop("password", None):
        environment["PGPASSWORD"] = str(password)
    program = postgres_client(name, _major())
    command = [str(program), *options, "--no-password", "--dbname", make_dsn(**address)]
    with tempfile.TemporaryFile() as errors:
        with (
            suppress(BrokenPipeError),  # its own message says more
            subprocess.Popen(command, env=environment, stderr=errors, **pipes) as process,
        ):
            yield process
        if process.returncode:
            errors.seek(0)
            raise ChildProcessError(errors.read().decode(errors="replace").strip())
