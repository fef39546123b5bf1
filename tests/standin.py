"""A loopback stand-in for E-utilities, and for the sites of dictionaries and corpora."""

import datetime
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from tests.samples import article_set

TOO_FAST = (429, '{"error": "API rate limit exceeded"}')
SILENCE, HANG_UP, BROKEN_CHUNKS = "silence", "hang up", "broken chunks"


class StandIn(ThreadingHTTPServer):
    """`fault(call_number)` may give a status and body to answer with, or a way not to answer.

    `hits` has each query's PMIDs, with the dates on which they entered PubMed.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.lock = threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def reset(self):
        self.articles, self.calls, self.times, self.files = {}, [], [], {}
        self.hits = {}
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
        if fault == SILENCE:
            self.rfile.read(1)  # until the client gives up
        elif fault == BROKEN_CHUNKS:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n<Pubmed")
        elif fault != HANG_UP:
            answer = {"/efetch.fcgi": self._articles, "/esearch.fcgi": self._hits}[self.path]
            status, body = fault or (200, answer(fields))
            self._reply(status, body.encode())

    def _articles(self, fields):
        articles = self.server.articles
        return article_set(*(articles.get(id_, "") for id_ in reversed(fields["id"].split(","))))

    def _hits(self, fields):
        term = fields["term"]
        first, last = (
            datetime.datetime.strptime(fields.get(name, default), "%Y/%m/%d").date()
            for name, default in (("mindate", "1000/01/01"), ("maxdate", "3000/01/01"))
        )
        hits = [id_ for id_, day in self.server.hits.get(term, {}).items() if first <= day <= last]
        listed = "".join(f"<Id>{id_}</Id>" for id_ in hits[: min(int(fields["retmax"]), 9999)])
        lacking = f"<ErrorList><PhraseNotFound>{escape(term)}</PhraseNotFound></ErrorList>"
        return (
            f"<eSearchResult><Count>{len(hits)}</Count><IdList>{listed}</IdList>"
            f"<QueryTranslation>{escape(term)}[All Fields]</QueryTranslation>"
            f"{'' if term in self.server.hits else lacking}</eSearchResult>"
        )

    def _reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
