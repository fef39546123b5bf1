"""Faults in the middle of a job, on the real processes of a portal installed from a wheel."""

import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import redis
from celery import Celery

from tests.live import installs
from tests.live.portal import Portal, descendants, eventually, finished, is_alive
from tests.samples import DISEASES, medic_tsv

_TEXTS = itertools.product(
    ["Garlic", "Zea mays", "Panax ginseng", "Rice", "Curcuma longa"],
    ["gout", "malaria", "breast cancer (BC)", "asthma", "type 2 diabetes", "psoriasis", "anemia"],
)
DOCUMENTS = [
    {
        "id": "gate" if number == 410 else str(number),
        "text": f"{plant} eased {disease} in {number}.",
    }
    for number, (plant, disease) in zip(range(420), itertools.cycle(_TEXTS))
]


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    """A file system of its own, where mounting is allowed."""
    folder = tmp_path_factory.mktemp("disk")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3g", "tmpfs", folder], capture_output=True)
    yield folder
    if folder.is_mount():
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def sabotage(tmp_path_factory):
    return tmp_path_factory.mktemp("sabotage")


@pytest.fixture(scope="module")
def portal(tmp_path_factory, disk, sabotage):
    folder = tmp_path_factory.mktemp("wheel")
    portal = Portal(
        disk / "home",
        installs.install(installs.wheel(folder), folder / "venv"),
        NOMENA_LEASE_SECONDS="3",
        PYTHONPATH=str(Path(__file__).parent / "sabotage"),
        SABOTAGE=str(sabotage),
    )
    portal.packages = installs.site_packages(folder / "venv")
    portal.start("--processes", 2)
    yield portal
    portal.stop()


@pytest.fixture(scope="module")
def user(portal):
    return portal.add_user("keeper", "--admin")


@pytest.fixture(scope="module")
def api(user):
    with user[1] as client:
        yield client


def submit(api, documents=DOCUMENTS):
    return api.post("jobs/", json={"documents": documents}).raise_for_status().json()["id"]


def outcome(api, job):
    ended = finished(api, f"jobs/{job}/")
    lines = api.get(f"jobs/{job}/export/jsonl/").text.splitlines()
    documents = [(d["id"], d["abbreviations"], d["mentions"]) for d in map(json.loads, lines)]
    concepts = api.get(f"jobs/{job}/concepts/").json()["results"]
    return {"documents": documents, "concepts": concepts} | {
        key: ended[key] for key in ("status", "counts")
    }


@pytest.fixture(scope="module")
def undisturbed(api):
    return outcome(api, submit(api))


@pytest.fixture
def mid_job(api, sabotage, undisturbed):
    """The block runs while a worker is inside a job's last chunk. It gets the ids of both."""

    @contextmanager
    def mid_job():
        closed, held = sabotage / "closed", sabotage / "held"
        held.unlink(missing_ok=True)
        closed.touch()
        try:
            job = submit(api)
            eventually(held.is_symlink)
            eventually(lambda: api.get(f"jobs/{job}/").json()["counts"]["annotated"] == 400)
            yield job, int(held.readlink().name)
        finally:
            closed.unlink(missing_ok=True)
        assert outcome(api, job) == undisturbed

    return mid_job


def setting(portal, name):
    return json.loads((portal.home / "running.json").read_text())[name]


def is_logged(portal, text):
    return any(text in log.read_text() for log in portal.home.glob("logs/worker-*.log"))


def is_healthy(portal):
    return httpx.get(f"{portal.url}/healthz", timeout=60).status_code == 200


def test_a_wheel_runs_a_job_and_serves_its_pages(portal, user, undisturbed):
    assert undisturbed["counts"] == {"total": 420, "annotated": 420, "failed": 0}
    assert undisturbed["documents"][0][2][1]["concepts"] == ["MESH:D006073"]
    with httpx.Client(base_url=portal.url, follow_redirects=True) as browser:
        assert "/static/base.css" in browser.get(user[0]).text
        assert browser.get("/static/base.css").status_code == 200
    installed = {path.name for path in portal.packages.iterdir() if not path.suffix}
    assert installed == {"annotator", "dictionaries", "nomena", "portal", "worker"}


def test_a_worker_is_killed(portal, mid_job):
    with mid_job() as (job, worker):
        os.kill(worker, signal.SIGKILL)
    assert is_logged(portal, f"Job {job}, annotate 401 to 420: the worker fell silent")
    eventually(lambda: all(is_alive(portal.pid(f"worker-bulk-{n}")) for n in (1, 2)))


