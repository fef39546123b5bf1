from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.entity_types import ENTITY_TYPES
from annotator.local_names import Action, LocalName
from portal.api.authentication import caller
from portal.api.replies import validated
from portal.api.shared import QUERY, SharedViewSet
from portal.localnames import editing
from portal.localnames.models import StoredLocalName
from portal.pages import query_of


class LocalNameSerializer(serializers.ModelSerializer[StoredLocalName]):
    class Meta:
        model = StoredLocalName
        exclude = ("key",)


class NewLocalNameSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(list(ENTITY_TYPES))
    action = serializers.ChoiceField([a.value for a in Action], default=Action.SYNONYM.value)
    name = serializers.CharField(default="")
    concept_id = serializers.CharField(default="", allow_blank=True)
    file = serializers.FileField(default=None, help_text="A spreadsheet, in place of one name.")


class MessageSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()


class _FilterSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(list(ENTITY_TYPES), required=False)
    version = serializers.IntegerField(required=False, min_value=0, help_text="Else the latest.")


@extend_schema_view(list=extend_schema(parameters=[QUERY, _FilterSerializer]))
class LocalNameViewSet(SharedViewSet[StoredLocalName]):
    """Synonyms, concepts and blocked names that hold in every release of their type."""

    queryset = StoredLocalName.objects.none()
    serializer_class = LocalNameSerializer

    def get_queryset(self) -> QuerySet[StoredLocalName]:
        asked = _FilterSerializer(data=self.request.query_params)
        asked.is_valid(raise_exception=True)
        version, entity_type = map(asked.validated_data.get, ("version", "type"))
        names = StoredLocalName.objects.filter(
            type__in=[entity_type] if entity_type else ENTITY_TYPES
        )
        listed = names.current() if version is None else names.at(version)
        return listed.matching(query_of(self.request))

    @extend_schema(request=NewLocalNameSerializer, responses={201: MessageSerializer})
    def create(self, request: Request) -> Response:
        """Add one name, or a spreadsheet of them."""
        given, user = validated(NewLocalNameSerializer, request), caller(request)
        if given["file"]:
            message = editing.import_names(given["type"], given["file"].file, user)
        else:
            name = LocalName(given["action"], given["name"], given["concept_id"])
            message = editing.add_names(given["type"], [(0, name)], user)
        return Response({"message": message}, 201)

    def perform_destroy(self, instance: StoredLocalName) -> None:
        editing.remove_name(instance, caller(self.request))
