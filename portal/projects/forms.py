from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.password_validation import validate_password

from portal.accounts.forms import PASSWORD_RULE
from portal.accounts.models import Role


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=200, label="Project name")


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role, initial=Role.VIEWER)


class InvitationForm(RoleForm):
    note = forms.CharField(max_length=100, required=False, label="Who is it for? (optional)")


class SignUpForm(forms.Form):
    username = UsernameField(max_length=150, help_text="Letters, digits and @ . + - _")
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text=PASSWORD_RULE,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        strip=False,
        label="Password, again",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ.")
