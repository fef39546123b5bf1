"""What new work pins."""

from portal.jobs.models import Job, Setup
from portal.localnames.models import StoredLocalName
from portal.registry.models import StoredModel
from portal.releases.models import Release


def current_setups() -> list[Setup]:
    return list(map(setup_with, Release.objects.filter(active=True).order_by("type")))


def is_outdated(job: Job) -> bool:
    """Whether a re-run would use anything newer than the job did."""
    table = job.abbreviation_table
    edited = table is not None and table.entries.version() != job.abbreviation_version
    return edited or set(job.setups.all()) != set(current_setups())


def setup_with(release: Release) -> Setup:
    """The release with its type's active models and latest local names."""
    models = {m.role: m for m in StoredModel.objects.filter(type=release.type, active=True)}
    version = StoredLocalName.objects.filter(type=release.type).version()
    return setup_of(release, models["recognizer"], models["normalizer"], version)


def setup_of(
    release: Release, recognizer: StoredModel, normalizer: StoredModel, local_names: int = 0
) -> Setup:
    return Setup.objects.get_or_create(
        release=release, recognizer=recognizer, normalizer=normalizer, local_names=local_names
    )[0]
