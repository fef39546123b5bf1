"""The base of the calls on what all projects share."""

from typing import TypeVar

from django.db import models
from drf_spectacular.utils import OpenApiParameter
from rest_framework.mixins import DestroyModelMixin, ListModelMixin, RetrieveModelMixin
from rest_framework.viewsets import GenericViewSet

from portal.api.authentication import AdminsChange

_Model = TypeVar("_Model", bound=models.Model)
QUERY = OpenApiParameter("q", description="What to search for.")


class SharedViewSet(ListModelMixin, RetrieveModelMixin, DestroyModelMixin, GenericViewSet[_Model]):
    permission_classes = (AdminsChange,)
    lookup_value_regex = r"\d{1,18}"
