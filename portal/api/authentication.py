from typing import Any, cast

from rest_framework import authentication, permissions
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from portal.accounts.models import User
from portal.accounts.users import token_holder


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := token_holder(key):
            return user, None
        raise AuthenticationFailed("The token is unknown or was revoked.")


def caller(request: Request) -> User:
    return cast(User, request.user)


class AdminsChange(permissions.IsAuthenticated):
    message = "Only an admin can do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        reads = request.method in permissions.SAFE_METHODS
        return super().has_permission(request, view) and (reads or caller(request).is_staff)
