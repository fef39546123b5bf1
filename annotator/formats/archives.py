"""The files inside a zip or tar archive. Nothing is ever written out under a member's name."""

import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from dictionaries.files import MAX_FILES, InputError, explained_errors, head, open_zip, unpacked
from dictionaries.spreadsheets import is_workbook

MAX_BYTES = 2**29  # of an archive that is read into memory


def members(file: IO[bytes], name: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Each file's path and content. What is not an archive is its own one member."""
    with explained_errors():
        content = unpacked(file, MAX_BYTES)
        found = (
            files(content, MAX_BYTES) if is_archive(content) else [(PurePosixPath(name), content)]
        )
        for path, member in found:
            yield path, member.read()


def is_archive(file: IO[bytes]) -> bool:
    start = head(file, 262)
    return not is_workbook(file) if start.startswith(b"PK\x03\x04") else start[257:] == b"ustar"


def files(archive: IO[bytes], max_bytes: int) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Each file's path and its unpacked content, which is good until the next is asked for."""
    room = max_bytes
    too_large = InputError(
        f"Unpacked, an archive holds at most {max_bytes // 2**20:,} MB in {MAX_FILES:,} files."
    )
    for count, (name, size, member) in enumerate(_entries(archive), 1):
        if size > room or count > MAX_FILES:
            raise too_large
        path = PurePosixPath(name.replace("\\", "/"))
        with tempfile.SpooledTemporaryFile(2**24) as copy:
            if member and not path.name.startswith((".", "~$")):  # as macOS and Office leave
                shutil.copyfileobj(member, copy)
                content = unpacked(copy)
                if content is not copy and (size := max(size, content.seek(room + 1))) > room:
                    raise too_large
                content.seek(0)
                yield path, content
        room -= size


def _entries(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each entry's name, size and content. A folder or a link has no content."""
    if head(file, 4) == b"PK\x03\x04":
        with open_zip(file) as archive:
            if "word/document.xml" in archive.namelist():
                raise InputError("This is a Word document. Save it as plain text.")
            for entry in archive.infolist():
                yield (
                    entry.filename,
                    entry.file_size,
                    None if entry.is_dir() else archive.open(entry),
                )
    else:
        with tarfile.open(fileobj=file, mode="r|") as tar:
            for member in tar:
                yield member.name, member.size, tar.extractfile(member) if member.isfile() else None
