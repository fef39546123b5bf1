"""Adding and removing local names. Each edit makes one new version, or fails whole."""

from collections.abc import Iterable
from typing import IO

from django.db import transaction
from django.http import StreamingHttpResponse

from annotator.formats.local_name_tables import COLUMNS, read_local_names
from annotator.formats.writers import TABLE_WRITERS
from annotator.keys import name_key
from annotator.local_names import Action, LocalName
from dictionaries.files import InputError
from portal.accounts.models import User
from portal.audit.models import record
from portal.bulk import insert_rows
from portal.localnames.checking import Checker
from portal.localnames.models import StoredLocalName
from portal.pages import download
from portal.releases.managing import lock_type
from portal.releases.models import Release
from portal.releases.search import resolve


def import_names(entity_type: str, file: IO[bytes], user: User | None) -> str:
    return add_names(entity_type, read_local_names(file), user)


@transaction.atomic
def add_names(entity_type: str, given: Iterable[tuple[int, LocalName]], user: User | None) -> str:
    """Each name comes with its row, or 0. One that is listed already is replaced."""
    lock_type(entity_type)
    stored = StoredLocalName.objects.filter(type=entity_type)
    version = stored.version() + 1
    current = {name_key(name.name): name for name in stored.current().names()}
    checked = Checker(entity_type, current, list(given)).checked()
    changed = {key: name for key, name in checked.items() if current.get(key) != name}
    if not changed:
        return "Nothing changed: the list has all of this already."
    stored.current().filter(key__in=changed).update(removed_in=version)
    shared = {"type": entity_type, "added_in": version}
    insert_rows(StoredLocalName, (shared | {"key": k} | n._asdict() for k, n in changed.items()))
    _check_no_orphans(entity_type, [current[key] for key in changed if key in current])
    first, *others = changed.values()
    what = f"{len(changed):,} local names" if others else _described(first)
    record(user, "added", f"{what} ({entity_type} version {version})")
    return f"Added {what}. New jobs use version {version}."


@transaction.atomic
def remove_name(row: StoredLocalName, user: User) -> None:
    lock_type(row.type)
    stored = StoredLocalName.objects.filter(type=row.type)
    version, name = stored.version() + 1, LocalName(row.action, row.name, row.concept_id)
    if stored.current().filter(pk=row.pk).update(removed_in=version):
        _check_no_orphans(row.type, [name])
        record(user, "removed", f"{_described(name)} ({row.type} version {version})")


def export_names(entity_type: str) -> StreamingHttpResponse:
    names = StoredLocalName.objects.filter(type=entity_type).current().names()
    return download(TABLE_WRITERS["csv"], [COLUMNS, *names], f"local {entity_type} names")


def _described(name: LocalName) -> str:
    if name.action == Action.BLOCK:
        return f"a block on “{name.name}”"
    return f"the {name.action} “{name.name}”, {name.concept_id}"


def _check_no_orphans(entity_type: str, ended: list[LocalName]) -> None:
    current = StoredLocalName.objects.filter(type=entity_type).current()
    gone = {name.concept_id for name in ended if name.action == Action.CONCEPT}
    gone -= set(current.filter(action=Action.CONCEPT).values_list("concept_id", flat=True))
    gone -= resolve(Release.objects.filter(type=entity_type, active=True), gone).keys()
    if orphan := current.filter(concept_id__in=gone).first():
        raise InputError(f"“{orphan.name}” is a synonym of {orphan.concept_id}. Remove it first.")
