from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from dictionaries.sources import IMPORTABLE
from portal.commands import PortalCommand
from portal.releases import importing, managing


class Command(PortalCommand):
    help = "Import a MEDIC file or an NCBI taxdump as a release."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", choices=IMPORTABLE)
        parser.add_argument("file", type=Path)
        parser.add_argument("--activate", action="store_true", help="Use it for new jobs.")

    def handle(self, *args: Any, source: str, file: Path, activate: bool, **options: Any) -> None:
        self.stdout.write(IMPORTABLE[source].terms)
        release, message = importing.import_release(IMPORTABLE[source], file)
        if activate:
            managing.activate(release)
        state = "It is active." if release.active else "Add --activate to use it for new jobs."
        self.stdout.write(f"{message} {state}")
