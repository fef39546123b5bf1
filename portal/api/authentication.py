from typing import Any, cast

from django.conf import settings
from rest_framework import authentication, permissions
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied, Throttled
from rest_framework.request import Request

from portal.accounts.models import ApiToken, User
from portal.accounts.users import use_token
from portal.rates import take_turn

_STORE_NOTHING = ("annotate", "normalize", "normalize-export", "pubmed-count", "pubmed-pmids")


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        # Not a permission class, which a view with permissions of its own would replace.
        found = super().authenticate(request)
        if found and found[1].read_only and not _only_reads(request):
            raise PermissionDenied("This token is read-only.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = use_token(key)
        if token is None:
            raise AuthenticationFailed("The token is unknown or was revoked.")
        if wait := take_turn(settings.API_RATE, "api", token.digest):
            raise Throttled(wait, f"Too many calls: the limit is {settings.API_RATE}.")
        return token.user, token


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
