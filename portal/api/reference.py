"""The OpenAPI schema: as JSON for programs, and as a page for people."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, permission_classes
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

_Node = dict[str, Any]
_FIRST = ("annotate", "normalize", "jobs", "projects")  # what a researcher comes for


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    kind: str
    required: bool
    description: str


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    group: str
    method: str
    path: str
    description: str
    parts: list[tuple[str, list[Field]]]


@cache
def openapi() -> Any:
    return SchemaGenerator().get_schema(public=True)


@extend_schema(exclude=True)
@api_view()
@permission_classes([AllowAny])
def schema(request: Request) -> Response:
    return Response(openapi())


def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api.html", {"calls": _calls(), "site": settings.PUBLIC_URL})


@cache
def _calls() -> list[Call]:
    calls = [
        Call(
            name=call["operationId"],
            group=call["tags"][0],
            method=method.upper(),
            path=path.removeprefix("/api/v1/"),
            description=call.get("description", ""),
            parts=list(_parts(call)),
        )
        for path, methods in openapi()["paths"].items()
        for method, call in methods.items()
    ]
    return sorted(calls, key=lambda call: ((*_FIRST, call.group).index(call.group), call.group))


def _parts(call: _Node) -> Iterator[tuple[str, list[Field]]]:
    if parameters := call.get("parameters"):
        yield "Parameters", [_parameter(given) for given in parameters]
    if body := call.get("requestBody"):
        yield "Body", list(_fields(next(iter(body["content"].values()))["schema"]))
    for status, reply in call["responses"].items():
        if status.startswith("2"):
            content = reply.get("content", {})
            heading = f"Reply {status}: {', '.join(content) or 'empty'}"
            yield heading, list(_fields(content.get("application/json", {}).get("schema", {})))


def _parameter(given: _Node) -> Field:
    kind = _kind(_resolved(given["schema"]))
    return Field(given["name"], kind, given.get("required", False), given.get("description", ""))


def _fields(node: _Node, within: str = "") -> Iterator[Field]:
    node = _resolved(node)
    if "items" in node:
        yield from _fields(node["items"], f"{within}[]")
    for name, inner in node.get("properties", {}).items():
        field, path = _resolved(inner), f"{within}.{name}".lstrip(".")
        required = name in node.get("required", ())
        yield Field(path, _kind(field), required, inner.get("description", ""))
        yield from _fields(field, path)


def _resolved(node: _Node) -> _Node:
    if "$ref" in node:
        return _resolved(openapi()["components"]["schemas"][node["$ref"].rpartition("/")[2]])
    options = node.get("allOf") or node.get("oneOf")
    return _resolved(options[0]) | {"nullable": node.get("nullable")} if options else node


def _kind(node: _Node) -> str:
    if "items" in node:
        kind = f"list of {_kind(_resolved(node['items']))}"
    elif "enum" in node:
        kind = " | ".join(filter(None, map(str, node["enum"])))
    else:
        kind = "file" if node.get("format") == "binary" else node.get("type", "any")
    return f"{kind} or null" if node.get("nullable") else kind
