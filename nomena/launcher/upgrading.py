"""Bringing a database up to this release of Nomena."""

import sys
import time

from django.conf import settings
from django.core.management import call_command

from dictionaries.files import InputError
from nomena.launcher.backups import write_backup
from nomena.launcher.migrations import applied_migrations, known_migrations


def pending_migrations() -> set[str]:
    applied, known = applied_migrations(), known_migrations()
    if applied - known:
        raise InputError(
            "The database belongs to a newer release of Nomena, and was left as it is. "
            "Install that release, or restore an earlier backup into a new home."
        )
    return known - applied


def set_up() -> None:
    """It is safe to repeat."""
    if pending_migrations():
        if applied := applied_migrations():
            # A second try at a failed upgrade has another count, so it keeps the first's backup.
            name = f"before-upgrade-{time.strftime('%F')}-{len(applied)}.zip"
            path = settings.HOME.folder("backups") / name
            print(f"Upgrading the database, after a backup to {path}", file=sys.stderr)
            write_backup(path)
        call_command("migrate", verbosity=0, skip_checks=True)
    call_command("load_defaults", skip_checks=True)
