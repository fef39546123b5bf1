import re
import socket
import stat

import httpx
import pytest

from tests.live.portal import Portal, descendants, finished, is_alive


def test_the_printed_link_signs_in_the_first_admin(portal):
    with httpx.Client(follow_redirects=True) as client:
        page = client.get(re.search(r"http\S+sign-in\S+", portal.banner)[0]).text
    assert "Try an example" in page
    assert "a built-in vocabulary that is" in page


def test_the_portal_is_private_by_default(portal):
    assert stat.S_IMODE(portal.home.stat().st_mode) == 0o700
    assert httpx.get(f"{portal.url}/healthz", headers={"Host": "example.org"}).status_code == 400
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", portal.port))


def test_annotate_and_normalize_are_answered_by_a_worker(api):
    document = api.post("annotate/", json={"text": " Garlic eased gout."}).json()
    assert [(m["start"], m["concepts"]) for m in document["mentions"]] == [
        (1, ["NCBITaxon:4682"]),
        (14, ["MESH:D006073"]),
    ]
    reply = api.post("normalize/", json={"names": ["maize", ""], "type": "plant"}).json()
    assert [(r["text"], r["concepts"]) for r in reply["results"]] == [
        ("maize", ["NCBITaxon:4577"]),
        ("", []),
    ]


def test_a_second_copy_and_a_busy_port_are_refused(portal, tmp_path):
    assert "already running" in portal.run("up", "--port", portal.port).stderr
    assert (
        f"Port {portal.port} cannot be used"
        in Portal(tmp_path).run("up", "--port", portal.port).stderr
    )


def test_ctrl_c_stops_everything_and_a_second_start_keeps_the_data(portal, api):
    job = api.post("jobs/", json={"documents": [{"text": "Garlic eased gout."}]}).json()["id"]
    assert finished(api, f"jobs/{job}/")["status"] == "done"
    export = api.get(f"jobs/{job}/export/jsonl/").text
    processes = descendants(portal.process.pid)

    assert portal.stop() == 0
    assert not any(map(is_alive, processes))
    assert portal.run("manage", "add_user", "added-while-stopped").returncode == 0
    portal.start()
    assert httpx.get(f"{portal.url}/healthz").status_code == 200
    assert api.get(f"jobs/{job}/export/jsonl/").text == export != ""
