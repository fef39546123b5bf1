"""A loopback stand-in for E-utilities, and for the sites of dictionaries and corpora."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.samples import article_set

TOO_FAST = (429, '{"error": "API rate limit exceeded"}')


class StandIn(ThreadingHTTPServer):
    """`fault(call_number)` may give a status and body to answer with in place of the articles."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.lock = threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def reset(self):
        self.articles, self.calls, self.times, self.files = {}, [], [], {}
        self.fault = lambda number: None

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """A file is its content, or the address that it has moved to."""
        match self.server.files.get(self.path[1:]):
            case bytes(content):
                self._reply(200, content)
            case str(address):
                self._reply(302, b"", Location=address)
            case None:
                self._reply(404, b"")

    def do_POST(self):
        server = self.server
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        with server.lock:
            server.calls.append(fields)
            server.times.append(time.monotonic())
            fault = server.fault(len(server.calls))
        known = [server.articles[id_] for id_ in fields["id"].split(",") if id_ in server.articles]
        status, body = fault or (200, article_set(*reversed(known)))
        self._reply(status if self.path == "/efetch.fcgi" else 404, body.encode())

    def _reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
