from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.formats.abbreviation_tables import entry_of
from annotator.formats.writers import TABLE_WRITERS
from portal.abbreviations import editing
from portal.abbreviations.models import Entry, Table
from portal.api.authentication import caller
from portal.api.exports import FORMAT, export_schema
from portal.api.replies import validated
from portal.api.shared import QUERY, SharedViewSet
from portal.pages import query_of


class TableSerializer(serializers.ModelSerializer[Table]):
    class Meta:
        model = Table
        fields = "__all__"


class TableImportSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    file = serializers.FileField()


class TableViewSet(SharedViewSet[Table]):
    """Abbreviation tables. `report` has the duplicates and conflicts of the last import."""

    queryset = Table.objects.all()
    serializer_class = TableSerializer

    @extend_schema(request=TableImportSerializer, responses={201: TableSerializer})
    def create(self, request: Request) -> Response:
        """Make a table from TSV, CSV or Excel, or add to the one of that name."""
        given = validated(TableImportSerializer, request)
        table = editing.import_table(given["name"], given["file"].file, caller(request))
        return Response(TableSerializer(table).data, 201)

    def perform_destroy(self, instance: Table) -> None:
        editing.delete_table(instance, caller(self.request))

    @export_schema(TABLE_WRITERS)
    @action(detail=True, url_path=f"export/{FORMAT}")
    def export(self, request: Request, pk: str, format_name: str) -> StreamingHttpResponse:
        """The current entries, as a spreadsheet."""
        return editing.export_table(self.get_object(), format_name)


class EntrySerializer(serializers.ModelSerializer[Entry]):
    pmid = serializers.CharField(default="", allow_blank=True, help_text="Empty for all documents.")

    class Meta:
        model = Entry
        fields = ("id", "pmid", "short", "long")


@extend_schema_view(list=extend_schema(parameters=[QUERY]))
class EntryViewSet(SharedViewSet[Entry]):
    """A table's entries. A changed entry gets a new id, since jobs may have pinned the old one."""

    queryset = Entry.objects.none()
    serializer_class = EntrySerializer

    def get_queryset(self) -> QuerySet[Entry]:
        return self._table().entries.current().matching(query_of(self.request))

    def create(self, request: Request, table_id: str) -> Response:
        """Add an entry."""
        return Response(self._set(None), 201)

    def update(self, request: Request, table_id: str, pk: str) -> Response:
        """Replace an entry with one that has a new id."""
        return Response(self._set(self.get_object()))

    def perform_destroy(self, instance: Entry) -> None:
        editing.remove_entry(instance, caller(self.request))

    def _table(self) -> Table:
        return get_object_or_404(Table, pk=self.kwargs["table_id"])

    def _set(self, replacing: Entry | None) -> Any:
        entry = entry_of(**validated(EntrySerializer, self.request))
        saved = editing.set_entry(self._table(), entry, caller(self.request), replacing)
        return EntrySerializer(saved).data
