"""What admins do to users. Each step is audited."""

from django.db import transaction

from dictionaries.files import InputError
from portal.accounts.models import User
from portal.accounts.users import new_user, password_link
from portal.audit.models import record
from portal.projects.managing import hand_over_projects


@transaction.atomic
def create_user(by: User, username: str, email: str = "", *, admin: bool = False) -> User:
    user = new_user(username, email, admin=admin)
    record(by, "added", f"the {'admin' if admin else 'user'} {user}")
    return user


@transaction.atomic
def change_user(by: User, user: User, *, email: str, admin: bool, active: bool) -> None:
    if user == by and not (admin and active):
        raise InputError("Only another admin can close your account or take your admin rights.")
    if (email, admin, active) == (user.email, user.is_staff, user.is_active):
        return
    if email != user.email:
        record(by, "changed", f"the e-mail address of {user}")
    if admin != user.is_staff:
        record(by, "granted" if admin else "withdrew", f"the admin rights of {user}")
    if active != user.is_active:
        record(by, "reopened" if active else "closed", f"the account of {user}")
    user.email, user.is_staff, user.is_active = email, admin, active
    if not active:  # so that reopening it brings back no session, password or token
        user.set_unusable_password()
        user.tokens.all().delete()
        hand_over_projects(user)
    user.save()


def grant_password_link(by: User, user: User) -> str:
    if not user.is_active:
        raise InputError("The account is closed. Reopen it first.")
    record(by, "made", f"a password link for {user}")
    return password_link(user)
