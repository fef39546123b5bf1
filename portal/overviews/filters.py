"""What an address asks for. Pages and the API share its parameters."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict
from msgspec.structs import replace
from rest_framework import serializers

from annotator.documents import AnnotatedDocument, Mention
from annotator.entity_types import ENTITY_TYPES
from dictionaries.files import InputError
from portal.overviews.blocks import certainty
from portal.overviews.hierarchy import LEVELS


@dataclass(frozen=True)
class Filters:
    concept: tuple[str, ...] = ()
    type: str = ""
    min_score: float = 0
    year_from: int = 0
    year_to: int = 0
    q: str = ""
    reviewed: bool = False
    changed_since: datetime | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name))}

    @property
    def query(self) -> str:
        return urlencode(self.given, doseq=True, safe=":")

    def keeps(self, mention: Mention) -> bool:
        """The type and the score pick mentions too, where the others pick only documents."""
        link = mention.link
        sure = not self.min_score or (bool(link.concepts) and certainty(link) >= self.min_score)
        return sure and self.type in ("", mention.type)

    def narrowed(self, annotated: AnnotatedDocument) -> AnnotatedDocument:
        return replace(annotated, mentions=tuple(filter(self.keeps, annotated.mentions)))


def _year(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=9999, default=0, help_text=help_text)


def _level(entity_type: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(
        LEVELS[entity_type], default="", help_text=f"Roll each {entity_type} up to this level."
    )


class FiltersSerializer(serializers.Serializer[Any]):
    concept = serializers.ListField(
        child=serializers.CharField(max_length=100),
        max_length=10,
        default=list,
        help_text="Documents that name this concept or a descendant. Several must all be named.",
    )
    type = serializers.ChoiceField(
        list(ENTITY_TYPES), default="", help_text="Only this type's mentions, and their documents."
    )
    min_score = serializers.FloatField(
        min_value=0,
        max_value=1,
        default=0,
        help_text="Only mentions linked with at least this score, and their documents.",
    )
    year_from = _year("Documents of this year or later.")
    year_to = _year("Documents of this year or earlier.")
    q = serializers.CharField(
        max_length=200, default="", help_text="Documents that have all these words."
    )
    reviewed = serializers.BooleanField(default=False, help_text="Only reviewed documents.")
    changed_since = serializers.DateTimeField(
        default=None, help_text="Documents annotated or corrected at this time or later."
    )


class LevelsSerializer(serializers.Serializer[Any]):
    disease_level = _level("disease")
    plant_level = _level("plant")


def filled(query: QueryDict) -> QueryDict:
    """An empty parameter, as a form sends one, counts as left out."""
    left = QueryDict(mutable=True)
    for name, values in query.lists():
        if values := [value for value in values if value.strip()]:
            left.setlist(name, values)
    return left


def parameters(serializer: type[serializers.Serializer[Any]], query: QueryDict) -> dict[str, Any]:
    given = serializer(data=filled(query))
    if not given.is_valid():
        name, problems = next(iter(given.errors.items()))
        while not isinstance(problems, str):
            problems = next(iter(problems.values() if isinstance(problems, dict) else problems))
        raise InputError(f"{name}: {problems}")
    return dict(given.validated_data)


def filters_from(query: QueryDict) -> Filters:
    given = parameters(FiltersSerializer, query)
    given["concept"] = tuple(dict.fromkeys(given["concept"]))
    return Filters(**given)


def levels_from(query: QueryDict) -> dict[str, str]:
    given = parameters(LevelsSerializer, query)
    return {name: given[f"{name}_level"] for name in LEVELS}
