"""The services of deploy/compose.yaml as plain processes, installed from git. Then their backup."""

import io
import re
import stat
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.live import installs
from tests.live.outside import outside_postgres, outside_redis
from tests.live.portal import Portal, eventually, finished, free_port

MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]
    operations = [migrations.RunSQL("CREATE TABLE added_by_the_upgrade ()")]
"""


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("git")
    installs.install(installs.repository(folder / "repository"), folder / "venv")
    return folder / "venv"


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, venv):
    data, ports = tmp_path_factory.mktemp("data"), (free_port(), free_port(), free_port())
    text = re.sub(r"\$\{(\w+).*?\}", r"\1", (installs.ROOT / "deploy/compose.yaml").read_text())
    for theirs, ours in {
        "postgres:5432": f"127.0.0.1:{ports[0]}",
        "redis:6379": f"127.0.0.1:{ports[1]}",
        "8000": str(ports[2]),
        "0.0.0.0": "127.0.0.1",
        "/data/": f"{data}/",
    }.items():
        text = text.replace(theirs, ours)
    services = yaml.safe_load(text)["services"]

    def process(name):
        made = Portal(data / name, venv / "bin/nomena", **services[name]["environment"])
        made.url, made.arguments = f"http://127.0.0.1:{ports[2]}", services[name]["command"].split()
        return made

    web, worker, gpu_worker = map(process, ("web", "worker", "gpu-worker"))
    with (
        outside_redis(services["redis"], ports[1]),
        outside_postgres(services["postgres"], ports[0]),
        ExitStack() as stack,
    ):
        too_early = worker.run(*worker.arguments).stderr
        web.launch(*web.arguments)
        stack.callback(web.stop)
        subprocess.run([sys.executable, *services["web"]["healthcheck"]["test"][2:]], check=True)
        alone = httpx.get(f"{web.url}/healthz", timeout=60)
        worker.launch(*worker.arguments)
        stack.callback(worker.stop)
        api = stack.enter_context(web.add_user("keeper", "--admin")[1])
        text = "Garlic (Allium sativum) eased Sjögren's syndrome."
        job = api.post("jobs/", json={"documents": [{"text": text}], "name": "Hush"}).json()["id"]
        finished(api, f"jobs/{job}/")
        yield SimpleNamespace(**locals())


def test_a_worker_with_a_home_of_its_own_does_the_portals_work(deployment):
    assert deployment.alone.status_code == 503
    assert "No worker serves the bulk queue." in deployment.alone.json()["problems"]
    assert eventually(lambda: httpx.get(f"{deployment.web.url}/healthz").json()["ok"])
    assert "NCBITaxon:4682" in deployment.api.get(f"jobs/{deployment.job}/export/jsonl/").text
    assert deployment.api.post("annotate/", json={"text": "Gout."}).json()["mentions"]
    assert list(deployment.worker.home.glob("cache/models/*"))
    assert not list(deployment.web.home.glob("cache/models/*"))


def test_the_workers_and_their_work_are_reported(deployment):
    def report():
        return deployment.api.get("workers/").json()

    eventually(lambda: sum(report()["annotated_by_minute"]) == 1)
    workers = {w["name"]: (w["device"], w["annotated"]) for w in report()["workers"]}
    assert (workers["bulk-1"], workers["training"]) == (("cpu", 1), ("cpu", 0))
    metrics = deployment.api.get("metrics/").text
    samples = [s for family in text_string_to_metric_families(metrics) for s in family.samples]
    assert {s.name: s.value for s in samples}["nomena_documents_annotated_total"] == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"REDIS_URL": ""}, "Set REDIS_URL."),
        ({"NOMENA_FILES": "elsewhere"}, "which lacks the model"),
        ({"REDIS_URL": "unix://nowhere"}, "The broker cannot be reached"),
        ({"DATABASE_URL": "postgres:///nomena?host=/nowhere"}, "The database cannot be reached"),
    ],
)
def test_a_worker_that_cannot_join_says_why(deployment, venv, tmp_path, settings, cause):
    given = deployment.services["worker"]["environment"] | settings
    refused = Portal(tmp_path, venv / "bin/nomena", **given).run("worker")
    assert (refused.returncode, cause in refused.stderr) == (1, True)
    assert "Traceback" not in refused.stderr


def test_a_worker_does_not_start_before_the_portal_or_without_the_gpu_it_asks_for(deployment):
    assert "Start the portal first" in deployment.too_early
    gpu_worker = deployment.gpu_worker
    gpu_worker.environment["CUDA_VISIBLE_DEVICES"] = ""
    assert "finds no CUDA device" in gpu_worker.run(*gpu_worker.arguments).stderr


@pytest.fixture(scope="module")
def backup(deployment, tmp_path_factory):
    made = deployment.web.run("backup", tmp_path_factory.mktemp("backups"))
    assert made.returncode == 0, made.stderr
    return Path(made.stdout.strip())


@pytest.fixture(scope="module")
def restored(backup, venv, tmp_path_factory):
    portal = Portal(tmp_path_factory.mktemp("restored"), venv / "bin/nomena")
    assert portal.run("restore", backup).stderr == ""
    return portal


def contents(api, job):
    model = api.get("models/").json()["results"][0]["id"]
    files = zipfile.ZipFile(io.BytesIO(api.get(f"models/{model}/download/").content))
    paths = [f"jobs/{job}/", f"jobs/{job}/export/jsonl/", f"jobs/{job}/export/csv/", "releases/"]
    replies = [api.get(path).raise_for_status().text for path in paths]
    return replies, {member.filename: member.CRC for member in files.infolist()}


def test_a_backup_is_restored_and_upgraded_with_nothing_lost(deployment, backup, restored, venv):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    keys = [(portal.home / "secret-key").read_text() for portal in (deployment.web, restored)]
    assert keys[0].strip() == keys[1].strip()

    migration = installs.site_packages(venv) / "portal/audit/migrations/0002_later.py"
    migration.write_text(MIGRATION)
    try:
        restored.start("--no-workers")
        with restored.client(deployment.api.headers["Authorization"].split()[1]) as api:
            assert contents(api, deployment.job) == contents(deployment.api, deployment.job)
    finally:
        migration.unlink()
        restored.stop()
    [before] = restored.home.glob("backups/*")
    with zipfile.ZipFile(before) as earlier, zipfile.ZipFile(backup) as original:
        assert earlier.read("nomena.json") == original.read("nomena.json")

    assert "belongs to a newer release" in restored.run("up", "--port", restored.port).stderr
    assert "The database is not empty" in restored.run("restore", backup).stderr
