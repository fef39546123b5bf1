"""A whole portal, started as its users start it."""

import os
import re
import signal
import socket
import subprocess
import sys
import time

import httpx

from tests.servers import SERVER_SETTINGS


class Portal:
    def __init__(self, home, **settings):
        inherited = {k: v for k, v in os.environ.items() if k not in SERVER_SETTINGS}
        self.home, self.environment = home, inherited | settings | {"NOMENA_HOME": str(home)}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self, *arguments):
        return [sys.executable, "-m", "nomena", *map(str, arguments)]

    def run(self, *arguments):
        return subprocess.run(
            self.command(*arguments), env=self.environment, capture_output=True, text=True
        )

    def start(self):
        command = self.command("up", "--port", self.port)
        self.process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, text=True
        )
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
        headers = {"Authorization": f"Token {printed.splitlines()[-1]}"}
        api = httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=130)
        return re.search(r"http\S+", printed)[0], api


def finished(api, path):
    """Poll until the work at `path` has ended."""
    for _ in range(900):
        reply = api.get(path).json()
        if reply["status"] not in ("queued", "running"):
            return reply
        time.sleep(0.2)
    raise AssertionError(f"It does not end: {reply}")
