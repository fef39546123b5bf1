"""The portal in this process, on real Postgres and Redis, with small dictionaries."""

import pytest
import stamina
from django.core.management import call_command
from django.test import Client
from rest_framework.test import APIClient

from annotator.documents import Document
from dictionaries.sources import SOURCES
from portal.accounts.models import Role
from portal.accounts.users import add_user, issue_token
from portal.jobs.models import Chunk
from portal.jobs.submission import submit
from portal.operations.models import Operation
from portal.queue import redis
from portal.releases.importing import import_release
from portal.releases.managing import activate
from tests.portal.shortcuts import concepts_of
from tests.samples import DISEASES, article_xml, medic_tsv
from worker import tasks


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, medic_file, taxdump_file):
    with django_db_blocker.unblock():
        activate(import_release(SOURCES["medic"], medic_file)[0])
        activate(import_release(SOURCES["taxdump"], taxdump_file)[0])
        call_command("load_defaults")


@pytest.fixture(autouse=True)
def _clean(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
    redis().flushall()


@pytest.fixture
def owner():
    return add_user("owner")


def _member(project, role):
    user = add_user(role.value)
    project.memberships.create(user=user, role=role)
    return user


@pytest.fixture
def editor(owner):
    return _member(owner.project, Role.EDITOR)


@pytest.fixture
def viewer(owner):
    return _member(owner.project, Role.VIEWER)


@pytest.fixture
def outsider():
    return add_user("outsider")


@pytest.fixture
def admin():
    return add_user("keeper", admin=True)


@pytest.fixture
def browse():
    def browse(user):
        client = Client()
        client.force_login(user)
        return client

    return browse


@pytest.fixture
def call():
    def call(user, read_only=False):
        token = issue_token(user, "test", read_only=read_only)
        client = APIClient(HTTP_AUTHORIZATION=f"Token {token}")
        client.default_format = "json"
        return client

    return call


@pytest.fixture
def work():
    """Do what the workers would, until nothing is left."""

    def work():
        for _ in range(100):
            if not Chunk.objects.exists() and not Operation.objects.filter(finished=None):
                return
            tasks.fetch_next_chunk()
            tasks.annotate_next_chunk()
            tasks.run_admin_operation()
            tasks.run_training_operation()
        pytest.fail("The work does not end.")

    return work


@pytest.fixture
def pubmed(standin, settings):
    settings.EUTILS_URL = standin.url
    standin.reset()
    standin.articles = {
        "11": article_xml(11, "Garlic and gout.", "Garlic eased gout."),
        "12": article_xml(12, "A case of malaria."),
    }
    with stamina.set_testing(True, attempts=2):
        yield standin


@pytest.fixture
def keeper(call, admin):
    """An admin's API client."""
    return call(admin)


@pytest.fixture
def operate(keeper, work):
    """Start an operation through the API, run it, and give it as it ended."""

    def operate(path, **fields):
        reply = keeper.post(f"/api/v1/{path}", fields, format="multipart")
        assert reply.status_code == 202, reply.content
        work()
        return keeper.get(f"/api/v1/operations/{reply.json()['id']}/").json()

    return operate


@pytest.fixture
def mirror(standin, settings):
    settings.DOWNLOAD_MIRROR = standin.url
    standin.reset()
    return standin.files


@pytest.fixture
def newer_medic(tmp_path):
    """Gout has moved to a new id, Malaria is gone, and COVID-19 is new."""
    changed = [
        ("Gout", "MESH:D999999", "MESH:D006073", "MESH:C", ""),
        ("COVID-19", "MESH:D000086382", "", "MESH:C", ""),
    ]
    kept = [disease for disease in DISEASES if disease[0] not in ("Gout", "Malaria")]
    (tmp_path / "newer.tsv").write_text(medic_tsv(changed + kept, "Mon Jan 04 10:00:00 EST 2021"))
    return tmp_path / "newer.tsv"


@pytest.fixture
def newer(newer_medic):
    return import_release(SOURCES["medic"], newer_medic)[0]


@pytest.fixture
def linked(owner, work):
    """The mentions and concepts of a new job on one text."""

    def linked(text, table=None):
        job = submit(owner, [Document("1", text)], table=table)
        work()
        return concepts_of(job)

    return linked
