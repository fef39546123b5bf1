"""A pytest plugin that starts private Postgres and Redis before Django reads its settings."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from nomena.launcher.servers import start_servers
from portal.home import Home

SERVER_SETTINGS = ("DATABASE_URL", "REDIS_URL", "NOMENA_HOME", "NOMENA_URL")
NOWHERE = "http://127.0.0.1:9/"


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    # Whatever the developer's shell points at, the tests must not touch it.
    for name in list(os.environ):
        ours = name in SERVER_SETTINGS or name.startswith(("NOMENA_", "NCBI_"))
        if ours and name != "NOMENA_TEST_DATA":
            del os.environ[name]
    stack = ExitStack()
    early_config.add_cleanup(stack.close)
    home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())))
    os.environ.update(stack.enter_context(start_servers(home)).environment)
    os.environ["NOMENA_EUTILS_URL"] = os.environ["NOMENA_DOWNLOAD_MIRROR"] = NOWHERE
