"""The vocabularies that ship with Nomena, so that it works before any dictionary is imported."""

import lzma
from pathlib import Path

import msgspec

from dictionaries.files import checksum
from dictionaries.vocabulary import Vocabulary


def starter_path(entity_type: str) -> Path:
    return Path(__file__).with_name(f"{entity_type}.json.xz")


def read_starter(path: Path) -> Vocabulary:
    vocabulary = msgspec.json.decode(lzma.decompress(path.read_bytes()), type=Vocabulary)
    return msgspec.structs.replace(vocabulary, checksum=checksum(path))


def write_starter(entity_type: str, vocabulary: Vocabulary) -> None:
    starter_path(entity_type).write_bytes(lzma.compress(msgspec.json.encode(vocabulary)))
