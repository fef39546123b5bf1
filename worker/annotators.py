"""The annotator for some setups. Each process keeps those that it used last."""

from collections.abc import Iterable
from functools import lru_cache

from django.conf import settings

from annotator.devices import choose_device
from annotator.entity_types import ENTITY_TYPES
from annotator.pipeline import Annotator, Stage
from portal.jobs.models import Setup


def annotator_for(setup_ids: Iterable[int]) -> Annotator:
    return Annotator(sorted(map(_stage, setup_ids), key=lambda stage: stage.type.name))


@lru_cache(maxsize=2 * len(ENTITY_TYPES))  # room for jobs from before and after an activation
def _stage(setup_id: int) -> Stage:
    setup = Setup.objects.get(pk=setup_id)
    return Stage(
        ENTITY_TYPES[setup.release.type],
        setup.release.vocabulary(),
        setup.recognizer.fetch(),
        setup.normalizer.fetch(),
        choose_device(settings.DEVICE),
        settings.HOME.cache,
    )
