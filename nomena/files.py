"""The files that `nomena annotate` and `nomena link` read and write."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from annotator.documents import Document
from annotator.formats.readers import read_records
from annotator.formats.records import BadRecord, Record, Reference
from dictionaries.files import InputError


class Inputs:
    """The documents of some files. A bad record is reported and counted, and the rest go on."""

    def __init__(self, paths: Iterable[Path], *, with_spans: bool) -> None:
        self._paths, self._with_spans = paths, with_spans
        self.skipped = 0

    def __iter__(self) -> Iterator[Document]:
        for path in self._paths:
            name = "stdin" if str(path) == "-" else path.name
            try:
                with _opened(path) as file:
                    yield from self._documents(path, read_records(file, name))
            except InputError as error:
                raise InputError(f"{path}: {error}") from error

    def _documents(self, path: Path, records: Iterable[Record]) -> Iterator[Document]:
        has_spans = False
        for record in records:
            if isinstance(record, Reference):
                raise InputError("This is a list of PMIDs. Submit it in the portal to fetch them.")
            if self._with_spans and isinstance(record, Document):
                has_spans |= bool(record.spans)
                record = _with_checked_spans(record)
            if isinstance(record, BadRecord):
                self.skipped += 1
                print(f"{path}: skipped {record.id}. {record.reason}", file=sys.stderr)
            else:
                yield record
        if self._with_spans and not has_spans:
            print(f"{path}: it marks no spans. `nomena annotate` finds them.", file=sys.stderr)


def _with_checked_spans(document: Document) -> Document | BadRecord:
    for span in document.spans:
        if not 0 <= span.start < span.end <= len(document.text):
            return BadRecord(document.id, f"The span {span.start}-{span.end} is not in its text.")
    return document


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """Readers seek, so a pipe is first copied to a file."""
    with open(0 if str(path) == "-" else path, "rb") as file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy


def write_output(pieces: Iterable[bytes], path: Path | None) -> None:
    """An existing file is left as it was unless the whole result is ready."""
    if path is None:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
        return
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")
    with tempfile.TemporaryFile() as draft:
        draft.writelines(pieces)
        draft.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(draft, file)
