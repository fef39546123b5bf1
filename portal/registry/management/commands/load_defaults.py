from typing import Any

import msgspec
from django.core.management.base import BaseCommand
from django.db import transaction

from annotator.entity_types import ENTITY_TYPES
from annotator.models import ROLES, Model
from dictionaries.sources import SOURCES
from dictionaries.starters import starter_path
from portal.registry.models import StoredModel
from portal.releases.importing import import_release
from portal.releases.managing import activate
from portal.releases.models import Release


class Command(BaseCommand):
    help = "Load the shipped models and the starter vocabularies. It is safe to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        for name in ENTITY_TYPES:
            for role in ROLES:
                _adopt(Model.shipped(name, role))
        for name in ENTITY_TYPES:
            if not Release.objects.filter(type=name, active=True).exists():
                self.stderr.write(f"Loading the {name} starter vocabulary.", style_func=str)
                activate(import_release(SOURCES[f"{name}-starter"], starter_path(name))[0])


@transaction.atomic
def _adopt(model: Model) -> None:
    """A shipped model that is new to this installation becomes the one that new jobs use."""
    card = model.card
    if not StoredModel.objects.filter(checksum=model.checksum).exists():
        StoredModel.objects.filter(type=card.type, role=card.role).update(active=False)
        StoredModel.objects.create(
            type=card.type,
            role=card.role,
            checksum=model.checksum,
            card=msgspec.to_builtins(card),
            active=True,
        ).store_files(model)
