"""What new work pins."""

from portal.jobs.models import Setup
from portal.registry.models import StoredModel
from portal.releases.models import Release


def current_setups() -> list[Setup]:
    """For each entity type, its active release with its active models."""
    models = {(m.type, m.role): m for m in StoredModel.objects.filter(active=True)}
    return [
        Setup.objects.get_or_create(
            release=release,
            recognizer=models[release.type, "recognizer"],
            normalizer=models[release.type, "normalizer"],
        )[0]
        for release in Release.objects.filter(active=True).order_by("type")
    ]
