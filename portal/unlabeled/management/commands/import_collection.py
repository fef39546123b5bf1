from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from portal.commands import PortalCommand
from portal.unlabeled.importing import import_collection


class Command(PortalCommand):
    help = "Add JSONL or MEDLINE files to a collection. MEDLINE files fill the article store too."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("files", type=Path, nargs="+")

    def handle(self, *args: Any, name: str, files: list[Path], **options: Any) -> str:
        return import_collection(name, files)[1]
