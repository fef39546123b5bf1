"""Limits, production settings, and what uploads and downloads cannot do."""

import errno
import io
import os
import pickle
import subprocess
import sys
import zipfile
from unittest.mock import Mock

import limits
import pytest
from django.db import OperationalError
from django.test import Client
from redis import Redis

from annotator.models import FILES, Model
from portal import rates
from tests.portal.shortcuts import upload
from tests.standin import StandIn

PRODUCTION = {"NOMENA_URL": "https://nomena.lab.test", "NOMENA_SECRET_KEY": "0123456789" * 6}
_BEHIND_A_PROXY = """
from django.conf import settings
from django.core.management import call_command
from django.test import Client

call_command("check", deploy=True, fail_level="WARNING")
client = Client(headers={"Host": "nomena.lab.test"})
proxied = client.get("/account/sign-in/", headers={"X-Forwarded-Proto": "https"})
print(settings.SECRET_KEY, client.get("/jobs/")["Location"], proxied.status_code)
print(proxied.cookies["nomena_csrf"]["secure"], "Strict-Transport-Security" in proxied)
print(client.get("/", headers={"Host": "other.test", "X-Forwarded-Proto": "https"}).status_code)
print(settings.EMAIL_HOST, settings.EMAIL_USE_TLS, settings.DEFAULT_FROM_EMAIL)
"""


def test_production_settings_pass_djangos_check_and_trust_the_proxy():
    mail = {"NOMENA_EMAIL_URL": "smtp+tls://user:password@127.0.0.1:9"}
    ran = subprocess.run(
        [sys.executable, "-m", "django", "shell", "-v0", "-c", _BEHIND_A_PROXY],
        env=os.environ | PRODUCTION | mail | {"DJANGO_SETTINGS_MODULE": "portal.settings"},
        capture_output=True,
        text=True,
    )
    assert ran.stdout.splitlines() == [
        "System check identified no issues (1 silenced).",
        f"{PRODUCTION['NOMENA_SECRET_KEY']} https://nomena.lab.test/jobs/ 200",
        "True True",
        "400",
        "127.0.0.1 True nomena@nomena.lab.test",
    ], ran.stderr


def test_the_default_rate_is_no_tighter_than_twenty_calls_a_second(settings):
    limit = limits.parse(settings.API_RATE)
    assert limit.amount / limit.get_expiry() >= 20


def test_a_token_past_its_rate_waits_and_others_do_not(owner, call, settings):
    settings.API_RATE = "3 per minute"
    busy = call(owner)
    assert [busy.get("/api/v1/jobs/").status_code for _ in range(3)] == [200] * 3
    rates._limiter.cache_clear()  # as in another process
    refused = busy.get("/api/v1/jobs/")
    assert (refused.status_code, 0 < int(refused["Retry-After"]) <= 60) == (429, True)
    assert "3 per minute" in refused.json()["detail"]
    assert call(owner).get("/api/v1/jobs/").status_code == 200


def test_results_stay_readable_while_redis_is_down(owner, call, monkeypatch, tmp_path):
    monkeypatch.setattr(rates, "redis", lambda: Redis.from_url(f"unix://{tmp_path}/none"))
    monkeypatch.setattr(rates, "_limiter", rates._limiter.__wrapped__)
    assert call(owner).get("/api/v1/jobs/").status_code == 200


@pytest.mark.parametrize(
    ("signed_in", "path", "content_type", "megabytes", "status"),
    [
        (False, "/account/sign-in/", "multipart/form-data; boundary=x", 1, 413),
        (False, "/", "multipart/form-data; boundary=x", 400, 302),
        (False, "/api/v1/jobs/", "multipart/form-data; boundary=x", 400, 401),
        (True, "/", "multipart/form-data; boundary=x", 500, 413),
        (True, "/api/v1/jobs/", "application/json", 100, 413),
    ],
)
def test_a_body_too_large_or_from_a_stranger_is_refused_unread(
    signed_in, path, content_type, megabytes, status, owner
):
    class Unread:
        read = readline = lambda *_: pytest.fail("The body was read.")

    client = Client(enforce_csrf_checks=True, headers={"Cookie": f"nomena_csrf={'a' * 32}"})
    if signed_in:
        client = Client(enforce_csrf_checks=True)
        client.force_login(owner)
    body = {"CONTENT_TYPE": content_type, "CONTENT_LENGTH": str(megabytes * 2**20 + 1)}
    assert client.generic("POST", path, **body, **{"wsgi.input": Unread()}).status_code == status


def test_a_body_of_no_stated_length_is_refused_not_taken_for_empty(owner, call):
    reply = call(owner).generic("POST", "/api/v1/jobs/", HTTP_TRANSFER_ENCODING="chunked")
    assert reply.status_code == 411


def test_too_many_files_or_an_unknown_host_is_told_its_cause(owner, browse, call):
    for client, path in [(browse(owner), "/"), (call(owner), "/api/v1/jobs/")]:
        files = {"file": [upload(f"{number}.txt", "Gout.") for number in range(101)]}
        assert "up to 100 files" in client.post(path, files, format="multipart").text
        assert "NOMENA_URL" in client.get(path, headers={"Host": "other.test"}).text


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        (OperationalError(), 503, "cannot be reached"),
        (OSError(errno.ENOSPC, "No space"), 507, "disk is full"),
        (KeyError("inner"), 500, "Something went wrong"),
    ],
)
def test_a_servers_fault_is_named_without_its_details(
    fault, status, cause, owner, call, monkeypatch
):
    client = call(owner)
    client.raise_request_exception = False
    monkeypatch.setattr("portal.api.authentication.use_token", Mock(side_effect=fault))
    reply = client.get("/api/v1/jobs/")
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_a_form_from_another_site_changes_nothing(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    reply = client.post("/account/tokens/", {"name": "x"}, headers={"Origin": "http://other.test"})
    assert (reply.status_code, "another site" in reply.text) == (403, True)
    assert not owner.tokens.exists()


def test_a_session_is_no_way_into_the_api(owner, browse):
    assert browse(owner).get("/api/v1/jobs/").status_code == 401


@pytest.mark.parametrize("pickled", FILES)
def test_an_uploaded_model_runs_no_code(pickled, operate, tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder, packed = Model.shipped("disease", "normalizer").folder, io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in FILES:
            content = pickle.dumps(Maker()) if name == pickled else (folder / name).read_bytes()
            archive.writestr(name, content)
        archive.writestr("__init__.py", f"import os; os.mkdir({str(tmp_path / 'ran')!r})")
    assert operate("models/", file=upload("model.zip", packed.getvalue()))["status"] == "failed"
    assert not (tmp_path / "ran").exists()


def test_a_download_follows_a_redirect_only_within_its_site(operate, mirror, newer_medic):
    def fetched():
        return operate("releases/", source_name="medic", accept_terms=True)

    with StandIn() as other:
        other.files["moved"] = mirror["moved"] = newer_medic.read_bytes()
        mirror["CTD_diseases.tsv.gz"] = f"{other.url}moved"
        assert "redirects to another site" in fetched()["message"]
    mirror["CTD_diseases.tsv.gz"] = "/moved"
    assert fetched()["status"] == "done"
