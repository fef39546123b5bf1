import threading
from contextlib import closing
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import pytest
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connections

from tests.portal.whole import world


@pytest.fixture(autouse=True)
def _unhurried(settings):
    settings.API_RATE = "1000000 per second"


@pytest.fixture
def ids(owner, editor, viewer, outsider, admin, tmp_path, work):
    """One of everything, as the ids that the rules' addresses take."""
    ids = world.shared_things(admin, tmp_path, work) | world.private_things(owner, work)
    return ids | world.operations(admin, ids, work) | {"viewer": viewer.pk, "editor": editor.pk}


@pytest.fixture
def site():
    """The portal on a loopback port, inside this test's transaction."""
    database, turn = connections["default"], threading.Lock()

    def application(*request):
        connections["default"] = database
        # A file left open would end its request when collected, in some later test.
        with turn, closing(portal(*request)) as response:
            return list(response)

    portal = get_wsgi_application()
    database.inc_thread_sharing()
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    with make_server("127.0.0.1", 0, application, _Server, _Quiet) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)
    database.dec_thread_sharing()


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass
