from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.evaluation.corpora import SPLITS
from portal.commands import PortalCommand
from portal.corpora.importing import import_corpus
from portal.corpora.reports import report


class Command(PortalCommand):
    help = "Import a gold corpus from PubTator, BioC or brat files, or archives of them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("files", type=Path, nargs="+")
        parser.add_argument("--split", choices=SPLITS, help="Else the files' names say.")

    def handle(self, *args: Any, name: str, files: list[Path], split: str, **options: Any) -> None:
        corpus, message = import_corpus(files, name, split)
        found = report(corpus)
        self.stdout.write(message)
        for row in found["splits"]:
            mentions = ", ".join(f"{n:,} {kind}" for kind, n in row["mentions"].items() if n)
            self.stdout.write(
                f"{row['split']}: {row['documents']:,} documents; mentions: {mentions}"
            )
        for finding in found["findings"]:
            self.stdout.write(f"{finding['title']}: {finding['count']:,}")
            for row in finding["rows"][:10]:
                self.stdout.write(f"  {row['subject']}: {row['detail']}")
