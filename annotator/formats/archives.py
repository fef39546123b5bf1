"""The files inside a zip or tar archive. Nothing is ever written out under a member's name."""

import io
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from dictionaries.files import InputError, explained_errors, head, unpacked

MAX_BYTES = 2**29
MAX_MEMBERS = 200_000


def members(file: IO[bytes], name: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Each file's path and content. What is not an archive is its own one member."""
    with explained_errors():
        size = 0
        for count, (path, length, content) in enumerate(_members(file, name), 1):
            size += length
            if size > MAX_BYTES or count > MAX_MEMBERS:
                raise InputError(
                    f"An archive holds at most {MAX_BYTES // 2**20} MB in {MAX_MEMBERS:,} files."
                )
            if not path.name.startswith("."):  # such as the "._" files that macOS adds
                yield path, content.read()


def _members(file: IO[bytes], name: str) -> Iterator[tuple[PurePosixPath, int, IO[bytes]]]:
    if head(file, 4) == b"PK\x03\x04":
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    yield PurePosixPath(entry.filename), entry.file_size, archive.open(entry)
    elif head(content := unpacked(file, MAX_BYTES), 262)[257:] == b"ustar":
        with tarfile.open(fileobj=content, mode="r|") as tar:
            for member in filter(tarfile.TarInfo.isfile, tar):
                yield (
                    PurePosixPath(member.name),
                    member.size,
                    tar.extractfile(member) or io.BytesIO(),
                )
    else:
        yield PurePosixPath(name), 0, content
