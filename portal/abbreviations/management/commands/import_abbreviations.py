from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from portal.abbreviations.editing import import_table, summary
from portal.commands import PortalCommand


class Command(PortalCommand):
    help = "Import an abbreviation table from TSV, CSV or Excel, or add to one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, name: str, file: Path, **options: Any) -> str:
        with file.open("rb") as opened:
            table = import_table(name, opened, None)
        for conflict in table.report["conflicts"]["rows"]:
            self.stdout.write("Row {row}: {short} is “{kept}”, not “{long}”.".format(**conflict))
        return summary(table)
