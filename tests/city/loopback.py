"""TLC, Overpass and the place search, played by one server on 127.0.0.1.

Tests in any folder get it with ``from tests.city.loopback import services``.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus, urlsplit

import pytest
import shapely

from tests.city import toy_city

ZONES, TRIPS = "/misc/taxi_zones.zip", "/trip-data/yellow_tripdata_2022-10.parquet"
OVERPASS, GEOCODER = "/api/interpreter", "/search"


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    cut: bool = False  # send half of the body, then close the connection
    stall: bool = False  # send half of the body, then nothing until the test ends


@dataclass
class Seen:
    path: str
    query: str
    user_agent: str


class Services(ThreadingHTTPServer):
    """``replies`` maps a path to its ``Reply``, and ``seen`` lists the requests. Other paths get a 403."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen = []
        self.stalling, self.closing = threading.Event(), threading.Event()
        outline = shapely.box(*toy_city.position(-0.5, -0.5), *toy_city.position(5.5, 5.5))
        west, south, east, north = outline.bounds
        place = {
            "geojson": shapely.geometry.mapping(outline),
            "boundingbox": [south, north, west, east],
            "lon": west,
            "lat": south,
            "importance": 0.5,
        }
        self.replies = {
            ZONES: Reply(toy_city.zones_zip()),
            TRIPS: Reply(toy_city.month().to_parquet()),
            OVERPASS: Reply(json.dumps(toy_city.overpass_reply()).encode()),
            GEOCODER: Reply(json.dumps([place]).encode()),
        }

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append(Seen(url.path, unquote_plus(url.query + form), self.headers["User-Agent"]))
        reply = self.server.replies.get(url.path, Reply(b"<Error><Code>AccessDenied</Code></Error>", 403))
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body[: len(reply.body) // 2] if reply.cut or reply.stall else reply.body)
        if reply.stall:
            self.server.stalling.set()
            self.server.closing.wait()

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def services(monkeypatch):
    """A server that answers the default request with the toy city. All three addresses point at it."""
    with Services() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("QCOGNI_TLC_URL", server.url)
        monkeypatch.setenv("QCOGNI_OVERPASS_URL", f"{server.url}/api")
        monkeypatch.setenv("QCOGNI_GEOCODER_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.closing.set()
        server.shutdown()
