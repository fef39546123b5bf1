"""Importing, editing and exporting abbreviation tables. Each edit makes one new version."""

from collections.abc import Iterable
from typing import IO, Any

from django.db import transaction
from django.http import StreamingHttpResponse
from django.template.defaultfilters import pluralize

from annotator.abbreviation_table import TableEntry
from annotator.formats.abbreviation_tables import COLUMNS, read_entries
from annotator.formats.writers import TABLE_WRITERS
from dictionaries.files import InputError
from dictionaries.folding import fold
from portal.abbreviations.models import Entry, Table
from portal.accounts.models import User
from portal.audit.models import record
from portal.bulk import insert_rows
from portal.pages import download, writer_or_404

_SHOWN = 500  # of a report's duplicates, and of its conflicts


@transaction.atomic
def import_table(name: str, file: IO[bytes], user: User | None) -> Table:
    """Make the table, or add to it. Of two meanings for one short form, the earlier is kept."""
    if not 0 < len(name := name.strip()) <= 100:
        raise InputError("A table needs a name of at most 100 characters.")
    table = Table.objects.get_or_create(name=name)[0]
    version = _next_version(table)
    meanings = {entry[:2]: entry.long for entry in table.entries.current().plain()}
    new: list[TableEntry] = []
    found: dict[str, list[dict[str, Any]]] = {"duplicates": [], "conflicts": []}
    for row, entry in read_entries(file):
        if (kept := meanings.get(entry[:2])) is None:
            meanings[entry[:2]] = entry.long
            new.append(entry)
        else:
            kind = "duplicates" if fold(kept) == fold(entry.long) else "conflicts"
            found[kind].append({"row": row, "kept": kept} | entry._asdict())
    _insert(table, new, version)
    table.report = {"added": len(new)} | {
        kind: {"count": len(rows), "rows": rows[:_SHOWN]} for kind, rows in found.items()
    }
    table.save()
    record(user, "imported", f"{len(new):,} abbreviation{pluralize(new)} into the table “{table}”")
    return table


def summary(table: Table) -> str:
    report = table.report
    return (
        f"Entries added: {report['added']:,}. Duplicates passed over: "
        f"{report['duplicates']['count']:,}. Conflicts, in which the earlier meaning was kept: "
        f"{report['conflicts']['count']:,}."
    )


@transaction.atomic
def set_entry(table: Table, entry: TableEntry, user: User, replacing: Entry | None = None) -> Entry:
    """Add an entry, or change one. A second meaning for a short form is refused."""
    version = _next_version(table)
    current = table.entries.current()
    if replacing:
        current.filter(pk=replacing.pk).update(removed_in=version)
    same = current.filter(pmid=entry.pmid, short=entry.short)
    if rival := same.first():
        raise InputError(f"{entry.short} stands for “{rival.long}” already. Edit that entry.")
    _insert(table, [entry], version)
    action = "changed" if replacing else "added"
    record(user, action, f"{entry.short}, “{entry.long}”, in the table “{table}”")
    return same.get()


@transaction.atomic
def remove_entry(entry: Entry, user: User) -> None:
    version = _next_version(entry.table)
    if entry.table.entries.current().filter(pk=entry.pk).update(removed_in=version):
        record(user, "removed", f"{entry.short}, “{entry.long}”, from the table “{entry.table}”")


@transaction.atomic
def delete_table(table: Table, user: User) -> None:
    if table.jobs.exists() or table.evaluations.exists():
        raise InputError(f"“{table}” cannot be deleted. Evaluations or jobs refer to it.")
    record(user, "deleted", f"the abbreviation table “{table}”")
    table.delete()


def export_table(table: Table, format_name: str) -> StreamingHttpResponse:
    writer = writer_or_404(TABLE_WRITERS, format_name)
    return download(writer, [COLUMNS, *table.entries.current().plain()], table.name)


def _next_version(table: Table) -> int:
    Table.objects.select_for_update(no_key=True).get(pk=table.pk)
    return table.entries.version() + 1


def _insert(table: Table, entries: Iterable[TableEntry], version: int) -> None:
    shared = {"table_id": table.pk, "added_in": version}
    insert_rows(Entry, (shared | e._asdict() | {"search": fold(" ".join(e))} for e in entries))
