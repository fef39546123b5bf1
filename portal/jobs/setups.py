"""What new work pins."""

from collections.abc import Sequence
from typing import TypedDict, TypeVar

from django.db.models import Q, QuerySet

from dictionaries.files import InputError
from portal.jobs.models import Job, Setup
from portal.localnames.models import StoredLocalName
from portal.registry.models import StoredModel
from portal.releases.models import Release

_Part = TypeVar("_Part", Release, StoredModel)


class Choices(TypedDict, total=False):
    """The arguments of `current_setups`, which a job keeps for its re-runs."""

    types: Sequence[str]
    releases: Sequence[int]
    models: Sequence[int]


def current_setups(
    types: Sequence[str] = (), releases: Sequence[int] = (), models: Sequence[int] = ()
) -> list[Setup]:
    """One for each of the types, or for all. The ids given stand in for the active ones."""
    in_use = _in_use(Release.objects.all(), releases, types, "type")
    by_role = _in_use(StoredModel.objects.all(), models, types, "type", "role")
    return [_setup(in_use[key], by_role) for key in sorted(in_use)]


def _in_use(
    parts: QuerySet[_Part], ids: Sequence[int], types: Sequence[str], *key: str
) -> dict[tuple[str, ...], _Part]:
    found = parts.filter(Q(active=True) | Q(pk__in=ids), **{"type__in": types} if types else {})
    in_order = sorted(found, key=lambda part: part.pk in ids)
    in_use = {tuple(getattr(part, name) for name in key): part for part in in_order}
    if unused := set(ids) - {part.pk for part in in_use.values()}:
        kind = "Release" if parts.model is Release else "Model"
        raise InputError(
            f"{kind} {min(unused)} does not exist, is of another entity type, or is a second one "
            f"for its {' and '.join(key)}."
        )
    return in_use


def is_outdated(job: Job) -> bool:
    """Whether a re-run would use anything newer than the job did."""
    table = job.abbreviation_table
    edited = table is not None and table.entries.version() != job.abbreviation_version
    return edited or set(job.setups.all()) != set(current_setups(**job.choices))


def setup_with(release: Release) -> Setup:
    """The release with its type's active models and latest local names."""
    return _setup(release, _in_use(StoredModel.objects.all(), (), [release.type], "type", "role"))


def _setup(release: Release, models: dict[tuple[str, ...], StoredModel]) -> Setup:
    recognizer, normalizer = (models[release.type, role] for role in ("recognizer", "normalizer"))
    version = StoredLocalName.objects.filter(type=release.type).version()
    return setup_of(release, recognizer, normalizer, version)


def setup_of(
    release: Release, recognizer: StoredModel, normalizer: StoredModel, local_names: int = 0
) -> Setup:
    return Setup.objects.get_or_create(
        release=release, recognizer=recognizer, normalizer=normalizer, local_names=local_names
    )[0]
