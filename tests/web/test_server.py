import json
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


@pytest.fixture
def client():
    with running(web_game("sabra", {"rack": "k1 k2"})) as host:
        yield make_app(host).test_client()


def command(client, name, **more):
    moment = client.get("/state").json["moment"]
    return client.post("/command", json={"do": name, "moment": moment} | more)


@pytest.mark.parametrize("preset", ["sabra", "american"])
def test_no_reply_holds_a_hidden_tile(preset):
    """With one copy of each tile, a tile's name in a reply is that very tile."""
    rules = rk.Rules.preset(preset, players=3, copies=1, jokers=0, rack_size=9, opening_points=12)
    web = web_game(rules, rivals=[EVEN, "greedy"], seed=2)
    game, counts = web.sitting.game, []

    def hidden_tiles(_):
        position, seen = game.position, {turn.took for turn in game.history}
        return {*position.pool, *position.racks[1], *position.racks[2]} - seen

    def checked(reply):
        hidden = host.call(hidden_tiles)  # between turns: a take is history only once its turn is
        text = json.dumps(reply.json | {"help": "the same examples in every game"})
        assert set(re.findall(r"\b[krbo]\d+\b", text)).isdisjoint(map(str, hidden))
        assert str(game.seed) not in text
        counts.append(len(hidden))
        return reply.json["game"]

    with running(web) as host:
        client = make_app(host).test_client()
        while not (state := checked(client.get("/state")))["outcome"]:
            if not state["turn"]:
                time.sleep(0.005)
                continue
            assert client.get("/games/1.json").status_code == 404
            assert client.get("/games/1.html").status_code == 404
            assert checked(command(client, "advise", adviser=EVEN))["advice"]
            state = checked(command(client, "arrange"))
            move = next(move for move, allowed in state["turn"]["moves"].items() if allowed)
            checked(command(client, move, tiles=[piece["id"] for piece in state["rack"][:1]]))
        assert rk.Record.from_json(client.get("/games/1.json").text).replay().over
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


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9999", "Origin": "http://localhost:9999"}, 200),  # a forwarded port
        ({"Host": "127.0.0.1:80"}, 200),
        ({"Host": "[::1]:9999", "Origin": "http://[::1]:9999"}, 200),
        ({"Host": "example.test:8642", "Origin": "http://example.test:8642"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Host": "localhost:8642", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "localhost:8642", "Origin": "null"}, 403),
    ],
)
def test_only_its_own_page_is_answered(client, headers, status):
    asked = {"do": "draw", "moment": client.get("/state").json["moment"]}
    assert client.get("/state", headers=headers).status_code == status
    assert client.post("/command", json=asked, headers=headers).status_code == status
    assert len(client.get("/state").json["game"]["rack"]) == 2 + (status == 200)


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


@pytest.mark.parametrize("name", ["move", "joker", "arrange", "discard", "take", "deal", "follow"])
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
    arguments = ["play", "--web", "--port", "0", "--save", str(tmp_path / "game.json")]
    screenless = os.environ | dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"), "")
    with subprocess.Popen(
        [sys.executable, "-c", start, *arguments],
        cwd=Path(__file__).parents[2],
        env=screenless,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job may ignore it
    ) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Play at"))
            address = re.search(r"http://127\.0\.0\.1:\d+/", line)[0]
            with build_opener(ProxyHandler({})).open(address) as reply:
                assert b'id="r5-none"' in reply.read()
        finally:
            server.send_signal(signal.SIGINT)
        assert "Saved." in server.stdout.read()
    assert server.returncode == 0
    assert rk.Record.load(tmp_path / "game.json").names == ("human", "greedy")
