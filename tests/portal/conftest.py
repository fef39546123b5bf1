"""The portal in this process, on real Postgres and Redis, with small dictionaries."""

import pytest
import stamina
from django.core.management import call_command
from django.test import Client
from rest_framework.test import APIClient

from dictionaries.sources import SOURCES
from portal.accounts.users import add_user, issue_token
from portal.jobs.models import Chunk
from portal.queue import redis
from portal.releases.importing import activate, import_release
from tests.samples import article_xml
from worker import tasks


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, medic_file, taxdump_file):
    with django_db_blocker.unblock():
        activate(import_release(SOURCES["medic"], medic_file)[0])
        activate(import_release(SOURCES["taxdump"], taxdump_file)[0])
        call_command("load_defaults")


@pytest.fixture(autouse=True)
def _clean(db):
    redis().flushall()


@pytest.fixture
def owner():
    return add_user("owner")


@pytest.fixture
def teammate(owner):
    user = add_user("teammate")
    owner.project.members.add(user)
    return user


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
    def call(user):
        client = APIClient(HTTP_AUTHORIZATION=f"Token {issue_token(user, 'test')}")
        client.default_format = "json"
        return client

    return call


@pytest.fixture
def work():
    """Do what the workers would, until nothing is left."""

    def work():
        for _ in range(100):
            if not Chunk.objects.exists():
                return
            tasks.fetch_next_chunk()
            tasks.annotate_next_chunk()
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
