"""The page and its few addresses, served on the loopback address alone."""

import logging
import os
import re
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import flask
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

import rummikub_env as rk
from agents.apps.person.sitting import Sitting
from agents.apps.web.commands import Command
from agents.apps.web.host import Host
from agents.apps.web.web_game import WebGame

_LOOPBACK, _USUAL_PORT = "127.0.0.1", 8642
# Any port will do, since a forwarded one may have another number.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def serve(sitting: Sitting, port: int | None, has_clock: bool) -> None:
    """Until Ctrl-C. The game runs in this thread, where that can interrupt an agent too."""
    with _listener(port) as listener:
        host, port = Host(WebGame(sitting, has_clock)), listener.getsockname()[1]
        with serving(host, listener) as address:
            print(f"Play at {address} and stop with Ctrl-C.")
            print(f"From another machine, first: ssh -L {port}:{_LOOPBACK}:{port} HOST", flush=True)
            _open_browser(address)
            try:
                host.run()
            finally:
                if sitting.match.games and (file := sitting.save()):
                    print(f"\nSaved. To watch it: rummikub replay {file}")


@contextmanager
def serving(host: Host, listener: socket.socket) -> Iterator[str]:
    """Answer requests in other threads. Gives the page's address."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or each poll prints a line
    port = listener.getsockname()[1]
    server = make_server(_LOOPBACK, port, make_app(host), threaded=True, fd=listener.fileno())
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"http://{_LOOPBACK}:{port}/"
    finally:
        server.shutdown()


def make_app(host: Host) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 8192
    app.before_request(_refuse_strangers)

    @app.get("/")
    def page() -> str:
        return flask.render_template("play.html", tiles=rk.render.asset("tiles.svg"))

    @app.get("/static/board.<any(css, js):kind>")
    def shared(kind: str) -> flask.Response:
        mimetype = "text/css" if kind == "css" else "text/javascript"
        return flask.Response(rk.render.asset(f"board.{kind}"), mimetype=mimetype)

    @app.get("/state")
    def state() -> dict[str, Any]:
        return host.state()

    @app.post("/command")
    def command() -> dict[str, Any]:
        if not flask.request.is_json:
            flask.abort(415, "a command is JSON")
        try:
            asked = Command.model_validate_json(flask.request.get_data())
        except ValidationError as error:
            first = error.errors()[0]
            flask.abort(400, f"{first['loc'][0] if first['loc'] else 'command'}: {first['msg']}")
        return host.obey(asked)

    @app.get("/games/<int:number>.<any(html, json):kind>")
    def ended_game(number: int, kind: str) -> flask.Response:
        if not (record := host.call(lambda web: web.record(number))):
            flask.abort(404, f"game {number} has not ended")
        if kind == "json":
            return flask.Response(
                host.call(lambda _: record.to_json()), mimetype="application/json"
            )
        try:
            return flask.Response(host.call(lambda _: rk.Replay(record).html))
        except ValueError as error:
            flask.abort(422, str(error))

    @app.errorhandler(HTTPException)
    def in_plain_text(error: HTTPException) -> flask.Response:
        return flask.Response(error.description, error.code, mimetype="text/plain")

    @app.after_request
    def with_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _refuse_strangers() -> None:
    """Another site's page can reach this port, under its own name or ours, through the browser."""
    headers = flask.request.headers
    if not _OWN_HOST.fullmatch(name := headers.get("Host", "")):
        flask.abort(403, "this game answers only to localhost; forward the port with ssh -L")
    if headers.get("Origin") not in (None, f"http://{name}"):
        flask.abort(403, "this game answers only to its own page")


def _listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listener(0)
        cause = os.strerror(error.errno or 0)
        raise ValueError(f"cannot listen on port {port}: {cause}; choose another --port") from None


def _open_browser(address: str) -> None:
    """Not on a machine without a screen, where a text browser would take over the terminal."""
    if sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    ):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
