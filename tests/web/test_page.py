"""The page in real browsers, by mouse, touch and keyboard."""

import re
import threading
from contextlib import ExitStack

import pytest
from browsers import chromium, firefox
from hands import Finger, Mouse, SeleniumPointer, play_out, tile
from web_kit import BROKEN, EVEN, SMALL, id_of, rows_of, running, served, web_game
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

import rummikub_env as rk
from agents.apps.web.server import make_app

LAPTOP, UPRIGHT, SIDEWAYS = (1280, 720), (360, 640), (740, 360)
_NOTHING_SCROLLS = """() => [...document.querySelectorAll("html, #table, #rack")]
    .every((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight)"""
# On a busy machine, the start of a drag can last as long as a hold.
_NO_HOLDS = """{ const later = setTimeout;
    window.setTimeout = (call, wait) => later(call, wait === 500 ? 60000 : wait); }"""
SHORT_GAMES = {
    "sabra": 1,
    "american": 20,
}  # seeds; in both, a joker is laid and the table rearranged
MARKUP = "<img src=x onerror=f()> r5"
CROWDED = (
    "k1-4, k6-9, r2-6, r8 j r10 r11, b1-13, o3-6, o9-12, k10 r10 b10, k12 r12 o12, k13 r13 o13, "
    "k1 r1 o1, k5 r5 o5, r7 b7 o7, k8 b8 o8, k2 b2 o2, k11 r11 o11"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Serves a game and opens it. Fails the test if the page errs, or asks anyone else."""
    errors, requests, addresses = [], [], []

    def visit(web, size=LAPTOP, hand=Mouse, holds=False):
        address = stack.enter_context(served(web))
        addresses.append(address.partition("?")[0])
        viewport, is_phone = {"width": size[0], "height": size[1]}, hand is Finger
        context = browser.new_context(
            device_scale_factor=0.5,  # fewer pixels to paint
            viewport=viewport,
            has_touch=is_phone,
            is_mobile=is_phone,
            reduced_motion="reduce",
        )
        stack.enter_context(context)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda request: requests.append(request.url))
        if not holds:
            context.add_init_script(_NO_HOLDS)
        page = context.new_page()
        page.goto(address)
        page.wait_for_selector("#rack button, #deal")
        return hand(page)

    with ExitStack() as stack:
        yield visit
    assert errors == []
    assert [url for url in requests if not url.startswith((*addresses, "data:", "blob:"))] == []


def named(web, name):
    return tile(id_of(web, name))


def short_game(preset):
    return web_game(rk.Rules.preset(preset, **SMALL), rivals=["random"], seed=SHORT_GAMES[preset])


def play_and_open_the_replay(web, hand, open_page):
    game = web.runner.game
    play_out(game, hand)
    assert sum(len(turn.laid) for turn in game.history if turn.seat == 0) >= 6
    heading = hand.evaluate("() => document.querySelector('#result h2').innerText")
    assert heading == "human wins by going out"

    open_page(hand.evaluate("() => document.querySelector('#result a').href"))
    hand.wait_for("#shelves use")
    drawn = hand.evaluate(
        "() => [...document.querySelectorAll('#shelves .tile')].map(t => t.ariaLabel)"
    )
    assert (len(drawn), drawn.count("face down")) == (12, 0)


@pytest.mark.parametrize(
    ("preset", "size", "hand"),
    [
        ("sabra", LAPTOP, Mouse),
        ("american", LAPTOP, Mouse),
        ("sabra", UPRIGHT, Finger),
        ("american", SIDEWAYS, Finger),
    ],
)
def test_a_whole_game_in_chromium(visit, preset, size, hand):
    hand = visit(web := short_game(preset), size, hand)
    play_and_open_the_replay(web, hand, hand.page.goto)


def test_whole_games_in_firefox():
    with firefox() as driver:
        for preset, kind in [("sabra", "mouse"), ("american", "touch")]:
            with served(web := short_game(preset)) as address:
                driver.get(address)
                play_and_open_the_replay(web, SeleniumPointer(driver, kind), driver.get)


def test_several_tiles_split_and_join_melds_by_touch(visit):
    web = web_game("sabra", {"table": "r1-6", "rack": "k5 k6 j o1"})
    finger = visit(web, UPRIGHT, Finger, holds=True)
    finger.touch("touchStart", finger.point(named(web, "r4")))
    finger.page.wait_for_selector(f"{named(web, 'r6')}[aria-pressed=true]")
    finger.touch("touchEnd")
    finger.press("#space")
    assert rows_of(web) == ["r1 r2 r3", "r4 r5 r6"]
    for name in ("r1", "r2", "r3"):
        finger.tap(named(web, name))
    finger.drag(named(web, "r2"), named(web, "r4"), across=0.1)
    for name in ("k5", "k6", "j"):
        finger.tap(named(web, name))
    finger.press("#space")
    finger.press(".turn-joker")
    assert rows_of(web) == ["r1 r2 r3 r4 r5 r6", "j=k4 k5 k6"]
    finger.drag(named(web, "k5"), "#rack", across=0.9)
    assert finger.page.locator(".invalid").count() == 1
    assert "needs at least three tiles" in finger.page.inner_text("#status")


def test_a_turn_by_keyboard(visit):
    web = web_game("sabra", {"table": "b1-3", "rack": "k5 k6 k7 b4 o1"})
    hand = visit(web)

    def keys(*names):
        with hand.answered():
            for name in names:
                hand.page.keyboard.press(name)

    keys("ArrowDown", "Shift+Space", "Escape", *["Space", "ArrowRight"] * 2, "Space", "n")
    keys("ArrowDown", "Space", "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Enter")
    assert rows_of(web) == ["b1 b2 b3 b4", "k5 k6 k7"]
    keys("u")
    keys("p")
    assert str(web.runner.game.history[0]) == "player_0 lays k5 k6 k7"


def test_a_reload_a_second_tab_and_a_double_click_lose_and_repeat_nothing(visit):
    web = web_game("sabra", {"rack": "k5 k6 o1", "opened": False})
    hand = visit(web)
    page = hand.page
    hand.drag(named(web, "k5"), "#space")
    page.reload()
    page.wait_for_selector(".invalid")
    assert page.inner_text("#opening") == "Opening 0 / 50"
    second = page.context.new_page()
    second.goto(page.url)
    second.click("#reset")
    page.wait_for_selector(".invalid", state="detached")

    page.mouse.click(*hand.point("#draw"))
    page.wait_for_selector("#log li:nth-child(2)")  # the rival is quicker than the second click
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    hand.press("#sort")
    assert len(web.runner.game.history) == 2


def test_two_games_under_a_proxys_prefixes_keep_their_own_cookies(browser):
    games = {name: web_game("sabra", {"rack": "k1"}) for name in ("first", "second")}
    with ExitStack() as stack:
        loops = {name: stack.enter_context(running(web)) for name, web in games.items()}
        mounts = {f"/proxy/{name}": make_app(loop, name) for name, loop in loops.items()}
        proxy = make_server("127.0.0.1", 0, DispatcherMiddleware(NotFound(), mounts), threaded=True)
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        stack.callback(proxy.shutdown)
        context = stack.enter_context(browser.new_context())
        pages = {name: context.new_page() for name in games}
        for name, page in pages.items():
            page.goto(f"http://127.0.0.1:{proxy.port}/proxy/{name}/?token={name}")
        for name, page in pages.items():
            page.click("#draw")
            page.wait_for_selector("#log li")
            assert page.url.endswith(f"/proxy/{name}/")
            assert games[name].runner.game.history[0].drawn == 1
        context.clear_cookies()
        page.wait_for_selector("#status:has-text('with its token')")


def test_advice_the_hold_limit_and_names_as_text(visit):
    rivals = [EVEN, f"web_kit:Drawer(name={MARKUP!r})"]
    rules = rk.Rules(players=3, hold_limit=2)
    web = web_game(rules, {"table": "r4-6", "rack": "r7 k1"}, rivals)
    hand = visit(web)
    page = hand.page
    assert "the limit is 2" in page.inner_text("#status")
    assert page.is_disabled("#draw")
    hand.press("#advise")
    assert page.inner_text("#value") == "+0.25"
    assert "100.0%" in page.inner_text("#advice .chosen")
    hand.press("#follow")
    assert rows_of(web) == ["r4 r5 r6 r7"]
    for part in ("#rivals", "#sheet", "#adviser"):
        assert MARKUP in page.text_content(part)
    assert page.locator("img").count() == 0


def test_a_match_with_a_clock_and_penalties(visit):
    position = {"racks": ["k5-7", "o1"], "opened": True}
    web = web_game("sabra", position, games=2, clock=lambda: 0.0, penalties=True)
    hand = visit(web)
    page = hand.page
    page.on("dialog", lambda dialog: dialog.accept())
    for button in ("#deal", "#arrange", "#play", "#deal"):
        hand.press(button)
    assert page.inner_text("#sheet tr:last-child").split() == ["Total", "+1", "-1"]
    assert re.fullmatch(r"2:00|1:\d\d", page.inner_text("#clock"))
    hand.drag(named(web, "k5"), "#space")
    hand.press("#play")
    assert "failed attempt" in page.inner_text("#status")


def test_a_failing_agent_is_reported(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    page = visit(web_game("sabra", {"rack": "k1", "player": 1}, [BROKEN])).page
    assert "out of ideas" in page.inner_text("#result p")


def test_a_crowded_table_fits_each_screen(visit):
    position = {"table": CROWDED, "racks": [12, 5, 5, 5]}
    page = visit(web_game(rk.Rules(players=4), position)).page
    for width, height in (LAPTOP, UPRIGHT, SIDEWAYS):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(_NOTHING_SCROLLS)
        assert page.locator("#table .tile").first.bounding_box()["width"] >= 24
