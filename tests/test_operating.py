"""What the launcher plans and refuses, where no portal need run."""

import ast
import json
import os
import re
import signal
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest
from filelock import FileLock
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from dictionaries.files import InputError
from nomena.launcher import workers
from nomena.launcher.backups import check_backup
from nomena.launcher.children import Child, clear_leftovers, wait_until
from nomena.launcher.servers import Servers, shared
from nomena.launcher.workers import QUEUES, plan
from portal.home import FORMAT, Home
from tests.live.installs import ROOT
from tests.live.portal import Portal, eventually, is_alive


@pytest.fixture
def _four_cores(monkeypatch):
    monkeypatch.setattr(workers, "_cores", lambda: 4)
    monkeypatch.setattr(workers, "_BYTES_A_PROCESS", 1)


@pytest.mark.usefixtures("_four_cores")
def test_each_core_has_a_bulk_worker_but_only_one_is_kept_while_idle():
    assert [w.called_at for w in plan(["bulk"], None, [])] == [0, 4, 8, 12]
    assert [w.called_at for w in plan(["bulk"], 2, [])] == [0, 0]


@pytest.mark.usefixtures("_four_cores")
def test_each_gpu_has_one_standing_process():
    standing = [(w.name, w.device) for w in plan(QUEUES, None, ["2", "5"]) if not w.called_at]
    assert [pair for pair in standing if pair[1] != "cpu"] == [
        ("bulk-1", "cuda:2"),
        ("bulk-2", "cuda:5"),
    ]
    with pytest.raises(InputError, match="one process a GPU"):
        plan(["bulk"], 3, ["2", "5"])


def test_a_child_that_cannot_start_is_reported_with_its_log(tmp_path):
    with (
        Child("web", ["sh", "-c", "echo no luck; exit 3"], Home(tmp_path)) as child,
        pytest.raises(ChildProcessError, match=r"web does not start\.\nno luck"),
    ):
        wait_until(lambda: False, [child])


def test_what_a_killed_launcher_left_is_stopped_but_not_a_stranger_with_an_old_id(tmp_path):
    home = Home(tmp_path)
    with (
        Child("orphan", ["sleep", "60"], home),
        subprocess.Popen(["sleep", "60"], start_new_session=True) as stranger,
    ):
        orphan = int((tmp_path / ".processes/orphan.pid").read_text().split()[0])
        (tmp_path / ".processes/earlier.pid").write_text(f"{stranger.pid} {signal.SIGTERM}")
        clear_leftovers(home)
        eventually(lambda: not is_alive(orphan))
        assert is_alive(stranger.pid)
        stranger.kill()


def test_a_home_of_a_newer_format_is_refused_and_left_as_it_is(tmp_path):
    (tmp_path / "format").write_text(str(FORMAT + 1))
    assert "made by a newer release" in Portal(tmp_path).run("up").stderr
    assert os.listdir(tmp_path) == ["format"]


def test_a_command_waits_for_a_portal_that_is_starting(tmp_path):
    portal, home = Portal(tmp_path), Home(tmp_path).create()
    servers = Servers({name: os.environ[name] for name in ("DATABASE_URL", "REDIS_URL")})
    command, pipes = portal.command("manage", "check"), {"stderr": subprocess.PIPE, "text": True}
    with FileLock(tmp_path / "lock"):
        waiting = subprocess.Popen(command, env=portal.environment, **pipes)
        assert waiting.stderr.readline().startswith("Waiting for")
        with shared(home, servers):
            waiting.communicate(timeout=120)
    assert (waiting.returncode, (tmp_path / "postgres").exists()) == (0, False)


def test_a_backup_of_a_mistyped_home_is_refused_and_makes_nothing(tmp_path):
    assert "nothing to back up" in Portal(tmp_path / "hoem").run("backup", tmp_path).stderr
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("manifest", "damage", "cause"),
    [
        ({"format": FORMAT + 1}, b"dump", "newer release"),
        ({"migrations": ["jobs.9999_later"]}, b"dump", "newer release"),
        ({"postgres": 18}, b"dump", "needs PostgreSQL 18"),
        ({}, b"DUMP", "damaged"),
        ({"format": None}, b"dump", "not a backup"),
    ],
)
def test_a_backup_that_is_newer_or_damaged_is_refused(tmp_path, manifest, damage, cause):
    sound = {"format": FORMAT, "postgres": 15, "migrations": []}
    with zipfile.ZipFile(path := tmp_path / "backup.zip", "w") as archive:
        archive.writestr("nomena.json", json.dumps(sound | manifest))
        archive.writestr("secret-key", "key")
        archive.writestr("database.dump", "the dump")
    path.write_bytes(path.read_bytes().replace(b"the dump", b"the " + damage))
    with pytest.raises(InputError, match=cause):
        check_backup(path, 15)


def test_every_library_that_the_code_imports_is_declared_and_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    ranges = {r.name: r.specifier for r in map(Requirement, project["project"]["dependencies"])}
    pins = dict(re.findall(r"(\S+)==(\S+)", (ROOT / "requirements.txt").read_text()))
    assert ranges.keys() == pins.keys()
    assert [name for name, pin in pins.items() if pin not in ranges[name]] == []

    ours, imported = project["tool"]["importlinter"]["root_packages"], set()
    for path in (path for package in ours for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    makers = packages_distributions()
    undeclared = {
        module
        for module in imported - {*ours, *sys.stdlib_module_names}
        if not ranges.keys() & set(map(canonicalize_name, makers[module]))
    }
    assert undeclared <= {"kombu"}  # a part of Celery
