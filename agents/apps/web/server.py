"""The HTTP server. It listens on the loopback address only, and each request needs the token."""

import logging
import os
import re
import secrets
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import flask
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

import rummikub_env as rk
from agents.apps.person.human import SEAT
from agents.apps.person.setup import Setup
from agents.apps.web.commands import Command
from agents.apps.web.game_loop import GameLoop
from agents.apps.web.visit import WebVisit
from agents.apps.web.web_game import YOU
from agents.arena.reviews import GameReview

_LOOPBACK, _DEFAULT_PORT = "127.0.0.1", 8642
# Stated here, since Python takes types from the Windows registry, where they may be wrong.
_TYPES = {"css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def serve(setup: Setup, saving: ExitStack, port: int | None) -> None:
    """Serve until Ctrl-C. The game runs in this thread, so that Ctrl-C interrupts an agent too."""
    with _listener(port) as listener:
        loop, port = GameLoop(WebVisit(setup, saving)), listener.getsockname()[1]
        with serving(loop, listener) as address:
            print(f"Play at {address} and stop with Ctrl-C.")
            print(f"From another machine, first: ssh -L {port}:{_LOOPBACK}:{port} HOST", flush=True)
            threading.Thread(target=_open_browser, args=[address], daemon=True).start()
            loop.run()


@contextmanager
def serving(loop: GameLoop, listener: socket.socket) -> Iterator[str]:
    """Answer requests in other threads. Yields the page's address, with a new token."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or each poll prints a line
    port, token = listener.getsockname()[1], secrets.token_hex(16)
    app = make_app(loop, token)
    server = make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno())
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"http://{_LOOPBACK}:{port}/?token={token}"
    finally:
        server.shutdown()


def make_app(loop: GameLoop, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 8192
    reviews: dict[int, GameReview] = {}

    @app.before_request
    def require_token() -> None:
        given = flask.request.args.get("token"), flask.request.cookies.get(_cookie_name())
        if not any(secrets.compare_digest(each.encode(), token.encode()) for each in given if each):
            flask.abort(403, "Open the address that rummikub play printed, with its token.")

    @app.get("/")
    def page() -> flask.Response:
        tiles = rk.render.asset("tiles.svg")
        response = flask.Response(flask.render_template("play.html", tiles=tiles))
        # With no path, the browser limits the cookie to the prefix that a proxy gave the page.
        response.set_cookie(_cookie_name(), token, path=None, httponly=True, samesite="Lax")
        return response

    @app.get("/static/<name>.<any(css, js):kind>")
    def static_file(name: str, kind: str) -> flask.Response:
        if name == "board":  # shared with the replay
            return flask.Response(rk.render.asset(f"board.{kind}"), mimetype=_TYPES[kind])
        return flask.send_from_directory("static", f"{name}.{kind}", mimetype=_TYPES[kind])

    app.get("/state")(loop.state)

    @app.post("/command")
    def command() -> dict[str, Any]:
        # A page on another port may get the cookie sent for it, but it cannot post JSON here.
        if not flask.request.is_json:
            flask.abort(415, "a command is JSON")
        try:
            asked = Command.model_validate_json(flask.request.get_data())
        except ValidationError as error:
            first = error.errors()[0]
            flask.abort(400, f"{first['loc'][0] if first['loc'] else 'command'}: {first['msg']}")
        return loop.execute(asked)

    @app.get("/games/<int:number>.<any(html, json, review):kind>")
    def ended_game(number: int, kind: str) -> flask.Response:
        if not (record := loop.call(lambda visit: visit.record(number))):
            flask.abort(404, f"game {number} has not ended")
        if kind == "json":
            text = loop.call(lambda _: record.to_json())
            name = f"rummikub-{record.rules.name}-deal-{record.seed}.json"
            saved_as = {"Content-Disposition": f"attachment; filename={name}"}
            return flask.Response(text, mimetype="application/json", headers=saved_as)
        yours = replace(record, names=(YOU, *record.names[1:]))
        try:
            if kind == "review":
                return flask.Response(review_page(number, yours))
            return flask.Response(loop.call(lambda _: rk.Replay(yours).html))
        except ValueError as error:
            flask.abort(422, str(error))

    def review_page(number: int, record: rk.Record) -> str:
        """Until the review is done, a page that asks for itself again. The first comes at once."""
        if number not in reviews:
            review = reviews[number] = loop.call(lambda _: GameReview(record))
        else:  # a second at a time, since the next game waits meanwhile
            review = loop.call(lambda _: reviews[number].judged(seconds=1))
        done, total = len(review.verdicts), len(review.decisions)
        if done == total:
            return loop.call(lambda _: review.replay(SEAT).html)
        return flask.render_template("reviewing.html", done=done, total=total)

    @app.errorhandler(HTTPException)
    def in_plain_text(error: HTTPException) -> flask.Response:
        return flask.Response(error.description, error.code, mimetype="text/plain")

    @app.after_request
    def with_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _cookie_name() -> str:
    """A browser keeps one set of cookies for all ports of a host, so the name holds the port."""
    return "rummikub-" + re.sub(r"[^A-Za-z0-9]", "-", flask.request.headers.get("Host", ""))


def _listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, _DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listener(0)
        cause = os.strerror(error.errno or 0)
        raise ValueError(f"cannot listen on port {port}: {cause}; choose another --port") from None


def _open_browser(address: str) -> None:
    """Through a private file, since other accounts can read the browser's command line."""
    has_screen = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if sys.platform == "linux" and not has_screen:
        return  # a text browser would take over the terminal
    # In the home folder, since a sandboxed browser may have a temporary folder of its own.
    with tempfile.TemporaryDirectory(prefix="rummikub-", dir=Path.home()) as folder:
        page = Path(folder, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0; url={address}">')
        webbrowser.open(page.as_uri())
        time.sleep(60)  # for the browser to start
