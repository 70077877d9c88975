import json
import mimetypes
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from web_kit import EVEN, running, web_game

import rummikub_env as rk
from agents.apps.cli.main import main
from agents.apps.web.server import make_app

TOKEN = "0123abcd"


def signed_in(loop, headers=None):
    client = make_app(loop, TOKEN).test_client()
    assert client.get(f"/?token={TOKEN}", headers=headers).status_code == 200
    return client


@pytest.fixture
def client():
    with running(web_game("sabra", {"rack": "k1 k2"})) as loop:
        yield signed_in(loop)


def command(client, name, **more):
    moment = client.get("/state").json["moment"]
    return client.post("/command", json={"do": name, "moment": moment} | more)


@pytest.mark.parametrize("preset", ["sabra", "american"])
def test_no_reply_holds_a_hidden_tile(preset):
    """With one copy of each tile, a tile's name in a reply is that very tile."""
    rules = rk.Rules.preset(preset, players=3, copies=1, jokers=0, rack_size=9, opening_points=12)
    web = web_game(rules, rivals=[EVEN, "greedy"], seed=2)
    game, counts = web.runner.game, []

    def hidden_tiles(_):
        position, seen = game.position, {turn.took for turn in game.history}
        return {*position.pool, *position.racks[1], *position.racks[2]} - seen

    def checked(reply):
        hidden = loop.call(hidden_tiles)  # between turns: a take is history only once its turn is
        text = json.dumps(reply.json | {"match": reply.json["match"] | {"help": "fixed examples"}})
        if result := reply.json["game"]["result"]:  # an ended game shows every rack
            text = text.replace(json.dumps(result), "")
        assert set(re.findall(r"\b[krbo]\d+\b", text)).isdisjoint(map(str, hidden))
        assert str(game.seed) not in text
        counts.append(len(hidden))
        return reply.json["game"]

    with running(web) as loop:
        client = signed_in(loop)
        while not (state := checked(client.get("/state")))["outcome"]:
            if not state["turn"]:
                time.sleep(0.005)
                continue
            assert client.get("/games/1.json").status_code == 404
            assert client.get("/games/1.html").status_code == 404
            assert checked(command(client, "advise", adviser=EVEN))["advice"]
            state = checked(command(client, "arrange"))
            move = next(move for move in state["moves"] if move not in state["turn"]["barred"])
            checked(command(client, move, tiles=[piece["id"] for piece in state["rack"][:1]]))
        saved = client.get("/games/1.json")
        assert rk.Record.from_json(saved.text).replay().over
        assert saved.headers["Content-Disposition"].endswith(f"{preset}-deal-{game.seed}.json")
    assert len(counts) > 30
    assert min(counts) > 0


def test_a_command_sent_twice_is_carried_out_once(client):
    asked = {"do": "draw", "moment": client.get("/state").json["moment"]}
    assert "refusal" not in client.post("/command", json=asked).json
    while not client.get("/state").json["game"]["turn"]:
        time.sleep(0.005)
    again = client.post("/command", json=asked).json
    assert "moved on" in again["refusal"]
    assert len(again["game"]["rack"]) == 3


@pytest.mark.parametrize("query", ["", "?token=", "?token=0123", "?token=%C3%A9"])
def test_nothing_is_answered_without_the_token(client, query):
    stranger, before = client.application.test_client(), client.get("/state").json
    stranger.set_cookie("rummikub-localhost", "4567")
    for path in ("/", "/state", "/games/1.json", "/static/main.js"):
        reply = stranger.get(path + query)
        assert (reply.status_code, reply.headers.get("Set-Cookie")) == (403, None)
    asked = {"do": "draw", "moment": before["moment"]}
    assert stranger.post(f"/command{query}", json=asked).status_code == 403
    assert client.get("/state").json == before


