"""A whole portal, started as its users start it."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

from tests.servers import SERVER_SETTINGS


class Portal:
    def __init__(self, home, program=None, **settings):
        """With an installed `program`, it runs from an empty folder and cannot see the checkout."""
        hidden = (*SERVER_SETTINGS, "PYTHONPATH") if program else SERVER_SETTINGS
        inherited = {k: v for k, v in os.environ.items() if k not in hidden}
        self.home, self.environment = home, inherited | settings | {"NOMENA_HOME": str(home)}
        self._program = [program] if program else [sys.executable, "-m", "nomena"]
        self._options = {"env": self.environment, "text": True}
        if program:
            self._options["cwd"] = program.parents[1] / "empty"
            self._options["cwd"].mkdir(exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self, *arguments):
        return [*self._program, *map(str, arguments)]

    def run(self, *arguments):
        command = self.command(*arguments)
        return subprocess.run(command, capture_output=True, timeout=300, **self._options)

    def start(self, *options):
        self.launch("up", "--port", self.port, *options)

    def launch(self, *arguments):
        command = self.command(*arguments)
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, **self._options)
        self.banner = ""
        for line in self.process.stdout:
            self.banner += line
            if "Ctrl-C" in line:
                return
        raise AssertionError(f"The portal did not start:\n{self.banner}")

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=60)
        return self.process.returncode

    def add_user(self, *arguments):
        """A sign-in link and an API client."""
        printed = self.run("manage", "add_user", *arguments).stdout
        return re.search(r"http\S+", printed)[0], self.client(printed.splitlines()[-1])

    def client(self, token):
        headers = {"Authorization": f"Token {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=130)

    def pid(self, child):
        return int((self.home / ".processes" / f"{child}.pid").read_text().split()[0])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition):
    """Its first true value."""
    for _ in range(1800):
        if value := condition():
            return value
        time.sleep(0.1)
    raise AssertionError("It does not happen.")


def finished(api, path):
    """Poll until the work at `path` has ended."""
    for _ in range(900):
        with suppress(httpx.TransportError):  # a server may be restarting
            reply = api.get(path)
            if not reply.is_server_error and reply.json()["status"] not in ("queued", "running"):
                return reply.json()
        time.sleep(0.2)
    raise AssertionError(f"It does not end: {reply.text}")


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return children + [pid for child in children for pid in descendants(child)]


def is_alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False
