import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.documents import Document
from portal.accounts.models import Project, Role, User
from portal.corpora.models import Corpus
from portal.corrections.deciding import decide
from portal.corrections.saving import save_corpus
from portal.evaluations.evaluating import start_evaluation
from portal.jobs.models import Job
from portal.jobs.submission import submit
from portal.projects.invitations import invite
from portal.projects.models import Invitation
from portal.releases.models import Release

NEWCOMER = {"username": "newcomer", "password": "mint and thyme", "again": "mint and thyme"}


@pytest.fixture
def project(owner):
    return owner.project


def roles(project):
    return dict(project.memberships.values_list("user__username", "role"))


def test_a_project_is_started_renamed_and_listed_with_the_callers_role(owner, viewer, call):
    made = call(viewer).post("/api/v1/projects/", {"name": "Herbs"}).json()
    call(viewer).patch(f"/api/v1/projects/{made['id']}/", {"name": "Spices"})
    listed = call(viewer).get("/api/v1/projects/").json()["results"]
    assert {row["name"]: row["role"] for row in listed} == {
        "Spices": "owner",
        "viewer": "owner",
        "owner": "viewer",
    }


def test_the_list_counts_each_projects_members_and_jobs(owner, editor, viewer, browse):
    for _ in range(2):
        submit(owner, [Document("1", "Gout.")])
    listed = browse(viewer).get("/projects/").context["memberships"]
    assert [(str(m.project), m.members, m.jobs) for m in listed] == [
        ("owner", 3, 2),
        ("viewer", 1, 0),
    ]


def test_an_invitation_is_used_by_joining_not_by_opening_and_only_once(
    project, owner, outsider, admin, browse
):
    page = browse(owner).post(f"/projects/{project.pk}/invitations/", {"role": "editor"}).text
    link = re.search(r"http://\S+/join/\w+/", page)[0]
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    assert "as editor" in browse(admin).get(link).text
    assert browse(outsider).post(link)["Location"] == project.get_absolute_url()
    assert browse(admin).post(link).status_code == 404
    assert roles(project) == {"owner": "owner", "outsider": "editor"}


def test_a_member_who_follows_a_link_keeps_their_role_and_the_link(project, owner, outsider, call):
    made = call(owner).post(f"/api/v1/projects/{project.pk}/invitations/", {"role": "viewer"})
    for user, role in [(owner, "owner"), (outsider, "viewer")]:
        joined = call(user).post("/api/v1/projects/join/", {"link": made.json()["link"]})
        assert joined.json()["role"] == role


@pytest.mark.parametrize(
    ("by_admin", "allowed", "joins"),
    [(False, False, False), (True, False, True), (False, True, True)],
)
def test_by_default_only_an_admins_link_makes_an_account(
    by_admin, allowed, joins, project, owner, settings, client
):
    settings.OWNERS_ADD_USERS = allowed
    User.objects.filter(pk=owner.pk).update(is_staff=by_admin)
    client.post(invite(owner, project, Role.VIEWER)[1], NEWCOMER)
    assert User.objects.filter(username="newcomer", is_staff=False).exists() == joins
    assert (client.get(project.get_absolute_url()).status_code == 200) == joins


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"username": "Keeper"}, "is taken"),
        ({"again": "other"}, "differ"),
        ({"password": "password", "again": "password"}, "too common"),
    ],
)
def test_a_failed_sign_up_names_its_cause_and_keeps_the_link(change, cause, admin, client):
    link = invite(admin, admin.project, Role.VIEWER)[1]
    assert cause in client.post(link, NEWCOMER | change).text
    assert client.post(link, NEWCOMER).status_code == 302


