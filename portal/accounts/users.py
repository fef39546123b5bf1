"""Making users, and the secrets that let them in."""

import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse

from portal.accounts.models import ApiToken, User


class _SignInTokens(PasswordResetTokenGenerator):
    """Valid for three days, or until the user next signs in."""

    key_salt = "nomena.sign-in"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        # Django's own drops the microseconds, so two sign-ins in a second would look like one.
        return f"{user.pk} {user.password} {user.last_login} {timestamp}"


sign_in_tokens = _SignInTokens()


@transaction.atomic
def add_user(name: str, *, admin: bool = False) -> User:
    """A user with no password and a project of their own. One who exists keeps what they have."""
    user = User.objects.filter(username=name).first()
    if user is None:
        user = User(username=name)
        user.set_unusable_password()
        user.full_clean()
        user.save()
        user.start_project(name)
    if admin:
        user.is_staff = True
        user.save(update_fields=["is_staff"])
    return user


def first_admin() -> User:
    if admin := User.objects.filter(is_staff=True).order_by("pk").first():
        return admin
    # An ordinary user who happens to be called "admin" must not be promoted.
    taken = User.objects.filter(username="admin").exists()
    return add_user(f"admin-{secrets.token_hex(2)}" if taken else "admin", admin=True)


def sign_in_link(user: User) -> str:
    token = sign_in_tokens.make_token(user)
    return f"{settings.PUBLIC_URL}{reverse('sign-in-link', args=[user.pk, token])}"


def issue_token(user: User, name: str, *, read_only: bool = False) -> str:
    token = secrets.token_hex(24)
    ApiToken.objects.create(user=user, name=name, digest=_digest(token), read_only=read_only)
    return token


def find_token(token: str) -> ApiToken | None:
    valid = ApiToken.objects.filter(user__is_active=True).select_related("user")
    return valid.filter(digest=_digest(token)).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
