import math
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth_forms
from django.http import HttpRequest, QueryDict

from portal.accounts.models import User
from portal.rates import forget_turns, take_turn

KNOWN_BROWSER = "nomena_known"
PASSWORD_RULE = "At least eight characters, and not a common one."


class SignInForm(auth_forms.AuthenticationForm):
    """Tries are counted by name, never by address: behind a proxy, everyone shares an address.

    A browser that has signed in under the name has a count of its own, so a stranger's guesses
    do not lock it out.
    """

    request: HttpRequest
    wait = 0

    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username", "")
        browser = self.request.get_signed_cookie(KNOWN_BROWSER, "", salt=name) or ""
        turns = (settings.SIGN_IN_RATE, "sign-in", name, browser)
        self.wait = take_turn(*turns)
        if self.wait:
            minutes = math.ceil(self.wait / 60)
            raise forms.ValidationError(f"Too many wrong passwords. Try again in {minutes} min.")
        cleaned = super().clean()
        if self.user_cache:
            forget_turns(*turns)
        return cleaned


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_RULE
        self.fields["new_password2"].label = "New password, again"
        self.fields["new_password2"].help_text = ""


class PasswordChangeForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["old_password"].widget.attrs["autofocus"]


class EmailForm(forms.Form):
    """Whoever sets the address can reset the password, so it takes the password."""

    email = forms.EmailField(label="E-mail address", required=False, max_length=254)
    password = forms.CharField(label="Your password", strip=False, widget=forms.PasswordInput)

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"email": user.email})
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class ForgottenPasswordForm(forms.Form):
    email = forms.EmailField(label="E-mail address", max_length=254)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")
    read_only = forms.BooleanField(required=False, label="Read-only: it cannot change anything")


class _UserForm(forms.Form):
    email = forms.EmailField(label="E-mail address (optional)", required=False, max_length=254)
    admin = forms.BooleanField(
        required=False, label="Admin: manages dictionaries, models and users"
    )


class NewUserForm(_UserForm):
    field_order = ("username",)
    username = auth_forms.UsernameField(max_length=150)


class UserForm(_UserForm):
    active = forms.BooleanField(
        required=False,
        label="Open: may sign in",
        help_text="Closing the account ends its sessions, password and tokens. Its jobs stay.",
    )
