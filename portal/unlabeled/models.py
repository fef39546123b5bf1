from django.db import models


class Collection(models.Model):
    name = models.CharField(max_length=100, unique=True)
    size = models.PositiveIntegerField(default=0)  # how many texts
    updated = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name


class Text(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="texts", db_index=False)
    key = models.CharField(max_length=32, db_collation="C")  # a PMID, else a hash of the text
    source = models.TextField()  # a JSONL line's "source", by which training can leave it out
    text = models.TextField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["collection", "key"], name="one_text_a_key"),
        )
