"""The portal's speed: a large job, the waits beside it, and pages and exports on a full store.

python -m benchmarks.portal --data DIR

It starts a portal in a scratch home, and calls it over HTTP as a browser or a script would.
"""

import json
import lzma
import os
import random
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import httpx
import psutil
import typer

from nomena.launcher.management import connected
from portal.home import Home

_NOMENA = [sys.executable, "-m", "nomena"]
_API = "/api/v1"
_PROBES = 2000  # abstracts that the large job does not have
_NEOPLASMS, _GARLIC = "MESH:D009369", "NCBITaxon:4682"
_PAIR = f"plant={_GARLIC}&disease={_NEOPLASMS}"
_ROLLED_UP = "plant_level=family&disease_level=category"
_FILTERED = f"concept={_NEOPLASMS}&min_score=0.5&year_from=2005&q=treatment"
# {job} is the largest job, and {mention} the address of one of its mentions.
_PAGES = [
    "/",
    "/jobs/",
    *(f"/jobs/{{job}}/?{query}" for query in ("", "page=900", "q=the+results", _FILTERED)),
    "/jobs/{job}/documents/7/",
    "{mention}",
    "/jobs/{job}/alike/{like}/",
    *(f"/jobs/{{job}}/overview/?{query}" for query in ("", _ROLLED_UP, _FILTERED)),
    f"/jobs/{{job}}/concepts/{_NEOPLASMS}/",
    "/jobs/{job}/suggestions/?find=allium",
    "/jobs/{job}/search/?q=lung+cancer&type=disease",
    *(f"/jobs/{{job}}/map/?{query}" for query in ("", "scope=abstract", _FILTERED)),
    f"/jobs/{{job}}/map/?scope=abstract&sort=association&{_ROLLED_UP}",
    f"/jobs/{{job}}/map/evidence/?{_PAIR}",
    "/jobs/{job}/review/",
    "/jobs/{job}/corrections/",
    f"{_API}/jobs/",
    *(
        f"{_API}/jobs/{{job}}/{call}"
        for call in ("", "documents/", f"documents/?{_FILTERED}", "concepts/", "pairs/")
    ),
    *(f"{_API}/jobs/{{job}}/{call}" for call in (f"evidence/?{_PAIR}", "queue/", "corrections/")),
]


