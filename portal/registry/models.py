from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse

from annotator.arrays import draft_of
from annotator.models import FILES, Model


class StoredModel(models.Model):
    """A copy of a model folder in the file store, so that a job's model outlives an upgrade."""

    name = models.CharField(max_length=100)
    type = models.CharField(max_length=30)
    role = models.CharField(max_length=30)
    checksum = models.CharField(max_length=64, unique=True)
    card = models.JSONField()
    shipped = models.BooleanField(default=False)
    added = models.DateTimeField(auto_now_add=True)
    active = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["type", "role"], condition=models.Q(active=True), name="one_active_model"
            ),
        )

    def __str__(self) -> str:
        return f"{self.name} ({self.checksum[:6]})"

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    def stored_name(self, file_name: str) -> str:
        return f"models/{self.checksum}/{file_name}"

    def store_files(self, model: Model) -> None:
        self.drop_files()  # what an interrupted copy left
        for name in FILES:
            with (model.folder / name).open("rb") as file:
                default_storage.save(self.stored_name(name), File(file))

    def drop_files(self) -> None:
        for name in FILES:
            default_storage.delete(self.stored_name(name))

    def fetch(self) -> Model:
        """The model, in this machine's cache."""
        folder = settings.HOME.cache / "models" / self.checksum
        for name in FILES:
            if not (folder / name).exists():
                with (
                    default_storage.open(self.stored_name(name)) as file,
                    draft_of(folder / name) as to,
                ):
                    to.write_bytes(file.read())
        return Model(folder)
