"""Local names as a spreadsheet."""

from collections.abc import Iterator
from typing import IO

from annotator.local_names import Action, LocalName
from dictionaries.files import InputError
from dictionaries.spreadsheets import find_header, read_rows

COLUMNS = ("Action", "Name", "Concept")
_SPELLINGS = {
    "action": {"action", "kind"},
    "name": {"name", "synonym", "term", "localname"},
    "concept": {"concept", "conceptid", "id", "identifier"},
}


def read_local_names(file: IO[bytes]) -> Iterator[tuple[int, LocalName]]:
    """Each name with its row's number. With no action, a row is a synonym."""
    places, rows = find_header(read_rows(file), _SPELLINGS, at_least=2)
    if "name" not in places or not rows:
        raise InputError("Expected a header of Action, Name and Concept, with rows below it.")
    for number, cells in rows:
        padded = dict(enumerate(cells))
        action, name, concept = (padded.get(places.get(column, -1), "") for column in _SPELLINGS)
        yield number, LocalName(action.lower() or Action.SYNONYM, name, concept)
