from django.http import HttpRequest

from portal.accounts.models import User


class SignedIn(HttpRequest):
    """The type of a request that the middleware has let through."""

    user: User
