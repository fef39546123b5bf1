"""JSON, as one value or as a value a line, whose documents may be in any of three dialects."""

from collections.abc import Iterable, Iterator
from typing import IO

import msgspec

from annotator.formats import bioc, jsonl, pubannotation
from annotator.formats.records import BadRecord, Record
from dictionaries.files import InputError, as_text

# Unlike the other formats, one JSON value is read whole.
MAX_CHARACTERS, MAX_VALUES = 200_000_000, 10_000_000


def read_lines(lines: Iterable[str]) -> Iterator[Record]:
    return (from_json(value, number, "Line") for number, value in jsonl.values(lines))


def read(file: IO[bytes]) -> Iterator[Record]:
    """A list of documents, a BioC collection, or a single document."""
    content = as_text(file).read(MAX_CHARACTERS + 1)
    if len(content) > MAX_CHARACTERS or sum(map(content.count, ",[{")) > MAX_VALUES:
        raise InputError(
            f"A JSON file holds at most {MAX_CHARACTERS:,} characters and {MAX_VALUES:,} values. "
            "Use JSON Lines or XML."
        )
    try:
        value = msgspec.json.decode(content)
    except msgspec.DecodeError as error:
        raise InputError(f"The JSON is damaged or cut short ({error}).") from error
    except RecursionError as error:
        raise InputError("The JSON is nested too deeply.") from error
    if isinstance(value, dict):
        value = next((value[key] for key in bioc.COLLECTION_KEYS if key in value), value)
    yield from read_values(value if isinstance(value, list) else [value])


def read_values(values: Iterable[object]) -> Iterator[Record]:
    for place, value in enumerate(values, 1):
        try:
            yield from_json(value, place, "Document")
        except UnicodeEncodeError:  # Python's own JSON parser lets half a surrogate pair through
            yield BadRecord(str(place), f"Document {place} holds something that is not text.")


def from_json(value: object, place: int, unit: str) -> Record:
    if isinstance(value, dict):
        if "passages" in value and not {"text", "title", "abstract"} & value.keys():
            return bioc.from_json(value, place)
        if ("denotations" in value or "sourceid" in value) and not {"id", "pmid"} & value.keys():
            return pubannotation.from_json(value, place)
    return jsonl.from_json(value, place, unit)