def test_a_link_ends_when_it_expires_is_withdrawn_or_its_maker_is_demoted(
    project, owner, editor, call
):
    members = f"/api/v1/projects/{project.pk}/members/"
    call(owner).put(f"{members}{editor.pk}/", {"role": "owner"})
    made = [invite(by, project, Role.OWNER) for by in (owner, owner, editor, owner)]
    Invitation.objects.filter(pk=made[0][0].pk).update(expires=timezone.now() - timedelta(0, 1))
    call(owner).delete(f"/api/v1/projects/{project.pk}/invitations/{made[1][0].pk}/")
    call(owner).put(f"{members}{editor.pk}/", {"role": "editor"})
    assert [Client().get(link).status_code for _, link in made] == [404, 404, 404, 200]


def test_the_last_owner_can_neither_leave_nor_step_down(project, owner, editor, browse, call):
    me, other = (f"/projects/{project.pk}/members/{user.pk}/" for user in (owner, editor))
    assert "needs an owner" in browse(owner).post(f"{me}remove/", follow=True).text
    assert call(owner).put(f"/api/v1{me}", {"role": "viewer"}).status_code == 400
    browse(owner).post(f"{other}role/", {"role": "owner"})
    assert call(owner).delete(f"/api/v1{me}").status_code == 204
    assert roles(project) == {"editor": "owner"}


def test_a_viewer_may_leave_and_then_sees_nothing(project, viewer, browse):
    client = browse(viewer)
    client.post(f"/projects/{project.pk}/members/{viewer.pk}/remove/")
    assert client.get(project.get_absolute_url()).status_code == 404


def test_closing_the_only_owners_account_promotes_an_editor_but_never_a_viewer(
    project, owner, viewer, editor, keeper
):
    keeper.patch(f"/api/v1/users/{owner.pk}/", {"active": False})
    assert roles(project) == {"owner": "owner", "viewer": "viewer", "editor": "owner"}
    keeper.patch(f"/api/v1/users/{editor.pk}/", {"active": False})
    assert roles(project)["viewer"] == "viewer"


def test_deleting_a_project_takes_its_jobs_and_no_others(project, owner, outsider, browse, work):
    _, kept = (submit(user, [Document("1", "Garlic eased gout.")]) for user in (owner, outsider))
    work()
    browse(owner).post(f"/projects/{project.pk}/delete/")
    assert list(Job.objects.all()) == [kept]
    assert not Project.objects.filter(pk=project.pk).exists()
    assert roles(submit(owner, [Document("1", "Gout.")]).project) == {"owner": "owner"}


@pytest.fixture
def private_corpus(owner, work):
    job = submit(owner, [Document("1", "Garlic eased gout.")])
    work()
    job.refresh_from_db()
    decide(job, owner, "review", 1)
    return save_corpus(job, owner, "Our notes", "train")


@pytest.mark.parametrize(
    ("role", "evaluates", "trains"), [(None, 400, 400), ("viewer", 202, 400), ("owner", 202, 202)]
)
def test_an_admin_evaluates_on_a_projects_corpus_as_a_member_and_trains_as_an_owner(
    role, evaluates, trains, private_corpus, project, admin, keeper, browse
):
    if role:
        project.memberships.create(user=admin, role=role)
    release = Release.objects.get(type="disease", active=True).pk
    scoring = {"corpus": private_corpus.pk, "split": "train", "release": release}
    learning = {"corpora": [private_corpus.pk], "method": "dnorm", "release": release}
    for page, call, body, status in [
        ("/evaluations/new/", "evaluations/", scoring, evaluates),
        ("/models/training/new/", "models/train/", learning, trains),
    ]:
        assert keeper.post(f"/api/v1/{call}", body).status_code == status
        assert browse(admin).post(page, body).status_code == (302 if status == 202 else 200)


def test_deleting_a_project_takes_its_corpora_and_their_evaluations(
    private_corpus, project, owner, admin, call
):
    release = Release.objects.get(type="disease", active=True)
    start_evaluation(admin, corpus=private_corpus, split="train", release=release)
    assert call(owner).delete(f"/api/v1/projects/{project.pk}/").status_code == 204
    assert not Corpus.objects.exists()
