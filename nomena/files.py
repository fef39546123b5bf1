"""The files that commands read and write."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO

from annotator.documents import Document
from annotator.formats.readers import read_records
from annotator.formats.records import BadRecord, Record, Reference
from annotator.formats.tally import Tally
from dictionaries.files import InputError
from nomena.fetching import search, with_articles
from nomena.progress import Report


@dataclass
class Inputs:
    """The documents of some files and a search. A bad record is reported, and the rest go on."""

    paths: Iterable[Path]
    query: str
    with_spans: bool
    report: Report
    skipped: int = 0
    _tally: Tally = field(default_factory=lambda: Tally(sys.maxsize))

    def __iter__(self) -> Iterator[Document]:
        for path in self.paths:
            with opened(path) as file:
                records = read_records(file, "stdin" if str(path) == "-" else path.name)
                yield from self._documents(str(path), records, _share_read(file))
        if self.query:
            yield from self._documents("PubMed", search(self.query), lambda: 1)
        if self._tally.repeats:
            print(f"Repeated PMIDs left out: {self._tally.repeats:,}.", file=sys.stderr)

    def _documents(
        self, source: str, records: Iterable[Record], share_read: Callable[[], float]
    ) -> Iterator[Document]:
        records, total = _counted(self._tally.of(records), share_read)
        has_spans = False
        for count, record in enumerate(with_articles(records), 1):
            self.report(source, count, count / total if total else share_read())
            if self.with_spans and isinstance(record, Document):
                has_spans |= bool(record.spans)
                record = _with_checked_spans(record)
            if isinstance(record, BadRecord):
                self.skipped += 1
                print(f"{source}: skipped {record.id}. {record.reason}", file=sys.stderr)
            else:
                yield record
        if self.with_spans and not has_spans:
            print(f"{source}: it marks no spans. `nomena annotate` finds them.", file=sys.stderr)


def _share_read(file: IO[bytes]) -> Callable[[], float]:
    size = os.fstat(file.fileno()).st_size
    return lambda: 1 if file.closed or not size else file.tell() / size


def _counted(
    records: Iterator[Record], share_read: Callable[[], float]
) -> tuple[Iterable[Record], int]:
    """A file that is read at one go, such as a list of PMIDs, shows its progress by a count."""
    first = list(islice(records, 1))
    if share_read() < 1:
        return chain(first, records), 0
    most = 200_000 if first and isinstance(first[0], Reference) else 5_000
    first += islice(records, most)
    return chain(first, records), len(first) if len(first) <= most else 0


def _with_checked_spans(document: Document) -> Document | BadRecord:
    for span in document.spans:
        if not 0 <= span.start < span.end <= len(document.text):
            return BadRecord(document.id, f"The span {span.start}-{span.end} is not in its text.")
    return document


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file, whose name is added to any InputError. Readers seek, so a pipe is first copied."""
    with open(0 if str(path) == "-" else path, "rb") as file, tempfile.TemporaryFile() as copy:
        if not file.seekable():
            shutil.copyfileobj(file, copy)
            copy.flush()
        try:
            yield file if file.seekable() else copy
        except InputError as error:
            raise InputError(f"{path}: {error}") from error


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
