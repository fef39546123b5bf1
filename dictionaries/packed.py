"""A vocabulary as bytes. Read back, a concept is decoded when it is asked for.

A taxonomy then takes a third of the memory, and opens at once.
"""

import datetime
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from dictionaries.vocabulary import Concept, Vocabulary

_decode = msgspec.msgpack.Decoder(Concept).decode


class _Fields(msgspec.Struct):
    source: str
    checksum: str
    date: datetime.date | None
    concepts: list[msgspec.Raw]


class _Concepts(Sequence[Concept]):
    def __init__(self, packed: list[msgspec.Raw]) -> None:
        self._packed, self._at = packed, lru_cache(5000)(lambda row: _decode(packed[row]))

    def __len__(self) -> int:
        return len(self._packed)

    def __iter__(self) -> Iterator[Concept]:
        return map(_decode, self._packed)

    def __getitem__(self, row: Any) -> Any:
        return self._at(row)


def pack(vocabulary: Vocabulary) -> bytes:
    return msgspec.msgpack.encode(vocabulary)


def unpack(packed: bytes) -> Vocabulary:
    fields = msgspec.msgpack.decode(packed, type=_Fields)
    return Vocabulary(fields.source, fields.checksum, fields.date, _Concepts(fields.concepts))
