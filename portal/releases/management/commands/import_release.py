from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from dictionaries.files import InputError
from dictionaries.sources import SOURCES
from portal.releases import importing


class Command(BaseCommand):
    help = "Import a MEDIC file or an NCBI taxdump as a release."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", choices=[n for n, s in SOURCES.items() if not s.is_starter])
        parser.add_argument("file", type=Path)
        parser.add_argument("--activate", action="store_true", help="Use it for new jobs.")

    def handle(self, *args: Any, source: str, file: Path, activate: bool, **options: Any) -> None:
        try:
            release, new = importing.import_release(SOURCES[source], file)
        except (InputError, OSError) as error:
            raise CommandError(f"{file}: {error}") from error
        if activate:
            importing.activate(release)
        self.stdout.write(release.terms)
        self.stdout.write(
            f"{'Imported' if new else 'Already imported:'} {release}, "
            f"{release.concept_count:,} concepts. "
            + ("It is active." if release.active else "Add --activate to use it for new jobs.")
        )
