"""The formats that results can be written in. Every writer streams bytes, in the order given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from annotator.documents import AnnotatedDocument
from annotator.formats import bioc_writer, jsonl, pubannotation, pubtator, tables
from annotator.formats.provenance import Provenance

T = TypeVar("T")
_UTF8 = "; charset=utf-8"
_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True, slots=True)
class Writer(Generic[T]):
    name: str
    title: str
    ending: str  # of a file's name
    media_type: str
    _write: Callable[[T, Provenance], Iterator[bytes]] = field(repr=False)

    @property
    def content_type(self) -> str:
        return self.media_type if self.media_type == _EXCEL else self.media_type + _UTF8

    def write(self, content: T, provenance: Provenance | None = None) -> Iterator[bytes]:
        return self._write(content, provenance or {})


def _of_mentions(table: Writer[tables.Rows]) -> Writer[Iterable[AnnotatedDocument]]:
    def write(documents: Iterable[AnnotatedDocument], provenance: Provenance) -> Iterator[bytes]:
        return table.write(tables.mention_rows(documents), provenance)

    return Writer(table.name, table.title, table.ending, table.media_type, write)


_csv, _tsv = (partial(tables.write_separated, separator=separator) for separator in ",\t")

# These write any rows, of which the first is the header.
TABLE_WRITERS: dict[str, Writer[tables.Rows]] = {
    writer.name: writer
    for writer in (
        Writer("xlsx", "Excel", "xlsx", _EXCEL, tables.write_workbook),
        Writer("csv", "CSV", "csv", "text/csv", _csv),
        Writer("tsv", "TSV", "tsv", "text/tab-separated-values", _tsv),
    )
}
WRITERS: dict[str, Writer[Iterable[AnnotatedDocument]]] = {
    writer.name: writer
    for writer in (
        Writer("jsonl", "JSON Lines", "jsonl", "application/x-ndjson", jsonl.write),
        Writer("pubtator", "PubTator", "pubtator", "text/plain", pubtator.write),
        Writer("bioc-xml", "BioC XML", "bioc.xml", "application/xml", bioc_writer.write_xml),
        Writer("bioc-json", "BioC JSON", "bioc.json", "application/json", bioc_writer.write_json),
        Writer(
            "pubannotation",
            "PubAnnotation",
            "pubannotation.json",
            "application/json",
            pubannotation.write,
        ),
        *map(_of_mentions, TABLE_WRITERS.values()),
    )
}