def test_another_page_cannot_use_the_cookie(client):
    """Without a preflight, which is not granted, a browser posts only forms and plain text."""
    before = client.get("/state").json
    asked = json.dumps({"do": "draw", "moment": before["moment"]})
    assert client.post("/command", data=asked, content_type="text/plain").status_code == 415
    preflight = client.options("/command", headers={"Origin": "http://localhost:3000"})
    assert "Access-Control-Allow-Origin" not in preflight.headers
    assert client.get("/state").json == before


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "localhost:8642", "Origin": "https://localhost:8642"},
        {"Host": "hub.example.test", "Origin": "https://hub.example.test"},
        {"Host": "[::1]:9999", "Origin": "http://[::1]:9999"},
    ],
)
def test_with_the_token_any_name_and_origin_will_do(headers):
    with running(web_game("sabra", {"rack": "k1 k2"})) as loop:
        client = signed_in(loop, headers)
        asked = {"do": "draw", "moment": client.get("/state", headers=headers).json["moment"]}
        assert len(client.post("/command", json=asked, headers=headers).json["game"]["rack"]) == 3


def test_the_pages_files_keep_their_types_where_the_system_has_others(client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    for name, right in [("main.js", "text/javascript"), ("play.css", "text/css")]:
        with client.get(f"/static/{name}") as reply:
            assert reply.mimetype == right


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ('{"do": "dance", "moment": 1}', 400, "do: "),
        ('{"do": "move", "moment": 1, "tiles": [-1]}', 400, "tiles: "),
        ("[" * 5000, 400, "Invalid JSON"),
        (" " * 10_000, 413, "exceeds"),
    ],
    ids=["unknown", "negative", "deep", "long"],
)
def test_a_bad_command_is_refused_with_its_cause(client, body, status, words):
    reply = client.post("/command", data=body, content_type="application/json")
    assert (reply.status_code, reply.mimetype) == (status, "text/plain")
    assert words in reply.text


@pytest.mark.parametrize(
    "name", ["move", "joker", "arrange", "discard", "take", "deal", "follow", "start", "rematch"]
)
def test_a_command_that_fits_nothing_changes_nothing(client, name):
    before = client.get("/state").json
    assert command(client, name, tiles=[999] * (name in ("move", "arrange"))).json["refusal"]
    assert client.get("/state").json == before


def test_a_port_in_use_and_a_missing_extra_are_named(capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["play", "--web", "--port", str(taken.getsockname()[1])]) == 2
    assert "choose another --port" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "flask", None)
    assert main(["play", "--web"]) == 2
    assert 'pip install ".[web]"' in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would open a browser")
def test_the_command_serves_the_page_until_ctrl_c_and_saves(tmp_path):
    start = "import sys; from agents.apps.cli.main import main; sys.exit(main())"
    arguments = ["play", "greedy", "--web", "--port", "0", "--save", str(tmp_path / "game.json")]
    (home := tmp_path / "home").mkdir()
    # This browser prints its command line, and then the file that it was given.
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "Opened $1 $(cat "${1#file://}")"')
    browser.chmod(0o755)
    cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    with subprocess.Popen(
        [sys.executable, "-c", start, *arguments],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"BROWSER": str(browser), "HOME": str(home), "XDG_CACHE_HOME": cache},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job may ignore it
    ) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Play at"))
            address = re.search(r"http://127\.0\.0\.1:\d+/\?token=\w{32}", line)[0]
            with build_opener(ProxyHandler({})).open(address) as reply:
                assert b'id="r5-none"' in reply.read()
            _, opened, page = next(s for s in server.stdout if s.startswith("Opened")).split(" ", 2)
            assert address.partition("=")[2] not in opened
            assert address in page
            assert [folder.stat().st_mode & 0o777 for folder in home.glob("rummikub-*")] == [0o700]
        finally:
            server.send_signal(signal.SIGINT)
        assert "Saved." in server.stdout.read()
    assert server.returncode == 0
    assert not list(home.glob("rummikub-*"))
    assert rk.Record.load(tmp_path / "game.json").names == ("human", "greedy")


def test_a_review_waits_for_the_end_and_then_shows_its_progress():
    with running(web_game(rk.Rules(max_turns=1), {"rack": "k1 k2"})) as loop:
        client = signed_in(loop)
        assert client.get("/games/1.review").status_code == 404
        command(client, "draw")
        assert "0 of 1 decisions" in client.get("/games/1.review").text
        assert any("Rummikub replay" in client.get("/games/1.review").text for _ in range(2))
