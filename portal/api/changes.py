"""Changed mentions, as a re-run and a preview both list them."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from portal.api.replies import NumberedPages
from portal.jobs.changes import alike_changes, with_examples


class ChosenSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()


class ExampleSerializer(serializers.Serializer[Any]):
    job = serializers.UUIDField()
    position = serializers.IntegerField()
    left = serializers.CharField(allow_blank=True)
    right = serializers.CharField(allow_blank=True)


class ChangeSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    text = serializers.CharField()
    before = ChosenSerializer(many=True, allow_null=True, help_text="Null if it was not found.")
    after = ChosenSerializer(many=True, allow_null=True, help_text="Null if it is no longer found.")
    count = serializers.IntegerField()
    example = ExampleSerializer()


def changes_reply(request: Request, stored: QuerySet[Any]) -> Response:
    pages = NumberedPages()
    groups: list[Any] = pages.paginate_queryset(alike_changes(stored), request) or []
    return pages.get_paginated_response(with_examples(stored, groups))
