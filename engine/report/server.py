"""The explorer: the page and its answers, served on the loopback address.

Only GET is answered, under a random token, and only if the Host header names this machine, so that no other site can
read the answers through the user's browser. One question is worked on at a time, which keeps the memory budget.
"""

import errno
import math
import os
import re
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from vatmine.errors import DamageError, InputError, VatmineError, need
from vatmine.family.view import View
from vatmine.options.rules import Demands
from vatmine.report.content import Content
from vatmine.report.page import json_pieces, page_of
from vatmine.report.search import searched
from vatmine.session.session import Session
from vatmine.vat.bulk.family.entries import UNBOUNDED

LOOPBACK = "127.0.0.1"
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)  # any port, for the sake of SSH tunnels
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
ROWS, NODES = 200, 40
PATIENCE = 0.1  # seconds of reading pages, after which a search tells what it has
Query = Any  # Bottle's dictionary of parameters


def _number(query: Query, name: str, default: int) -> int:
    text = query.get(name) or str(default)
    if not re.fullmatch(r"[0-9]{1,19}", text):
        raise InputError(f"The {name.replace('_', ' ')} must be a whole number.")
    return min(int(text), UNBOUNDED)


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # there it would let two servers share a port


class _Handler(WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        """Addresses hold the token, so they are not logged."""


class Explorer:
    """It listens from the moment that it is made. `serve` answers until `stop` is called from another thread."""

    def __init__(self, session: Session, run: int | None = None, port: int = 0, **demands: Any) -> None:
        self._bottle, self._session, self._demands = need("bottle", "report"), session, Demands(**demands)
        self._token, self._lock = secrets.token_urlsafe(24), threading.Lock()
        self._content = self._read(run)
        try:
            self._server = _Server((LOOPBACK, port), _Handler)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
            raise InputError(f"port {port} {cause}; give another --port, or leave it out to get a free one") from None
        self._server.set_app(self._app())
        self.address = f"http://{LOOPBACK}:{self._server.server_port}/{self._token}/"

    def serve(self) -> None:
        with self._server:
            self._server.serve_forever(0.1)

    def stop(self) -> None:
        self._server.shutdown()

    def _read(self, run: int | None) -> Content:
        family = self._session.family(run)
        if family.run.data.facts.segments:
            raise InputError("the explorer shows one family, and these are segments; mine one with --where")
        return Content(family, ROWS, NODES, self._demands)

    def _follow(self) -> None:
        old = self._content
        if not old.run.complete:
            self._content = self._read(old.run.number)
            if self._content.run.state.alphabet_count == old.run.state.alphabet_count:
                self._content.named = old.named

    def _view(self, query: Query) -> View:
        """The family's own view if nothing narrows it."""
        family = self._content.family
        view, least = family.view, _number(query, "min_count", 0)
        if sizes := query.get("min_size") or query.get("max_size"):
            view = view.sizes(_number(query, "min_size", 1), _number(query, "max_size", UNBOUNDED))
        if sizes or least > family.log.header.lowest:
            view = view.counts(least)
        return searched(view, family.run.alphabet, query.get("search", ""))

    def _answer(self, query: Query, question: str) -> Iterator[bytes]:
        if question == "overview":
            self._follow()
        content, names = self._content, query.getall("id")
        patience = math.inf if query.get("patient") else PATIENCE
        answers: dict[str, Callable[[], Any]] = {
            "overview": content.overview,
            "patterns": lambda: content.patterns(self._view(query), patience),
            "rules": lambda: content.rules(self._view(query), patience),
            "lattice": lambda: (
                content.grown(names, patience) if names else content.diagram(self._view(query), patience)
            ),
            "minimal": lambda: content.minimal([names])[0],
            "records": lambda: content.records(query.get("id", ""), _number(query, "skip", 0)),
        }
        self._bottle.response.content_type = "application/json"
        return json_pieces(answers[question]())

    def _page(self, _query: Query) -> Iterator[bytes]:
        self._follow()
        return page_of(self._content.of_explorer())

    def _export(self, query: Query, format: str) -> Any:
        """Through a nameless file, so that a failure is an error and not a short download."""
        family, parent = self._content.family, self._session.resources.temp_parent()
        with ExitStack() as stack:
            file = stack.enter_context(tempfile.TemporaryFile(dir=parent))
            family._with(self._view(query)).write(file, format)
            self._bottle.response.content_length = file.tell()
            self._bottle.response.content_type = "application/octet-stream"
            self._bottle.response.set_header("Content-Disposition", f'attachment; filename="patterns.{format}"')
            file.seek(0)
            stack.pop_all()
        return file

    def _refusal(self, status: int, text: str) -> Any:
        return self._bottle.HTTPResponse(text, status, HEADERS | {"Content-Type": "text/plain; charset=utf-8"})

    def _guarded(self, action: Callable[..., Any]) -> Callable[..., Any]:
        def route(token: str, **parts: str) -> Any:
            request = self._bottle.request
            if not OWN_HOST.fullmatch(request.environ.get("HTTP_HOST", "")):
                return self._refusal(403, "The explorer answers only to 127.0.0.1 and localhost.")
            if not secrets.compare_digest(token.encode(), self._token.encode()):
                return self._refusal(403, "Open the whole address that vatmine explore printed.")
            self._bottle.response.headers.update(HEADERS)
            try:
                with self._lock:
                    return self._retrying(lambda: action(request.query.decode(), **parts))
            except UnicodeDecodeError:
                return self._refusal(400, "The address is not in UTF-8.")
            except VatmineError as error:
                return self._refusal(400 if isinstance(error, InputError) else 500, str(error))

        return route

    def _retrying(self, action: Callable[[], Any]) -> Any:
        """A run that moves on to its next stage deletes pages that were being read."""
        try:
            return action()
        except DamageError:
            self._follow()
            return action()

    def _app(self) -> Any:
        app = self._bottle.Bottle()
        app.get("/<token>/")(self._guarded(self._page))
        app.get("/<token>/<question:re:overview|patterns|rules|lattice|minimal|records>")(self._guarded(self._answer))
        app.get("/<token>/export.<format:re:csv|tsv|jsonl|txt>")(self._guarded(self._export))
        app.error(404)(lambda _: self._refusal(404, "Open the whole address that vatmine explore printed."))
        return app
