"""A database's format is the set of migrations that it has been through."""

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def applied_migrations() -> set[str]:
    return set(map(".".join, MigrationRecorder(connection).applied_migrations()))


def known_migrations() -> set[str]:
    loader = MigrationLoader(None, replace_migrations=False)
    replaced = (old for migration in loader.disk_migrations.values() for old in migration.replaces)
    return set(map(".".join, (*loader.disk_migrations, *replaced)))
