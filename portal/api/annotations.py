"""Calls that are answered at once and store nothing."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.entity_types import ENTITY_TYPES
from annotator.formats.records import MAX_CHARACTERS
from portal.abbreviations.models import Table
from portal.api.replies import validated
from portal.jobs.setups import current_setups
from portal.queue import ask

MAX_NAMES, MAX_NAME_LENGTH = 10_000, 1000


def table_field() -> "serializers.PrimaryKeyRelatedField[Table]":
    tables = Table.objects.all()
    return serializers.PrimaryKeyRelatedField(queryset=tables, allow_null=True, default=None)


class CandidateSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()
    matched = serializers.CharField(help_text="The concept's name that is closest to the text.")
    score = serializers.FloatField()


class LinkSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    method = serializers.CharField()
    concepts = serializers.ListField(child=serializers.CharField(), help_text="What was chosen.")
    candidates = CandidateSerializer(many=True)


class MentionSerializer(LinkSerializer):
    start = serializers.IntegerField(help_text="In code points.")
    end = serializers.IntegerField(help_text="Exclusive.")
    type = serializers.ChoiceField(list(ENTITY_TYPES))


class AbbreviationSerializer(serializers.Serializer[Any]):
    short = serializers.CharField()
    long = serializers.CharField()


class AnnotatedDocumentSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    text = serializers.CharField(allow_blank=True)
    abbreviations = AbbreviationSerializer(many=True)
    mentions = MentionSerializer(many=True)


class TextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(trim_whitespace=False, max_length=MAX_CHARACTERS)
    id = serializers.CharField(default="1", max_length=200)
    abbreviation_table = table_field()


class NamesSerializer(serializers.Serializer[Any]):
    names = serializers.ListField(
        child=serializers.CharField(
            trim_whitespace=False, allow_blank=True, max_length=MAX_NAME_LENGTH
        ),
        max_length=MAX_NAMES,
    )
    type = serializers.ChoiceField(list(ENTITY_TYPES))


class LinksSerializer(serializers.Serializer[Any]):
    results = LinkSerializer(many=True)


@extend_schema(request=TextSerializer, responses=AnnotatedDocumentSerializer)
@api_view(["POST"])
def annotate(request: Request) -> Response:
    """Find and link the names in one text."""
    given = validated(TextSerializer, request)
    setups = [setup.pk for setup in current_setups()]
    table = given["abbreviation_table"]
    pin = table and (table.pk, table.entries.version())
    return Response(ask("annotate_text", setups, pin, given["id"], given["text"]))


@extend_schema(request=NamesSerializer, responses=LinksSerializer)
@api_view(["POST"])
def normalize(request: Request) -> Response:
    """Link names of one entity type."""
    given = validated(NamesSerializer, request)
    [setup] = (setup for setup in current_setups() if setup.release.type == given["type"])
    return Response({"results": ask("normalize_names", setup.pk, given["type"], given["names"])})
