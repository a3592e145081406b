"""The explorer's page and answers, served on the loopback address.

Only GET is answered, under a random token, and only if the Host header names this machine, so that no other site can
read the answers through the user's browser. Work on a request ends when its sender closes the connection.
"""

import errno
import io
import os
import re
import secrets
import select
import socket
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, BinaryIO, cast
from urllib.parse import parse_qs

from vatmine.errors import DamageError, InputError, VatmineError
from vatmine.options.calls import PageQuestion
from vatmine.report.asked import Asked
from vatmine.report.explorer import Answers
from vatmine.report.export import FORMATS
from vatmine.report.page import json_pieces, page_of
from vatmine.session.session import Session

LOOPBACK = "127.0.0.1"
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)  # any port, for the sake of SSH tunnels
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Connection": "close",
}
QUESTIONS = ("overview", "patterns", "rules", "size", "lattice", "minimal", "extensions", "records")
DOWNLOADS = ("records.tsv", *(f"{table}.{format}" for table in ("patterns", "rules") for format in FORMATS))
WHOLE_ADDRESS = "Open the whole address that vatmine explore printed."


class _Body(io.RawIOBase):
    """A response in chunks, which begins at its first byte. A browser takes one without its end as a failure."""

    def __init__(self, handler: "_Handler") -> None:
        self._handler, self.headers, self.has_begun = handler, dict[str, str](), False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if size := memoryview(data).nbytes:
            self._send(b"%x\r\n%b\r\n" % (size, data))
        return size

    def _send(self, chunk: bytes) -> None:
        if not self.has_begun:
            self.has_begun = True
            self._handler.begin(200, self.headers | {"Transfer-Encoding": "chunked"})
        self._handler.wfile.write(chunk)

    def end(self) -> None:
        self._send(b"0\r\n\r\n")


class _Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # there it would let two servers share a port
    request_queue_size = 64
    answers: Answers
    token: str


class _Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", 1 << 16
    server: _Server

    def log_message(self, *_: Any) -> None:
        """Addresses hold the token, so they are not logged."""

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def finish(self) -> None:
        with suppress(ConnectionError):
            super().finish()

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (HEADERS | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def _refuse(self, status: int, text: str) -> None:
        self.begin(status, {"Content-Type": "text/plain; charset=utf-8"})
        self.wfile.write(text.encode(errors="replace"))

    def _check(self) -> None:
        if select.select([self.connection], [], [], 0)[0] and not self.connection.recv(1, socket.MSG_PEEK):
            raise ConnectionAbortedError

    def _answer(self, name: str, asked: Asked, body: _Body) -> None:
        answers = self.server.answers
        if name in DOWNLOADS:
            body.headers["Content-Type"] = "application/octet-stream"
            body.headers["Content-Disposition"] = f'attachment; filename="{name}"'
            table, format = name.split(".")
            answers.export(table, format, asked, cast(BinaryIO, body))
        elif name:
            try:
                answer = answers.answer(name, asked)
            except DamageError:  # a run that moves on to its next stage deletes pages that were being read
                answers.content(asked, anew=True)
                answer = answers.answer(name, asked)
            body.headers["Content-Type"] = "application/json"
            body.writelines(json_pieces(answer))
        else:
            body.headers["Content-Type"] = "text/html; charset=utf-8"
            body.writelines(page_of({"live": True}))
        body.end()

    def do_POST(self) -> None:
        self._refuse(405, "The explorer only reads.")

    def do_GET(self) -> None:
        address, body = re.fullmatch(r"/([^/?]+)/([^/?]*)(?:\?(.*))?", self.path), _Body(self)
        if not OWN_HOST.fullmatch(self.headers.get("Host", "")):
            return self._refuse(403, "The explorer answers only to 127.0.0.1 and localhost.")
        if address and not secrets.compare_digest(address[1].encode(), self.server.token.encode()):
            return self._refuse(403, WHOLE_ADDRESS)
        if not address or address[2] not in ("", *QUESTIONS, *DOWNLOADS):
            return self._refuse(404, WHOLE_ADDRESS)
        try:
            parameters = parse_qs(address[3] or "", errors="strict")
        except UnicodeDecodeError:
            return self._refuse(400, "The address is not in UTF-8.")
        try:
            self._answer(address[2], Asked(parameters, self._check), body)
        except VatmineError as error:
            if not body.has_begun:
                self._refuse(400 if isinstance(error, InputError) else 500, error.message)


class Explorer:
    """It listens from the moment that it is made. `serve` answers until `stop` is called from another thread."""

    def __init__(self, session: Session, run: int | None = None, port: int = 0, **question: Any) -> None:
        answers = Answers(session, run, PageQuestion(**question))
        try:
            self._server = _Server((LOOPBACK, port), _Handler)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
            raise InputError(f"port {port} {cause}; give another --port, or leave it out to get a free one") from None
        self._server.answers, self._server.token = answers, secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{self._server.server_port}/{self._server.token}/"

    def serve(self) -> None:
        with self._server:
            self._server.serve_forever(0.1)

    def stop(self) -> None:
        self._server.shutdown()
