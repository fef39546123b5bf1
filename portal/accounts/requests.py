"""Who is asking."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from portal.accounts.models import User

_Arguments = ParamSpec("_Arguments")
_Response = TypeVar("_Response")


class SignedIn(HttpRequest):
    """The type of a request that the middleware has let through."""

    user: User


def admin_only(
    view: Callable[Concatenate[SignedIn, _Arguments], _Response],
) -> Callable[Concatenate[SignedIn, _Arguments], _Response]:
    @wraps(view)
    def guarded(
        request: SignedIn, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Response:
        if not request.user.is_staff:
            raise PermissionDenied("Only an admin can do this.")
        return view(request, *args, **kwargs)

    return guarded
