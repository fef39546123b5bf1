"""A user's own account."""

from django.conf import settings
from django.contrib import auth, messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from portal.accounts.forms import EmailForm, NewPasswordForm, PasswordChangeForm, TokenForm
from portal.accounts.requests import SignedIn
from portal.accounts.signing_in import BY_LINK
from portal.accounts.users import issue_token


def _password_form(request: SignedIn, data: QueryDict | None = None) -> NewPasswordForm:
    """A sign-in link lets in one who is locked out, so it waives the old password."""
    waived = request.session.get(BY_LINK) or not request.user.has_usable_password()
    return (NewPasswordForm if waived else PasswordChangeForm)(request.user, data)


@never_cache
def account(request: SignedIn, **shown: object) -> HttpResponse:
    context = {
        "password_form": _password_form(request),
        "email_form": EmailForm(request.user) if settings.SENDS_MAIL else None,
        "token_form": TokenForm(),
        "tokens": request.user.tokens.order_by("-created"),
    }
    return render(request, "accounts/account.html", context | shown)


@require_POST
def set_password(request: SignedIn) -> HttpResponse:
    form = _password_form(request, request.POST)
    if not form.is_valid():
        return account(request, password_form=form)
    auth.update_session_auth_hash(request, form.save())
    request.session.pop(BY_LINK, None)
    messages.success(request, "Your password is set.")
    return redirect("account")


@require_POST
def set_email(request: SignedIn) -> HttpResponse:
    form = EmailForm(request.user, request.POST)
    if not form.is_valid():
        return account(request, email_form=form)
    request.user.email = form.cleaned_data["email"]
    request.user.save(update_fields=["email"])
    messages.success(request, "Your e-mail address is saved.")
    return redirect("account")


@require_POST
def add_token(request: SignedIn) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        return account(request, token_form=form)
    return account(request, new_token=issue_token(request.user, **form.cleaned_data))


@require_POST
def revoke_token(request: SignedIn, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
