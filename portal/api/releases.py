from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from dictionaries.differences import Kind
from dictionaries.sources import IMPORTABLE, concept_links
from portal.api.activity import OperationSerializer, accepted
from portal.api.authentication import caller
from portal.api.changes import ChangeSerializer, changes_reply
from portal.api.replies import NumberedPages, paged, validated
from portal.api.shared import QUERY, SharedViewSet
from portal.pages import query_of
from portal.previews import previewing
from portal.previews.models import Difference, Preview
from portal.releases import importing, managing, search
from portal.releases.models import Concept, Release

_CONCEPT = r"concepts/(?P<concept_id>[\w:.-]+)"


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    name = serializers.CharField(source="__str__")

    class Meta:
        model = Release
        fields = "__all__"


class ReleaseImportSerializer(serializers.Serializer[Any]):
    source_name = serializers.ChoiceField(list(IMPORTABLE))
    file = serializers.FileField(default=None, help_text="Else it comes from the official address.")
    accept_terms = serializers.BooleanField(default=False, help_text="Needed for MEDIC.")


class ConceptSerializer(serializers.ModelSerializer[Concept]):
    id = serializers.CharField(source="identifier")
    links = serializers.SerializerMethodField()

    class Meta:
        model = Concept
        fields = (
            "id",
            "name",
            "synonyms",
            "definition",
            "rank",
            "parents",
            "alternative_ids",
            "links",
        )

    @extend_schema_field(serializers.DictField(child=serializers.URLField()))
    def get_links(self, concept: Concept) -> dict[str, str]:
        return concept_links(concept.identifier, self.context["release"].source)


class PreviewSerializer(serializers.Serializer[Any]):
    base = serializers.IntegerField(help_text="The active release.")
    operation = OperationSerializer()
    differences = serializers.DictField(child=serializers.IntegerField(), required=False)
    impact = serializers.DictField(child=serializers.IntegerField(), required=False)


class DifferenceSerializer(serializers.ModelSerializer[Difference]):
    class Meta:
        model = Difference
        exclude = ("id", "preview")


class ReleaseViewSet(SharedViewSet[Release]):
    """Dictionary releases. One that is active, or that results refer to, cannot be deleted."""

    queryset = Release.objects.all()
    serializer_class = ReleaseSerializer

    @extend_schema(request=ReleaseImportSerializer, responses={202: OperationSerializer})
    def create(self, request: Request) -> Response:
        """Start an import."""
        given = validated(ReleaseImportSerializer, request)
        source, terms = IMPORTABLE[given["source_name"]], given["accept_terms"]
        return accepted(
            importing.start_import(caller(request), source, given["file"], accept_terms=terms)
        )

    def perform_destroy(self, instance: Release) -> None:
        managing.delete(instance, caller(self.request))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def activate(self, request: Request, pk: str) -> Response:
        """Use it for new jobs. Activating the earlier one undoes this."""
        release = self.get_object()
        managing.activate(release, caller(request))
        return Response(ReleaseSerializer(release).data)

    @extend_schema(parameters=[QUERY], responses=ConceptSerializer(many=True))
    @action(detail=True, pagination_class=NumberedPages)
    def concepts(self, request: Request, pk: str) -> Response:
        """The fifty best fits for a name or an id or, with no query, all concepts."""
        release, query = self.get_object(), query_of(request)
        found = search.search(release, query) if query else release.concepts.order_by("identifier")
        return paged(request, found, ConceptSerializer, release=release)

    @extend_schema(operation_id="releases_concept", responses=ConceptSerializer)
    @action(detail=True, url_path=_CONCEPT)
    def concept(self, request: Request, pk: str, concept_id: str) -> Response:
        """A concept, by its own id or an old one."""
        concept = self._concept(concept_id)
        return Response(ConceptSerializer(concept, context={"release": concept.release}).data)

    @extend_schema(responses=ConceptSerializer(many=True))
    @action(detail=True, url_path=f"{_CONCEPT}/children", pagination_class=NumberedPages)
    def children(self, request: Request, pk: str, concept_id: str) -> Response:
        """The concepts directly below one."""
        concept = self._concept(concept_id)
        return paged(request, search.children(concept), ConceptSerializer, release=concept.release)

    @extend_schema(methods=["get"], responses=PreviewSerializer)
    @extend_schema(methods=["post"], request=None, responses={202: OperationSerializer})
    @action(detail=True, methods=["get", "post"], permission_classes=[IsAdminUser])
    def preview(self, request: Request, pk: str) -> Response:
        """POST compares the release with the active one. GET counts the differences and impact."""
        if request.method == "POST":
            return accepted(previewing.start_preview(self.get_object(), caller(request)).operation)
        preview = self._preview()
        counts = (
            previewing.summary(preview, caller(request))
            if preview.operation.status == "done"
            else {}
        )
        return Response(
            PreviewSerializer(
                {"base": preview.base_id, "operation": preview.operation} | counts
            ).data
        )

    @extend_schema(
        parameters=[QUERY, OpenApiParameter("kind", enum=[kind.value for kind in Kind])],
        responses=DifferenceSerializer(many=True),
    )
    @action(detail=True, permission_classes=[IsAdminUser], pagination_class=NumberedPages)
    def differences(self, request: Request, pk: str) -> Response:
        """The concepts and names that differ, once the preview is done."""
        kind, query = request.GET.get("kind", ""), query_of(request)
        found = previewing.find_differences(self._preview(), kind, query)
        return paged(request, found, DifferenceSerializer)

    @extend_schema(responses=ChangeSerializer(many=True))
    @action(detail=True, permission_classes=[IsAdminUser], pagination_class=NumberedPages)
    def impact(self, request: Request, pk: str) -> Response:
        """The stored mentions of the caller's projects that would change."""
        return changes_reply(request, previewing.visible_impacts(self._preview(), caller(request)))

    def _concept(self, concept_id: str) -> Concept:
        return search.concept_or_404(self.get_object().pk, concept_id)

    def _preview(self) -> Preview:
        if preview := previewing.current_preview(self.get_object()):
            return preview
        raise NotFound("It has not been compared with the active release. POST to its preview/.")
