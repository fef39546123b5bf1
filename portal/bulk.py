"""Writing and picking many rows at once, several times faster than through model instances.

Each row maps the same column names to values that JSON can hold.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

import msgspec
from django.db import connection, models

Rows = Iterable[Mapping[str, object]]
_BATCH = 2000


def insert_rows(model: type[models.Model], rows: Rows, *, on_conflict: str = "") -> None:
    """`on_conflict` is SQL, in which the row that is there already is called `stored`."""

    def statement(table: str, source: str, names: list[str]) -> str:
        columns, conflict = ", ".join(names), on_conflict and f"ON CONFLICT {on_conflict}"
        return (
            f"INSERT INTO {table} AS stored ({columns}) SELECT {columns} FROM {source} {conflict}"
        )

    _execute(model, rows, statement)


def update_rows(model: type[models.Model], rows: Rows) -> None:
    """Each row's first column picks the record, and the others are set."""

    def statement(table: str, source: str, names: list[str]) -> str:
        key, *others = names
        changes = ", ".join(f"{name} = given.{name}" for name in others)
        return f"UPDATE {table} SET {changes} FROM {source} WHERE {table}.{key} = given.{key}"

    _execute(model, rows, statement)


def _execute(
    model: type[models.Model], rows: Rows, statement: Callable[[str, str, list[str]], str]
) -> None:
    quote, rows = connection.ops.quote_name, iter(rows)
    table = quote(model._meta.db_table)
    source = f"jsonb_populate_recordset(NULL::{table}, %s) AS given"
    with connection.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            sql = statement(table, source, list(map(quote, batch[0])))
            cursor.execute(sql, [msgspec.json.encode(batch).decode()])


class AnyOf(models.Lookup):
    """`field__any=[...]` is `field__in`, with the values as one array, however many they are."""

    lookup_name, prepare_rhs = "any", False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", (*parameters, self.rhs)
