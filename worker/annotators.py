"""The annotator for some setups. Each process keeps the parts that it used last."""

from collections.abc import Iterable
from functools import lru_cache

from django.conf import settings

from annotator.abbreviation_table import AbbreviationTable
from annotator.devices import choose_device
from annotator.entity_types import ENTITY_TYPES
from annotator.parallel import collect_rarely
from annotator.pipeline import Annotator
from annotator.stages import AnyStage, LocalStage, Stage
from portal.abbreviations.models import Entry
from portal.jobs.models import Setup
from portal.localnames.models import StoredLocalName
from portal.registry.models import StoredModel
from portal.releases.models import Release

_KEPT = 2 * len(ENTITY_TYPES)  # room for jobs from before and after an activation


def annotator_for(setup_ids: Iterable[int], table_pin: Iterable[int] | None = None) -> Annotator:
    stages = sorted(map(_stage, setup_ids), key=lambda stage: stage.type.name)
    return Annotator(stages, _table(*table_pin) if table_pin else None)


@lru_cache(maxsize=_KEPT)
def _stage(setup_id: int) -> AnyStage:
    setup = Setup.objects.get(pk=setup_id)
    stage = _base_stage(setup.release, setup.recognizer, setup.normalizer)
    names = StoredLocalName.objects.filter(type=stage.type.name).at(setup.local_names).names()
    return LocalStage(stage, names) if names else stage


@lru_cache(maxsize=_KEPT)
def _base_stage(release: Release, recognizer: StoredModel, normalizer: StoredModel) -> Stage:
    collect_rarely()
    return Stage(
        ENTITY_TYPES[release.type],
        release.vocabulary(),
        recognizer.fetch(),
        normalizer.fetch(),
        choose_device(settings.DEVICE),
        settings.HOME.cache,
    )


@lru_cache(maxsize=_KEPT)
def _table(table_id: int, version: int) -> AbbreviationTable:
    return AbbreviationTable(Entry.objects.filter(table=table_id).at(version).plain())
