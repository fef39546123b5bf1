"""`nomena up`: the servers, the workers and the web server."""

import os
import socket

from django.db import connections
from redis import RedisError

from dictionaries.files import InputError
from nomena.launcher import supervising
from nomena.launcher.children import Child, wait_until
from nomena.launcher.management import connect
from nomena.launcher.servers import shared, start_servers
from nomena.launcher.upgrading import set_up
from nomena.launcher.workers import Worker
from portal.home import Home


def run_portal(home: Home, host: str, port: int, workers: list[Worker]) -> None:
    local = {"0.0.0.0": "127.0.0.1"}.get(host, host)
    address = os.environ.get("NOMENA_URL", "").rstrip("/") or f"http://{local}:{port}"
    with supervising.until_interrupted() as stack:
        servers = stack.enter_context(start_servers(home, NOMENA_URL=address))
        listener = stack.enter_context(_listen(host, port))
        print(f"Starting Nomena, with its data in {home.path}", flush=True)
        connect(servers)
        stack.callback(connections.close_all)
        set_up()
        stack.enter_context(shared(home, servers))

        children = [supervising.web_server(home, listener)]
        children += [supervising.worker_process(home, worker) for worker in workers]
        children = servers.children + supervising.start_together(stack, children)
        _announce_when_ready(address, children, {w.queue for w in workers if not w.called_at})
        supervising.keep_running(children)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise InputError(
            f"Port {port} cannot be used on {host}: {reason}. Choose another with --port."
        ) from None


def _announce_when_ready(address: str, children: list[Child], queues: set[str]) -> None:
    # These need Django to be set up, which needs the servers.
    from portal.accounts.users import first_admin, sign_in_link
    from portal.queue import Queue, is_served

    def served() -> bool:
        try:
            return all(is_served(Queue(queue)) for queue in queues)
        except RedisError:
            return False

    wait_until(served, children)
    admin = first_admin()
    print(f"\nNomena is running at {address}/")
    if not admin.has_usable_password():
        print(f"Sign in as {admin} with this link, which works once:\n\n  {sign_in_link(admin)}")
    print("\nCtrl-C stops it.", flush=True)