def test_a_worker_that_is_stopped_hands_its_chunk_back_whole(portal, mid_job):
    with mid_job() as (job, worker):
        os.kill(worker, signal.SIGTERM)
        eventually(lambda: not is_alive(worker))
    eventually(lambda: is_logged(portal, f"Job {job}, annotate 401 to 420: done"))


def test_redis_is_killed_and_forgets_everything(portal, api, mid_job, undisturbed):
    api.post("annotate/", json={"text": "Gout."}).raise_for_status()
    with mid_job():
        redis.Redis.from_url(setting(portal, "REDIS_URL")).flushall()
        os.kill(portal.pid("redis"), signal.SIGKILL)
        unheard = submit(api)
    assert outcome(api, unheard) == undisturbed
    eventually(lambda: is_healthy(portal))
    for _ in range(4):  # through each web process
        assert httpx.post(
            f"{portal.url}/api/v1/annotate/",
            json={"text": "Gout."},
            headers=api.headers,
            timeout=60,
        ).json()["mentions"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["stopped", "killed"])
def test_postgres_restarts(portal, mid_job, how):
    with mid_job():
        os.kill(portal.pid("postgres"), how)


def test_the_web_server_is_killed(portal, mid_job):
    with mid_job():
        family = [portal.pid("web"), *descendants(portal.pid("web"))]
        os.kill(family[0], signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, family)))


def test_a_chunk_is_delivered_twice_and_two_workers_annotate_it(portal, api, mid_job, sabotage):
    url = setting(portal, "REDIS_URL").replace("unix://", "redis+socket://")
    with mid_job() as (job, stalled), Celery(broker=url, set_as_current=False, fixups=[]) as sender:
        os.kill(stalled, signal.SIGSTOP)
        for _ in range(5):
            sender.send_task("work_through", ["bulk"], queue="bulk")
        assert finished(api, f"jobs/{job}/")["status"] == "done"
        (sabotage / "closed").unlink()
        os.kill(stalled, signal.SIGCONT)
        eventually(lambda: is_logged(portal, f"Job {job}, annotate 401 to 420: dropped"))


def test_a_document_that_kills_its_worker_fails_alone_after_three_tries(api, sabotage, undisturbed):
    job = submit(api, [*DOCUMENTS[:410], {"id": "poison", "text": "Gout."}, *DOCUMENTS[410:]])
    counts = {"total": 421, "annotated": 420, "failed": 1}
    assert outcome(api, job) == undisturbed | {"counts": counts}
    assert (sabotage / "crashes").read_text().split() == ["21", "1", "1"]


@contextmanager
def little_room(portal, disk):
    """Three megabytes of it, on the disk or else for any one file that an import writes."""
    if disk.is_mount():
        size = shutil.disk_usage(disk).used + 3 * 2**20
        subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)
        yield
        subprocess.run(["mount", "-o", "remount,size=3g", disk], check=True)
    else:
        limits = resource.prlimit(portal.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(portal.process.pid, resource.RLIMIT_FSIZE, (2**18, limits[1]))
        yield
        resource.prlimit(portal.process.pid, resource.RLIMIT_FSIZE, limits)
        limited = portal.pid("worker-admin")
        eventually(lambda: not is_alive(limited))


def test_the_disk_fills_during_an_import(portal, api, disk, mid_job):
    many = [(f"Disease {n}", f"MESH:C9{n:05}", "", "MESH:C", "") for n in range(12_000)]
    upload = {"file": ("medic.tsv", medic_tsv([*DISEASES, *many]))}

    def start_import():
        fields = {"source_name": "medic", "accept_terms": True}
        return api.post("releases/", data=fields, files=upload).raise_for_status().json()["id"]

    before = api.get("releases/").json()
    with mid_job(), little_room(portal, disk):
        failed = finished(api, f"operations/{start_import()}/")
    assert (failed["status"], failed["message"][:17]) == ("failed", "The disk is full.")
    assert api.get("releases/").json() == before
    assert "12,0" in finished(api, f"operations/{start_import()}/")["message"]


def test_a_worker_on_call_leaves_once_it_is_idle(api):
    def state():
        return {w["name"]: w["state"] for w in api.get("workers/").json()["workers"]}.get("admin")

    assert eventually(lambda: state() == "on call")


def test_the_launcher_is_killed_and_started_again(portal, mid_job):
    sockets = Path(setting(portal, "REDIS_URL").removeprefix("unix://")).parent
    with mid_job():
        family = descendants(portal.process.pid)
        portal.process.kill()
        portal.process.wait()
        portal.process.stdout.close()
        portal.start("--processes", 1)
    assert not any(map(is_alive, family))
    assert not sockets.exists()
