import math
import shutil
from html import escape

import pytest

import rummikub_env as rk

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
MARKUP = '</script><img src=x onerror=f()>$title&"'
START = {"table": ["k1-3"], "racks": ["r5 r6 r7 o1", "b2 b9 k4"], "opened": True}
R5, R6, R7 = rk.parse_tiles("r5 r6 r7", rk.Rules())


def short_game(names=("ada", "bo")):
    """Seat 0, a policy, lays a run in four moves. Seat 1 draws."""
    game = rk.Game(position=START)
    game.act(R5, {R5: 0.25, rk.Action.DRAW: 0.75}, value=0.5)
    game.act(R6, {R6: 1.0}, value=-0.25)
    game.act(R7, {R7: math.nan}, value=math.nan)
    game.act(rk.Action.END_TURN)
    game.draw()
    return game.record(names)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML from a file, and fails the test if it errs or asks for anything else."""
    page, path = browser.new_page(offline=True), tmp_path / "page.html"
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def visit(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        page.frames[-1].wait_for_selector("#scene use")
        return page

    yield visit
    page.close()
    assert errors == []
    assert requests == [path.as_uri()]


def tiles(page):
    """The names of the tiles that the browser really draws."""
    drawn = "all => all.filter(use => use.getBBox().width).map(use => use.href.baseVal.slice(1))"
    return page.eval_on_selector_all("#scene use", drawn)


def test_the_keys_buttons_and_slider_step_through_the_game(visit):
    page = visit(rk.Replay(short_game()).html)
    presses = {"ArrowLeft": 0, "ArrowRight": 1, "ArrowDown": 4, "End": 5, "ArrowUp": 4, "Home": 0}
    for key, frame in presses.items():
        page.keyboard.press(key)
        assert page.inner_text("#counter") == f"{frame} / 5"
    page.click("#next")
    assert "r5-picked" in tiles(page)
    page.fill("#slider", "3")
    page.press("#slider", "ArrowRight")
    assert page.inner_text("#counter") == "4 / 5"
    assert {"r5-new", "r6-new", "r7-new", "k1-none"} <= set(tiles(page))
    assert page.inner_text("#news") == "ada lays r5 r6 r7"


def test_a_policy_shows_its_probabilities_and_value(visit):
    page = visit(rk.Replay(short_game()).html)
    assert page.is_visible("#policy")
    assert page.is_visible("#values")
    assert page.locator("#options span:last-child").all_inner_texts() == ["75.0%", "25.0%"]
    assert "r5" in page.inner_text(".chosen")
    assert page.inner_text("#value") == "+0.50"
    page.fill("#slider", "2")
    assert page.is_hidden("#policy")
    assert page.is_hidden("#values")


@pytest.mark.parametrize("width", [760, 1100])
def test_the_key_help_is_whole_beside_a_full_list_of_probabilities(visit, width):
    game = rk.Game(position=START)
    game.act(rk.Action.DRAW, dict.fromkeys(range(12), 0.08) | {rk.Action.DRAW: 0.04}, value=0.5)
    page = visit(rk.Replay(game)._repr_html_())
    page.set_viewport_size({"width": width, "height": 800})
    inner, frame = page.frames[-1], page.locator("iframe").bounding_box()
    assert inner.locator("li").count() == 13
    for part in (inner.locator("footer"), inner.locator("li").last):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= frame["y"] + frame["height"] - 10


def test_a_seats_view_hides_the_others_tiles_and_thoughts(visit):
    page = visit(rk.Replay(short_game(), seat=1).html)
    page.keyboard.press("ArrowRight")
    assert tiles(page)[3:] == ["face-down"] * 4 + ["k4-none", "b2-none", "b9-none"]
    assert page.is_hidden("#policy")
    assert page.is_hidden("#values")
    assert "r6" not in page.inner_text("aside")
    page.select_option("#view", label="ada")
    assert tiles(page).count("face-down") == 3
    assert "r6" in page.inner_text("aside")
    page.keyboard.press("0")
    assert "face-down" not in tiles(page)


def test_the_last_frame_has_the_result(visit):
    game = rk.Game(position={"racks": ["r5-7", "b2 b9"], "opened": True})
    game.act(rk.Action.GO_OUT)
    page = visit(rk.Replay(game, seat=0).html)
    page.keyboard.press("End")
    assert page.inner_text("#mover") == game.outcome()
    assert page.inner_text("#move").splitlines() == ["player_0 +11", "player_1 -11"]


def test_names_are_text_in_a_notebooks_frame_too(visit):
    page = visit(rk.Replay(short_game([MARKUP, "bo"]))._repr_html_())
    inner = page.frames[-1]
    inner.click("#board")
    page.keyboard.press("ArrowDown")
    for part in ("h1", "#news", "#scene", "#view"):
        assert MARKUP in inner.text_content(part)
    assert inner.locator("img").count() == page.locator("img").count() == 0


def test_the_page_is_the_same_each_time_and_escapes_names(tmp_path):
    replay = rk.Replay(short_game([MARKUP, "naïve"]))
    replay.save(tmp_path / "game.html")
    html = (tmp_path / "game.html").read_text(encoding="utf-8")
    assert html == rk.Replay(short_game([MARKUP, "naïve"])).html
    assert MARKUP not in html
    assert f"{escape(MARKUP)} v naïve" in html


def test_what_makes_no_page_is_refused():
    with pytest.raises(ValueError, match="seat must be"):
        rk.Replay(short_game(), seat=2)
    with pytest.raises(ValueError, match=r"Record\.load reads a file"):
        rk.Replay("game.json")
    with pytest.raises(ValueError, match="10,000 moves at most"):
        rk.Replay(rk.Record("sabra", 0, [rk.Action.DRAW] * 10_001))
