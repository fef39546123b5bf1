from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest
from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from portal.accounts.models import Membership, Role, User
from portal.accounts.requests import SignedIn
from portal.errors import error_response
from portal.jobs.models import Job
from portal.pages import errors_as_messages, errors_on
from portal.projects import invitations, managing
from portal.projects.forms import InvitationForm, ProjectForm, RoleForm, SignUpForm


def _in_project(rows: QuerySet[Any]) -> Subquery:
    """A count of its own, since joining both would pair each member with each job."""
    count = Func("pk", function="COUNT", output_field=IntegerField())
    return Subquery(rows.filter(project=OuterRef("project")).values(count=count))


def projects(request: SignedIn) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(request.user.start_project(form.cleaned_data["name"]))
    memberships = request.user.memberships.select_related("project").annotate(
        members=_in_project(Membership.objects.all()), jobs=_in_project(Job.objects.all())
    )
    context = {"form": form, "memberships": memberships.order_by(Lower("project__name"), "pk")}
    return render(request, "projects/list.html", context)


@never_cache
def project(request: SignedIn, project_id: int, **shown: object) -> HttpResponse:
    mine = managing.membership_in(project_id, request.user)
    context = {
        "mine": mine,
        "project": mine.project,
        "jobs": mine.project.jobs.order_by("-created")[:5],
        "job_count": mine.project.jobs.count(),
        "members": managing.members_of(mine.project),
        "roles": Role.choices,
        "invitations": mine.project.invitations.open().order_by("pk"),
        "invitation_form": InvitationForm(),
        "name_form": ProjectForm(initial={"name": mine.project.name}),
    }
    return render(request, "projects/project.html", context | shown)


@require_POST
def rename_project(request: SignedIn, project_id: int) -> HttpResponse:
    renamed, form = managing.owned_project(project_id, request.user), ProjectForm(request.POST)
    if not form.is_valid():
        return project(request, project_id, name_form=form)
    renamed.name = form.cleaned_data["name"]
    renamed.save()
    return redirect(renamed)


@require_POST
def delete_project(request: SignedIn, project_id: int) -> HttpResponse:
    deleted = managing.delete_project(request.user, project_id)
    messages.success(request, f"“{deleted}” is deleted.")
    return redirect("projects")


@require_POST
def set_role(request: SignedIn, project_id: int, user_id: int) -> HttpResponse:
    managing.owned_project(project_id, request.user)
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    with errors_as_messages(request):
        member = managing.set_role(request.user, project_id, user_id, form.cleaned_data["role"])
        messages.success(request, f"The role of {member.user} is now {member.role}.")
    return redirect("project", project_id)


@require_POST
def remove_member(request: SignedIn, project_id: int, user_id: int) -> HttpResponse:
    with errors_as_messages(request):
        member = managing.remove_member(request.user, project_id, user_id)
        if member.user == request.user:
            messages.success(request, f"You have left “{member.project}”.")
            return redirect("projects")
        messages.success(request, f"{member.user} is no longer a member.")
    return redirect("project", project_id)


@require_POST
def invite(request: SignedIn, project_id: int) -> HttpResponse:
    shared, form = managing.owned_project(project_id, request.user), InvitationForm(request.POST)
    if not form.is_valid():
        return project(request, project_id, invitation_form=form)
    made, link = invitations.invite(request.user, shared, **form.cleaned_data)
    return project(request, project_id, new_invitation=made, link=link)


@require_POST
def withdraw_invitation(request: SignedIn, project_id: int, invitation_id: int) -> HttpResponse:
    shared = managing.owned_project(project_id, request.user)
    get_object_or_404(shared.invitations, pk=invitation_id).delete()
    messages.success(request, "The invitation is withdrawn.")
    return redirect(shared)


@login_not_required
@never_cache
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link changes nothing: the visitor joins by pressing a button."""
    found = invitations.find_invitation(secret)
    if found is None:
        return error_response(request, 404, invitations.GONE)
    form = SignUpForm(request.POST or None)
    if isinstance(request.user, User):
        if request.method == "POST":
            return redirect(invitations.accept(found, request.user).project)
    elif form.is_valid():
        with errors_on(form, "username"):
            name, password = form.cleaned_data["username"], form.cleaned_data["password"]
            auth.login(request, invitations.sign_up(found, name, password))
            return redirect(found.project)
    return render(request, "projects/invitation.html", {"invitation": found, "form": form})
