"""Opening the files that users bring, and the error that says what is wrong with one."""

import gzip
import hashlib
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import chardet

MAX_LINE = 50_000_000
MAX_FILES = 200_000  # in an archive
MAX_UNPACKED_BYTES = 2**30  # of an upload
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
_ZIP_LOCKED = 0b1100001  # flags: encrypted, a patch, strongly encrypted
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SAMPLE = 2**20  # bytes that an encoding is judged by


class InputError(ValueError):
    """A file or a value cannot be used. The message is written for whoever supplied it."""


@contextmanager
def explained_errors() -> Iterator[None]:
    """Turn what decoders and unpackers raise into an InputError."""
    try:
        yield
    except UnicodeError as error:
        raise InputError("The file is not UTF-8 text. Save it as UTF-8 and try again.") from error
    except (
        EOFError,
        gzip.BadGzipFile,
        lzma.LZMAError,
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError("The archive is damaged or was cut short. Download it again.") from error


def head(file: IO[bytes], size: int) -> bytes:
    """The first bytes of a file, which is left at its start."""
    file.seek(0)
    first = file.read(size)
    file.seek(0)
    return first


def unpacked(file: IO[bytes], max_bytes: int | None = None) -> IO[bytes]:
    """The content of a file that may be compressed with gzip or xz."""
    signature = head(file, 6)
    if signature.startswith(b"\x1f\x8b"):
        content = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb"))
    elif signature == b"\xfd7zXZ\x00":
        content = lzma.LZMAFile(file)
    else:
        return file
    if max_bytes and content.seek(max_bytes + 1) > max_bytes:
        raise InputError(f"Unpacked, the file is larger than {max_bytes // 2**20:,} MB.")
    content.seek(0)
    return content


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """A zip all of whose entries can be opened, and unpack a piece at a time."""
    file.seek(0)
    # Opening a zip puts its whole index in memory, so the index's entries are counted first.
    if sum(piece.count(b"PK\x01\x02") for piece in iter(lambda: file.read(2**20), b"")) > MAX_FILES:
        raise InputError(f"An archive holds at most {MAX_FILES:,} files.")
    try:
        archive = zipfile.ZipFile(file)
    except NotImplementedError as error:
        raise zipfile.BadZipFile from error
    for entry in archive.infolist():
        if entry.flag_bits & _ZIP_LOCKED or entry.compress_type not in _ZIP_METHODS:
            raise InputError("The zip has a password or an unusual compression. Zip it again.")
        if not 0 <= entry.header_offset <= archive.start_dir or not entry.filename:
            raise zipfile.BadZipFile
    return archive


def encoding_of(start: bytes) -> str:
    found = chardet.detect(
        start, max_bytes=_SAMPLE, include_encodings=_ENCODINGS, no_match_encoding=None
    )["encoding"]
    return found if found and found != "ascii" else "utf-8"


def as_text(file: IO[bytes]) -> io.TextIOWrapper:
    """UTF-8, UTF-16 or Windows-1252 text, with its line ends untouched."""
    buffered = io.BufferedReader(cast(Any, file), _SAMPLE)
    return io.TextIOWrapper(buffered, encoding_of(buffered.peek()), newline="")


def bounded_lines(text: io.TextIOWrapper) -> Iterator[str]:
    """A file's lines. One that would fill the memory is refused."""
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"A line is longer than {MAX_LINE:,} characters.")
        yield line


def checksum(*paths: Path) -> str:
    """The SHA-256 of the files' contents, one after another."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
