from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from portal.accounts.models import User
from portal.accounts.users import token_holder


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := token_holder(key):
            return user, None
        raise AuthenticationFailed("The token is unknown or was revoked.")
