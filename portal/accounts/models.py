from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """An admin (`is_staff`) manages what is shared, but does not see other projects' jobs."""

    @property
    def project(self) -> "Project":
        """Where this user's new jobs go."""
        return Project.objects.filter(membership__user=self).earliest("membership__id")


class Project(models.Model):
    name = models.CharField(max_length=200)
    members = models.ManyToManyField(User, through="Membership", related_name="projects")


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE)
    user = models.ForeignKey(User, models.CASCADE)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_membership"),)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)  # the token itself is never stored
    created = models.DateTimeField(auto_now_add=True)
