from typing import Any

from django.core.management.base import BaseCommand

from annotator.entity_types import ENTITY_TYPES
from annotator.models import ROLES, Model
from dictionaries.sources import SOURCES
from dictionaries.starters import starter_path
from portal.registry.managing import adopt_shipped
from portal.releases.importing import import_release
from portal.releases.managing import activate
from portal.releases.models import Release


class Command(BaseCommand):
    help = "Load the shipped models and the starter vocabularies. It is safe to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        for name in ENTITY_TYPES:
            for role in ROLES:
                adopt_shipped(Model.shipped(name, role))
        for name in ENTITY_TYPES:
            if not Release.objects.filter(type=name, active=True).exists():
                self.stderr.write(f"Loading the {name} starter vocabulary.", style_func=str)
                activate(import_release(SOURCES[f"{name}-starter"], starter_path(name))[0])
