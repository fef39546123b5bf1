"""Making users, and the secrets that let them in."""

import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from dictionaries.files import InputError
from portal.accounts.digests import digest_of, new_secret
from portal.accounts.models import ApiToken, User


class _LinkTokens(PasswordResetTokenGenerator):
    """Valid for three days, or until the user next signs in or their password or e-mail changes."""

    def __init__(self, purpose: str) -> None:
        super().__init__()
        self.key_salt = f"nomena.{purpose}"

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        # Django's own drops the microseconds, so two sign-ins in a second would look like one.
        return f"{super()._make_hash_value(user, timestamp)} {user.last_login} {user.is_active}"


sign_in_tokens, password_tokens = _LinkTokens("sign-in"), _LinkTokens("password")


@transaction.atomic
def new_user(username: str, email: str = "", *, admin: bool = False) -> User:
    """A user with no password and a project of their own."""
    user = User(username=username, email=email, is_staff=admin)
    user.set_unusable_password()
    try:
        user.full_clean(validate_constraints=False, validate_unique=False)
        user.save()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    except IntegrityError:
        raise InputError(f"The name {username} is taken.") from None
    user.start_project(user.username)
    return user


def add_user(name: str, *, admin: bool = False) -> User:
    """For the command line. One who exists keeps what they have, and is reopened if closed."""
    user = User.objects.filter(username=name).first() or new_user(name)
    user.is_active, user.is_staff = True, user.is_staff or admin
    user.save(update_fields=["is_active", "is_staff"])
    return user


def first_admin() -> User:
    if admin := User.objects.filter(is_staff=True, is_active=True).order_by("pk").first():
        return admin
    # An ordinary user who happens to be called "admin" must not be promoted.
    taken = User.objects.filter(username__iexact="admin").exists()
    return add_user(f"admin-{secrets.token_hex(2)}" if taken else "admin", admin=True)


def sign_in_link(user: User) -> str:
    token = sign_in_tokens.make_token(user)
    return settings.PUBLIC_URL + reverse("sign-in-link", args=[user.pk, token])


def password_link(user: User) -> str:
    """Opening it changes nothing, so it survives the previews of mail and chat programs."""
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), password_tokens.make_token(user)]
    return settings.PUBLIC_URL + reverse("choose-password", args=arguments)


def issue_token(user: User, name: str, *, read_only: bool = False) -> str:
    token = new_secret()
    user.tokens.create(name=name, digest=digest_of(token), read_only=read_only)
    return token


def use_token(token: str) -> ApiToken | None:
    valid = ApiToken.objects.filter(digest=digest_of(token), user__is_active=True)
    found, today = valid.select_related("user").first(), timezone.localdate()
    if found and found.last_used != today:
        valid.update(last_used=today)
    return found
