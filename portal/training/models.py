from django.db import models

from portal.operations.models import Operation


class CurvePoint(models.Model):
    operation = models.ForeignKey(Operation, models.CASCADE, related_name="curve")
    step = models.TextField()
    epoch = models.PositiveIntegerField()
    loss = models.FloatField(null=True)
    score = models.FloatField(null=True)  # on the dev split

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["operation", "step", "epoch"], name="one_point_an_epoch"
            ),
        )
