import uuid
from typing import Any, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse

from portal.abbreviations.models import PinsTable
from portal.accounts.models import Project, Role, User
from portal.bulk import AnyOf
from portal.leases import Leased
from portal.registry.models import StoredModel
from portal.releases.models import Release

models.Field.register_lookup(AnyOf)


class JobStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class DocumentStatus(models.TextChoices):
    PENDING = "pending"
    ANNOTATED = "annotated"
    NOT_FOUND = "not_found", "Not found"
    INVALID = "invalid"
    FAILED = "failed"


class Setup(models.Model):
    """One entity type's release, models and local names. It never changes, so jobs can pin it."""

    release = models.ForeignKey(Release, models.PROTECT, related_name="setups")
    recognizer = models.ForeignKey(StoredModel, models.PROTECT, related_name="+")
    normalizer = models.ForeignKey(StoredModel, models.PROTECT, related_name="+")
    local_names = models.PositiveIntegerField()  # their version

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["release", "recognizer", "normalizer", "local_names"],
                name="one_of_each_setup",
            ),
        )


class JobQuerySet(models.QuerySet["Job"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(project__members=user)

    def editable_by(self, user: User) -> Self:
        return self.filter(project__in=user.projects_as(Role.EDITOR))

    def update(self, **fields: Any) -> int:
        return super().update(changed=Now(), **fields)


class Job(PinsTable):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    owner = models.ForeignKey(User, models.PROTECT, related_name="jobs")
    name = models.CharField(max_length=200)
    query = models.TextField(default="")  # a PubMed search; `total` is 0 until a worker has run it
    choices = models.JSONField(default=dict)  # the ids of releases and models that were asked for
    setups = models.ManyToManyField(Setup, related_name="jobs")
    rerun_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="reruns")
    status = models.CharField(max_length=20, choices=JobStatus, default=JobStatus.QUEUED)
    problem = models.TextField(default="")  # why PubMed gave nothing, until a retry
    total = models.PositiveIntegerField(default=0)
    annotated = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)  # every document that ended unannotated
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)
    changed = models.DateTimeField(auto_now=True)  # by progress, a new name or a correction

    objects = JobQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    def releases(self) -> models.QuerySet[Release]:
        return Release.objects.filter(setups__jobs=self).order_by("type")

    def ordered_setups(self) -> models.QuerySet[Setup]:
        return self.setups.select_related("release").order_by("release__type")

    @property
    def ended(self) -> int:
        return self.annotated + self.failed


class JobDocument(models.Model):
    """One record of a job, with its own outcome and its own copy of the text."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="documents", db_index=False)
    position = models.PositiveIntegerField()  # from 1
    identifier = models.TextField()
    from_pubmed = models.BooleanField()
    status = models.CharField(max_length=20, choices=DocumentStatus)
    reason = models.TextField()
    title = models.TextField()
    text = models.TextField()  # empty until its article is fetched
    year = models.PositiveSmallIntegerField(null=True)  # of publication
    abbreviations = models.JSONField(db_default=[])
    mentions = models.JSONField(db_default=[])  # as predicted: [start, end, type, link id]

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["job", "position"], name="one_document_a_position"),
        )
        indexes = (
            models.Index(
                fields=["job", "position"],
                condition=~models.Q(status__in=["pending", "annotated"]),
                name="unannotated_documents",
            ),
        )

    def get_absolute_url(self) -> str:
        return reverse("document", args=[self.job_id, self.position])


class Chunk(Leased):
    """Work that remains to be done on a run of a job's documents. Finishing it deletes it."""

    class Step(models.TextChoices):
        FETCH = "fetch"
        ANNOTATE = "annotate"

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks")
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    step = models.CharField(max_length=20, choices=Step)

    class Meta:
        indexes = (models.Index(fields=["step", "first", "id"], name="chunks_in_turn"),)

    def pending(self) -> models.QuerySet[JobDocument]:
        return JobDocument.objects.filter(
            job=self.job_id, position__range=(self.first, self.last), status=DocumentStatus.PENDING
        ).order_by("position")


class StoredLink(models.Model):
    """Ranked candidates, stored once for all the mentions that share them."""

    id = models.BigIntegerField(primary_key=True)  # a hash of the other columns
    release = models.ForeignKey(Release, models.CASCADE, related_name="links")
    method = models.CharField(max_length=20)
    concepts = ArrayField(models.TextField())
    candidates = models.JSONField()


class MentionChange(models.Model):
    """A mention that two annotations of a document disagree on."""

    document = models.ForeignKey(JobDocument, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    type = models.CharField(max_length=30)
    text = models.TextField()
    before = models.JSONField(null=True)  # the ids and names chosen; null if there was no mention
    after = models.JSONField(null=True)

    class Meta:
        abstract = True


class RerunChange(MentionChange):
    """`document` is the re-run's."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="changes")
