from typing import Any, cast

from rest_framework import authentication, permissions
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from portal.accounts.models import ApiToken, User
from portal.accounts.users import find_token

_STORE_NOTHING = ("annotate", "normalize")


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        # Not a permission class, which a view with permissions of its own would replace.
        found = super().authenticate(request)
        if found and found[1].read_only and not _only_reads(request):
            raise PermissionDenied("This token is read-only.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if token := find_token(key):
            return token.user, token
        raise AuthenticationFailed("The token is unknown or was revoked.")


def _only_reads(request: Request) -> bool:
    route = request.resolver_match and request.resolver_match.url_name
    return request.method in permissions.SAFE_METHODS or route in _STORE_NOTHING


def caller(request: Request) -> User:
    return cast(User, request.user)


class AdminsChange(permissions.IsAuthenticated):
    message = "Only an admin can do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        reads = request.method in permissions.SAFE_METHODS
        return super().has_permission(request, view) and (reads or caller(request).is_staff)
