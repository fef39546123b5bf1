"""Calls that are answered at once and store nothing."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.entity_types import ENTITY_TYPES
from annotator.formats import jsonl
from annotator.formats.name_lists import MAX_NAME_LENGTH, MAX_NAMES, NameList, read_names
from annotator.formats.records import MAX_CHARACTERS, MAX_ID_LENGTH
from annotator.formats.writers import TABLE_WRITERS
from portal.abbreviations.models import Table
from portal.api.exports import export_schema
from portal.api.replies import validated
from portal.jobs.setups import current_setups
from portal.queue import ask
from portal.submissions.naming import export_names, link_names


def table_field() -> "serializers.PrimaryKeyRelatedField[Table]":
    tables = Table.objects.all()
    return serializers.PrimaryKeyRelatedField(queryset=tables, allow_null=True, default=None)


class CandidateSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()
    matched = serializers.CharField(help_text="The concept's name that is closest to the text.")
    score = serializers.FloatField()


class LinkSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True)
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
    year = serializers.IntegerField(allow_null=True, help_text="Of publication.")
    text = serializers.CharField(allow_blank=True)
    abbreviations = AbbreviationSerializer(many=True)
    mentions = MentionSerializer(many=True)


class TextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(trim_whitespace=False, max_length=MAX_CHARACTERS)
    id = serializers.CharField(default="1", max_length=MAX_ID_LENGTH)
    abbreviation_table = table_field()


class NamesSerializer(serializers.Serializer[Any]):
    names = serializers.ListField(
        child=serializers.CharField(
            trim_whitespace=False, allow_blank=True, max_length=MAX_NAME_LENGTH
        ),
        max_length=MAX_NAMES,
        required=False,
    )
    file = serializers.FileField(required=False, help_text="A list or a spreadsheet of names.")
    column = serializers.CharField(default="", max_length=200, help_text="Its heading or number.")
    type = serializers.ChoiceField(
        list(ENTITY_TYPES), required=False, help_text="Else whichever fits each name best."
    )

    def validate(self, attrs: dict[str, Any]) -> tuple[NameList, list[str]]:
        types = [attrs["type"]] if "type" in attrs else list(ENTITY_TYPES)
        if ("names" in attrs) == ("file" in attrs):
            raise serializers.ValidationError('Give one of "names" and "file".')
        if upload := attrs.get("file"):
            return read_names(upload.file, upload.name, types, attrs["column"]), types
        return NameList(["name"], [[name] for name in attrs["names"]], 0), types


class LinkedNameSerializer(LinkSerializer):
    type = serializers.ChoiceField(list(ENTITY_TYPES))


class LinksSerializer(serializers.Serializer[Any]):
    results = LinkedNameSerializer(many=True)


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
    """Link a list of names."""
    names, types = validated(NamesSerializer, request)
    linked = names.linked(link_names(names.names, types))
    return Response(
        {"results": [{"text": n.name, "type": n.type} | jsonl.link_to_json(n.link) for n in linked]}
    )


@export_schema(TABLE_WRITERS, request=NamesSerializer)
@api_view(["POST"])
def export_linked_names(request: Request, format_name: str) -> StreamingHttpResponse:
    """A list of names as a spreadsheet, with ranked concepts beside its own columns."""
    names, types = validated(NamesSerializer, request)
    return export_names(names, types, format_name)
