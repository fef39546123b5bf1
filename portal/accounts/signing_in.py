"""The ways in: a password, a link from the command line, and a link to choose a password."""

import logging
import secrets
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse_lazy
from django.views.decorators.http import require_GET

from portal.accounts.forms import KNOWN_BROWSER, ForgottenPasswordForm, NewPasswordForm, SignInForm
from portal.accounts.models import User
from portal.accounts.users import password_link, password_tokens, sign_in_tokens
from portal.rates import take_turn

logger = logging.getLogger(__name__)
BY_LINK = "signed_in_by_link"
_YEAR = 365 * 24 * 3600


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        response.set_signed_cookie(
            KNOWN_BROWSER,
            secrets.token_hex(8),
            salt=form.cleaned_data["username"],
            max_age=_YEAR,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
        return response

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.wait:
            response.status_code, response["Retry-After"] = 429, form.wait
        return response


class ChoosePassword(PasswordResetConfirmView):
    form_class = NewPasswordForm
    template_name = "accounts/choose_password.html"
    token_generator = password_tokens
    post_reset_login = True
    success_url = reverse_lazy("home")


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if sign_in_tokens.check_token(user, token):
        auth.login(request, user)
        request.session[BY_LINK] = True
    elif not request.user.is_authenticated or request.user != user:
        messages.error(request, "That link was used already, or is more than three days old.")
        return redirect("sign-in")
    return redirect("home")


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenPasswordForm(request.POST or None)
    if settings.SENDS_MAIL and form.is_valid():
        _mail_password_links(form.cleaned_data["email"])
        messages.success(request, "If an account has that address, a link is on its way there.")
        return redirect("sign-in")
    context = {"form": form, "sends_mail": settings.SENDS_MAIL}
    return render(request, "accounts/forgotten_password.html", context)


def _mail_password_links(address: str) -> None:
    for user in User.objects.filter(email__iexact=address, is_active=True):
        if not take_turn(settings.RESET_MAIL_RATE, "reset-mail", user.username):
            context = {"name": user.username, "link": password_link(user)}
            letter = render_to_string("accounts/password_link.txt", context)
            try:
                user.email_user("Your Nomena password", letter)
            except OSError:  # an error page would tell a stranger that the address is known
                logger.exception("A password link could not be mailed.")
