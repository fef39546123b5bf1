"""What Nomena adds to the generated OpenAPI schema."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import get_doc

from annotator.entity_types import ENTITY_TYPES

TYPE_NAMES = list(ENTITY_TYPES)
_ERROR = {
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "What went wrong, in words."}},
    "required": ["detail"],
}
_INHERITED = {"retrieve": "Get one.", "destroy": "Delete one."}
_FAILURES = {
    "4XX": "400: bad input. 401: no valid token. 403: not allowed. 404: missing, or in another "
    "project. 413: too large. 429: too many calls; wait for Retry-After seconds.",
    "503": "A worker, the database or PubMed did not answer. Try again shortly.",
}


class Described(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        """An inherited call has no docstring, and its class's describes the list."""
        action, description = getattr(self.view, "action", ""), super().get_description()
        inherited = action in _INHERITED and description == get_doc(type(self.view))
        return _INHERITED[action] if inherited else description


def add_errors(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """A postprocessing hook: every call fails in the same form."""
    result["components"]["schemas"]["Error"] = _ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for path in result["paths"].values():
        for operation in path.values():
            for status, meaning in _FAILURES.items():
                operation["responses"][status] = {"description": meaning, "content": content}
    return result
