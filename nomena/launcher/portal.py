"""`nomena up`: the servers, the workers and the web server, until Ctrl-C."""

import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from types import FrameType
from typing import Any

from django.db import connections

from dictionaries.files import InputError
from nomena.launcher.children import Child, wait_until
from nomena.launcher.management import connect, set_up
from nomena.launcher.servers import start_servers
from portal.home import Home

_LOOPBACK = "127.0.0.1"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MOST_BULK_PROCESSES = 4  # each holds its own copy of the models


def run_portal(home: Home, port: int) -> None:
    for stop in _STOP_SIGNALS:
        signal.signal(stop, _interrupt)
    address = os.environ.get("NOMENA_URL") or f"http://{_LOOPBACK}:{port}"
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        servers = stack.enter_context(start_servers(home, NOMENA_URL=address))
        listener = stack.enter_context(_listen(port))
        print(f"Starting Nomena, with its data in {home.path}", flush=True)
        connect(servers)
        stack.callback(connections.close_all)
        set_up()

        children = [stack.enter_context(_web(home, listener))]
        children += [stack.enter_context(_worker(home, *queue)) for queue in _queues()]
        for child in children:  # asked together, they stop together
            stack.callback(child.ask_to_stop)
        children += servers.children
        _announce_when_ready(address, children)
        while True:
            time.sleep(1)
            for child in children:
                child.check()
    print("Nomena has stopped.")


def _interrupt(_signal: int, _frame: FrameType | None) -> None:
    for stop in _STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)  # a second Ctrl-C must not cut the shutdown short
    raise KeyboardInterrupt


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(
            f"Port {port} cannot be used: {reason}. Choose another with --port."
        ) from None


def _python(home: Home, name: str, arguments: list[str], **options: Any) -> Child:
    # -P keeps the current folder, which may hold a user's own `portal` or `worker`, off the path.
    return Child(name, [sys.executable, "-P", "-m", *arguments], home.folder("logs"), **options)


def _web(home: Home, listener: socket.socket) -> Child:
    options = "--workers 2 --threads 8 --preload --graceful-timeout 3 --no-control-socket"
    arguments = f"gunicorn portal.wsgi --bind fd://{listener.fileno()} {options}".split()
    return _python(home, "web", arguments, pass_fds=[listener.fileno()], cwd=home.path)


def _queues() -> list[tuple[str, str]]:
    """A worker for each queue, so that no large job, import or slow PubMed holds up the rest."""
    processes = min(os.cpu_count() or 1, _MOST_BULK_PROCESSES)
    prefork = "--pool prefork --pool-start-method spawn --concurrency"
    lean = f"{prefork} 1 --max-memory-per-child 200000"  # it gives back what a large task took
    return [
        ("interactive", "--pool solo"),
        ("bulk", f"{prefork} {processes}"),
        ("admin", lean),
        ("training", lean),
        ("fetch", "--pool threads --concurrency 2"),
    ]


def _worker(home: Home, queue: str, pool: str) -> Child:
    options = f"--queues {queue} --hostname {queue}@%h {pool} --without-mingle --without-gossip"
    threads = max(1, (os.cpu_count() or 1) // _MOST_BULK_PROCESSES)
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "C_FORCE_ROOT": "1"}
    arguments = ["celery", "--quiet", "--app", "worker.tasks", "worker", *options.split()]
    return _python(home, f"worker-{queue}", arguments, env=environment, cwd=home.path)


def _announce_when_ready(address: str, children: list[Child]) -> None:
    # These need Django to be set up, which needs the servers.
    from portal.accounts.users import first_admin, sign_in_link
    from portal.health import problems
    from portal.queue import forget_heartbeats

    forget_heartbeats()  # those of the last run may not have lapsed yet
    wait_until(lambda: not problems(), children)
    admin = first_admin()
    print(f"\nNomena is running at {address}/")
    if not admin.has_usable_password():
        print(f"Sign in as {admin} with this link, which works once:\n\n  {sign_in_link(admin)}")
    print("\nCtrl-C stops it.", flush=True)
    connections.close_all()
