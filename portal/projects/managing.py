"""Members and their roles. A project is never left without an owner."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from dictionaries.files import InputError
from portal.accounts.models import Membership, Project, Role, User
from portal.evaluations.evaluating import delete_evaluation
from portal.evaluations.models import Evaluation
from portal.jobs.managing import delete_job


def membership_in(project_id: int, user: User) -> Membership:
    """To anyone outside a project, it does not exist."""
    return get_object_or_404(user.memberships.select_related("project"), project=project_id)


def owned_project(project_id: int, user: User) -> Project:
    membership = membership_in(project_id, user)
    if membership.role != Role.OWNER:
        raise PermissionDenied("Only the project's owners can do this.")
    return membership.project


def members_of(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by("pk")


@transaction.atomic
def set_role(by: User, project_id: int, user_id: int, role: str) -> Membership:
    _lock(project_id)
    member = get_object_or_404(members_of(owned_project(project_id, by)), user=user_id)
    if role != Role.OWNER:
        _require_other_owner(member)
    member.role = role
    member.save()
    return member


@transaction.atomic
def remove_member(by: User, project_id: int, user_id: int) -> Membership:
    """Anyone may leave, and an owner may remove anyone. Their jobs stay in the project."""
    _lock(project_id)
    if user_id == by.pk:
        member = membership_in(project_id, by)
    else:
        member = get_object_or_404(members_of(owned_project(project_id, by)), user=user_id)
    _require_other_owner(member)
    member.delete()
    return member


def hand_over_projects(leaver: User) -> None:
    """Where nobody else is an owner, the earliest editor becomes one. A viewer never does."""
    for project in leaver.projects_as(Role.OWNER):
        _lock(project.pk)
        others = _others(project, leaver)
        heir = others.filter(role=Role.EDITOR).first()
        if heir and not others.filter(role=Role.OWNER).exists():
            heir.role = Role.OWNER
            heir.save()


@transaction.atomic
def delete_project(by: User, project_id: int) -> Project:
    _lock(project_id)
    project = owned_project(project_id, by)
    for job in project.jobs.all():
        delete_job(job)
    for evaluation in Evaluation.objects.filter(corpus__project=project):
        delete_evaluation(evaluation, by)
    project.delete()
    return project


def _lock(project_id: int) -> None:
    """Two owners who step down together must not each count on the other."""
    Project.objects.select_for_update(no_key=True).filter(pk=project_id).exists()


def _others(project: Project, user: User) -> QuerySet[Membership]:
    return members_of(project).filter(user__is_active=True).exclude(user=user)


def _require_other_owner(member: Membership) -> None:
    owners = _others(member.project, member.user).filter(role=Role.OWNER)
    if member.role == Role.OWNER and not owners.exists():
        raise InputError("A project needs an owner. Make someone else one first, or delete it.")
