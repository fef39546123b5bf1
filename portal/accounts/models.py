from django.contrib.auth.models import AbstractUser
from django.db import models, transaction
from django.db.models.functions import Lower
from django.urls import reverse


class Role(models.TextChoices):
    """Each may do all that those after it may."""

    OWNER = "owner"  # manages the project and its members
    EDITOR = "editor"  # submits, corrects and deletes jobs
    VIEWER = "viewer"  # reads and exports


class User(AbstractUser):
    """An admin (`is_staff`) manages what is shared, but does not see other projects' jobs."""

    class Meta:
        constraints = (models.UniqueConstraint(Lower("username"), name="one_user_a_name"),)

    def projects_as(self, least: Role) -> models.QuerySet["Project"]:
        """Where this user has that role or a higher one, in the order joined."""
        enough = Role.values[: Role.values.index(least) + 1]
        found = Project.objects.filter(memberships__user=self, memberships__role__in=enough)
        return found.order_by("memberships__id")

    @property
    def project(self) -> "Project":
        """Where this user's jobs go unless they choose: one that they own, made if need be."""
        return self.projects_as(Role.OWNER).first() or self.start_project(self.username)

    @transaction.atomic
    def start_project(self, name: str) -> "Project":
        project = Project.objects.create(name=name)
        project.memberships.create(user=self, role=Role.OWNER)
        return project


class Project(models.Model):
    name = models.CharField(max_length=200)
    members = models.ManyToManyField(User, through="Membership", related_name="projects")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_membership"),)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)  # the token itself is never stored
    read_only = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateField(null=True)
