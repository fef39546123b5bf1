"""The admins' pages on users."""

from django.contrib import messages
from django.db.models import Q
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_POST

from portal.accounts.forms import NewUserForm, UserForm
from portal.accounts.managing import change_user, create_user, grant_password_link
from portal.accounts.models import User
from portal.accounts.requests import SignedIn, admin_only
from portal.pages import errors_as_messages, errors_on, page_of, query_of


@admin_only
def users(request: SignedIn) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        with errors_on(form, "username"):
            added = create_user(request.user, **form.cleaned_data)
            return _show(request, added, link=grant_password_link(request.user, added))
    query = query_of(request)
    found = User.objects.filter(Q(username__icontains=query) | Q(email__icontains=query))
    page = page_of(request, found.order_by("-is_active", Lower("username")))
    return render(request, "accounts/users.html", {"form": form, "query": query, "page": page})


@admin_only
def user(request: SignedIn, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    if request.method != "POST":
        return _show(request, person)
    form = UserForm(request.POST)
    if form.is_valid():
        with errors_on(form):
            change_user(request.user, person, **form.cleaned_data)
            messages.success(request, f"The account of {person} is saved.")
            return redirect("users")
    return _show(request, person, form=form)


@admin_only
@require_POST
def make_password_link(request: SignedIn, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    with errors_as_messages(request):
        return _show(request, person, link=grant_password_link(request.user, person))
    return redirect("user", user_id)


def _show(request: SignedIn, person: User, **shown: object) -> HttpResponse:
    initial = {"email": person.email, "admin": person.is_staff, "active": person.is_active}
    context = {"person": person, "form": UserForm(initial=initial)}
    response = render(request, "accounts/user.html", context | shown)
    add_never_cache_headers(response)
    return response
