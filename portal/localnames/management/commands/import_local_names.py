from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.entity_types import ENTITY_TYPES
from portal.commands import PortalCommand
from portal.localnames.editing import import_names


class Command(PortalCommand):
    help = "Add local names from a spreadsheet with the columns Action, Name and Concept."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("type", choices=ENTITY_TYPES)
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, type: str, file: Path, **options: Any) -> str:
        with file.open("rb") as opened:
            return import_names(type, opened, None)
