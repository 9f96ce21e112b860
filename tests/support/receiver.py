"""A webhook's receiver. It checks each signature, and can be made to fail, hang or redirect."""

import threading
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from tests.support.processes import fivefold_json
from tests.support.waiting import until


class Receiver:
    def __init__(self, store, *flags):
        self.status, self.headers = 204, {"Location": "/elsewhere"}
        self.awake = threading.Event()
        self.tries, self.accepted = defaultdict(list), {}
        """By `webhook-id`: each body that came, and the one that got a 2xx."""
        self._store, self._flags = store, flags

    def take(self, body, headers):
        event, status = Webhook(self.secret).verify(body, headers), self.status
        self.tries[headers["webhook-id"]].append(event)
        if not self.awake.is_set():
            return self.awake.wait(60) and 500
        if status < 300:
            self.accepted[headers["webhook-id"]] = event
        return status

    def events(self, kind=None, **data):
        return [
            one
            for one in list(self.accepted.values())
            if kind in (None, one["type"]) and one["data"].items() >= data.items()
        ]

    def gets(self, kind, **data):
        return until(lambda: self.events(kind, **data), what=f"{kind} with {data}")

    def __enter__(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                status = receiver.take(body, dict(self.headers))
                with suppress(OSError):
                    self.send_response(status or 500)
                    for name, value in receiver.headers.items():
                        self.send_header(name, value)
                    self.end_headers()

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"
        added = fivefold_json("webhook", "add", self.url, *self._flags, *self._store)
        self.id, self.secret = added["id"], added["secret"]
        self.awake.set()
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()
