from django.db import models


class Article(models.Model):
    """PubMed's own text, shared by all projects. What users supply never reaches this table."""

    pk = models.CompositePrimaryKey("pmid", "version")
    pmid = models.PositiveIntegerField()
    version = models.PositiveSmallIntegerField()
    revised = models.DateField()
    deleted = models.BooleanField()  # the row stays, so that an older file cannot bring it back
    title = models.TextField()
    text = models.TextField()
    year = models.PositiveSmallIntegerField(null=True)  # of publication
