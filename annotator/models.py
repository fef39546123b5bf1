"""A model is an immutable folder: a card, weights as safetensors, and its word lists as JSON."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
from safetensors.numpy import load_file, save

from annotator.arrays import Arrays
from dictionaries.files import InputError, checksum

FORMAT = 1
_INDEX_LAYOUT = 2  # raise it when keys or the arrays of an index change, so that caches are rebuilt
FILES = ("card.json", "weights.safetensors", "words.json")
Role = Literal["recognizer", "normalizer"]
ROLES: tuple[Role, ...] = ("recognizer", "normalizer")


class Card(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    type: str
    role: Role
    method: str  # the implementation that runs it
    settings: dict[str, Any]
    trained_on: list[str]
    command: str
    scores: dict[str, dict[str, float]] = {}  # by corpus split, then by metric


@dataclass(frozen=True)
class Model:
    folder: Path

    @classmethod
    def shipped(cls, entity_type: str, role: Role) -> Self:
        return cls(Path(__file__).parent / "shipped" / f"{entity_type}-{role}")

    @classmethod
    def save(cls, folder: Path, card: Card, weights: Arrays, words: object) -> Self:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "weights.safetensors").write_bytes(save(weights))
        (folder / "words.json").write_bytes(msgspec.json.encode(words))
        return cls(folder).with_card(card)

    def with_card(self, card: Card) -> Self:
        text = msgspec.json.format(msgspec.json.encode(card))
        (self.folder / "card.json").write_bytes(text + b"\n")
        return type(self)(self.folder)

    @cached_property
    def card(self) -> Card:
        fields = msgspec.json.decode((self.folder / "card.json").read_bytes())
        if fields["format"] > FORMAT:
            raise InputError(f"The model in {self.folder} needs a newer release of Nomena.")
        return msgspec.convert(fields, Card)

    @cached_property
    def checksum(self) -> str:
        return checksum(*(self.folder / name for name in FILES))

    def weights(self) -> Arrays:
        return load_file(self.folder / "weights.safetensors")

    def words(self) -> Any:
        return msgspec.json.decode((self.folder / "words.json").read_bytes())

    def index_path(self, cache: Path | None, vocabulary_checksum: str) -> Path | None:
        """Where this model's index of a vocabulary is cached."""
        name = hashlib.sha256(f"{_INDEX_LAYOUT} {self.checksum} {vocabulary_checksum}".encode())
        return cache and cache / "indexes" / f"{name.hexdigest()[:32]}.safetensors"
