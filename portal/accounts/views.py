from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from portal.accounts.models import User
from portal.accounts.requests import SignedIn
from portal.accounts.users import issue_token, sign_in_tokens

_BY_LINK = "signed_in_by_link"


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if sign_in_tokens.check_token(user, token):
        auth.login(request, user)
        request.session[_BY_LINK] = True
    elif not request.user.is_authenticated or request.user != user:
        messages.error(request, "That link was used already, or is more than three days old.")
        return redirect("sign-in")
    return redirect("home")


def _password_form(request: SignedIn, data: QueryDict | None = None) -> "SetPasswordForm[User]":
    """A sign-in link is how a forgotten password is replaced, so it waives the old one."""
    waived = request.session.get(_BY_LINK) or not request.user.has_usable_password()
    form = (SetPasswordForm if waived else PasswordChangeForm)(request.user, data)
    form.fields["new_password1"].help_text = "At least eight characters, and not a common one."
    form.fields["new_password2"].help_text = ""
    return form


@never_cache
def account(request: SignedIn, **shown: object) -> HttpResponse:
    context = {
        "password_form": _password_form(request),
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
    request.session.pop(_BY_LINK, None)
    messages.success(request, "Your password is set.")
    return redirect("account")


@require_POST
def add_token(request: SignedIn) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        return account(request, token_form=form)
    return account(request, new_token=issue_token(request.user, form.cleaned_data["name"]))


@require_POST
def revoke_token(request: SignedIn, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