def _timed(action: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def _p95(seconds: list[float]) -> float:
    return statistics.quantiles(seconds * 2, n=20, method="inclusive")[-1]


def _spread(seconds: list[float]) -> str:
    middle, high = statistics.median(seconds) * 1000, _p95(seconds) * 1000
    return f"median {middle:,.0f} ms, 95th percentile {high:,.0f} ms, of {len(seconds)}"


def _abstracts(data: Path, count: int) -> list[dict[str, Any]]:
    """Medicine and botany, shuffled. They state no year, so each is given one to filter by."""
    paths, chance = sorted(data.glob("unlabeled/*.jsonl.xz")), random.Random(1)
    lines = chance.sample([line for path in paths for line in lzma.open(path, "rt")], count)
    return [json.loads(line) | {"year": chance.randint(1990, 2026)} for line in lines]


@contextmanager
def _portal(home: Path) -> Iterator[tuple[str, psutil.Process]]:
    for name in ("DATABASE_URL", "REDIS_URL", "NOMENA_URL"):  # never someone's real portal
        os.environ.pop(name, None)
    os.environ |= {"NOMENA_HOME": str(home), "NOMENA_API_RATE": "10000/second"}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*_NOMENA, "up", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not any("Ctrl-C" in line for line in process.stdout or ()):
                sys.exit("The portal did not start.")
            with connected(Home(home)):
                yield f"http://127.0.0.1:{port}", psutil.Process(process.pid)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


class Visitor:
    """A new user, signed in and with a token."""

    def __init__(self, url: str, name: str) -> None:
        from django.test import Client

        from portal.accounts.users import add_user, issue_token

        self.user = add_user(name)
        headers = {"Authorization": f"Token {issue_token(self.user, 'benchmark')}"}
        self.local = Client(headers=headers | {"Host": "127.0.0.1"})  # for counting queries
        self.local.force_login(self.user)
        cookies = {key: cookie.value for key, cookie in self.local.cookies.items()}
        self.http = httpx.Client(base_url=url, headers=headers, cookies=cookies, timeout=3600)

    def get(self, address: str) -> httpx.Response:
        # A new connection, so that every web process gets its share.
        return self.http.get(address, headers={"Connection": "close"}).raise_for_status()

    def post(self, path: str, **body: Any) -> Any:
        return self.http.post(f"{_API}/{path}", **body).raise_for_status().json()

    def is_done(self, job_id: str) -> bool:
        return self.get(f"{_API}/jobs/{job_id}/").json()["finished"] is not None

    def run_job(self, documents: list[dict[str, Any]]) -> None:
        job_id = self.post("jobs/", json={"documents": documents})["id"]
        while not self.is_done(job_id):
            time.sleep(0.05)

    def annotate(self, document: dict[str, Any]) -> None:
        self.post("annotate/", json={"text": f"{document['title']} {document['abstract']}"})


def _large_job(owner: Visitor, other: Visitor, file: Path, probes: list[dict[str, Any]]) -> str:
    other.run_job([probes.pop() for _ in range(600)])  # every worker loads its models
    other.annotate(probes.pop())
    idle = [_timed(other.annotate, probes.pop()) for _ in range(100)]
    print(f"Annotate call on an idle portal: {_spread(idle)}")
    command = [*_NOMENA, "annotate", str(file), "--output", os.devnull]
    one = json.dumps(probes.pop())  # so that the timed run finds its indexes built
    subprocess.run(
        [*_NOMENA, "annotate", "-"], input=one, text=True, capture_output=True, check=True
    )
    alone = _timed(subprocess.run, command, check=True, stderr=subprocess.DEVNULL)

    waits: dict[str, list[float]] = {"Annotate call": [], "Pasted abstract": [], "Job of 20": []}
    started = time.time()
    with file.open("rb") as upload:
        job = owner.post("jobs/", files={"file": upload})
    print(f"Upload accepted in {time.time() - started:.1f} s")
    while not owner.is_done(job["id"]):
        if len(probes) > 22:
            waits["Annotate call"].append(_timed(other.annotate, probes.pop()))
            waits["Pasted abstract"].append(_timed(other.run_job, [probes.pop()]))
            small = [probes.pop() for _ in range(20)]
            waits["Job of 20"].append(_timed(other.run_job, small))
        time.sleep(3)
    stored = owner.user.jobs.get(pk=job["id"])
    seconds = stored.finished.timestamp() - started if stored.finished else 0
    print(
        f"Job of {stored.annotated:,}: {stored.annotated / seconds:,.0f} a second from upload to "
        f"stored, which is {alone / seconds:.0%} of the command's {stored.total / alone:,.0f}"
    )
    for name, own in waits.items():
        print(f"{name} while it runs: {_spread(own) if own else 'the job ended too soon'}")
    return str(job["id"])


def _pages(owner: Visitor, job_id: str, repeats: int) -> None:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from portal.overviews.blocks import like_key

    overview = f"/jobs/{job_id}/overview/?{_ROLLED_UP}"
    print(f"First overview, which reads the index: {_timed(owner.get, overview):.2f} s")
    queue = owner.get(f"{_API}/jobs/{job_id}/queue/?order=frequent").json()["results"]

    def decide(item: dict[str, Any], everywhere: bool = False) -> None:
        body = {name: item[name] for name in ("position", "type", "start")}
        body |= {"decision": "accept", "everywhere": everywhere}
        owner.post(f"jobs/{job_id}/corrections/", json=body)

    seconds = _timed(decide, queue[1], everywhere=True)
    print(f"One decision for {queue[1]['mentions']:,} like mentions: {seconds:.2f} s")
    decisions, reloads = [], []
    for item in queue[2 : 2 + repeats]:
        decisions.append(_timed(decide, item))
        reloads.append(_timed(owner.get, f"/jobs/{job_id}/review/"))
    print(f"A decision: {_spread(decisions)}\nThe queue right after one: {_spread(reloads)}")

    mention = "/jobs/{job}/documents/{position}/{type}/{start}/".format(job=job_id, **queue[0])
    like = like_key("plant", "garlic", [_GARLIC])
    print("\n| Page or call | First, ms | Median | 95th | Queries |\n|---|--:|--:|--:|--:|")
    for page in _PAGES:
        address = page.format(job=job_id, mention=mention, like=like)
        times = [_timed(owner.get, address) for _ in range(repeats)]
        owner.local.get(address)
        with CaptureQueriesContext(connection) as queries:
            owner.local.get(address)
        figures = (f"{s * 1000:.0f}" for s in (times[0], statistics.median(times), _p95(times)))
        print(f"| `{page.removesuffix('?')}` | {' | '.join(figures)} | {len(queries)} |")


def _exports(owner: Visitor, job_id: str, formats: list[str], launcher: psutil.Process) -> None:
    web = [child for child in launcher.children(recursive=True) if "gunicorn" in child.cmdline()]

    def memory() -> float:
        return float(sum(process.memory_info().rss for process in web) / 1e6)

    print("\n| Export | First byte, ms | Whole, s | MB | Memory added, MB |\n|---|--:|--:|--:|--:|")
    for name in formats:
        before = peak = memory()
        started, first, size = time.perf_counter(), 0.0, 0
        with owner.http.stream("GET", f"{_API}/jobs/{job_id}/export/{name}/") as reply:
            for number, piece in enumerate(reply.raise_for_status().iter_raw()):
                first, size = first or time.perf_counter() - started, size + len(piece)
                peak = max(peak, memory()) if number % 500 == 0 else peak
        whole = time.perf_counter() - started
        figures = f"{first * 1000:.0f} | {whole:.1f} | {size / 1e6:.0f} | {peak - before:.0f}"
        print(f"| {name} | {figures} |")


def main(
    data: Annotated[Path, typer.Option(help="Laid out as for `nomena reproduce`.")],
    job: Annotated[int, typer.Option(help="Abstracts in the large job.")] = 50_000,
    stored: Annotated[str, typer.Option(help="The sizes of the store.")] = "25000,250000",
    repeats: Annotated[int, typer.Option(min=2, max=90, help="Calls of each page.")] = 40,
    exports: Annotated[str, typer.Option(help="The formats to export.")] = "jsonl,csv,bioc-xml",
) -> None:
    """Four fifths of each store is one job, and the rest is ten more in the same project."""
    abstracts = _abstracts(data, job + _PROBES)
    with tempfile.TemporaryDirectory() as scratch, _portal(Path(scratch, "home")) as started:
        from benchmarks.stores import Copier, settle
        from portal.jobs.managing import delete_job
        from portal.jobs.models import Job

        (url, launcher), file = started, Path(scratch, "abstracts.jsonl")
        file.write_text("".join(f"{json.dumps(own)}\n" for own in abstracts[:job]))
        owner, other = Visitor(url, "owner"), Visitor(url, "other")
        copier = Copier(Job.objects.get(pk=_large_job(owner, other, file, abstracts[job:])))
        for size in map(int, filter(None, stored.split(","))):
            for old in Job.objects.all():
                delete_job(old)
            jobs = [copier.new_job(size // 50) for _ in range(10)] + [copier.new_job(size * 4 // 5)]
            total = sum(own.total for own in jobs)
            print(f"\n## {total:,} documents stored, in {settle() / 1e6:,.0f} MB\n")
            _pages(owner, str(jobs[-1].pk), repeats)
            _exports(owner, str(jobs[-1].pk), list(filter(None, exports.split(","))), launcher)


if __name__ == "__main__":
    typer.run(main)
