"""The page in real browsers, by mouse, touch and keyboard."""

import re
import threading
from contextlib import ExitStack

import pytest
from browsers import chromium, firefox, words
from hands import YOUR_TURN, Finger, Mouse, SeleniumPointer, play_out, tile
from web_kit import BROKEN, EVEN, SMALL, id_of, rows_of, running, served, web_game
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

import rummikub_env as rk
from agents.apps.person.setup import Setup
from agents.apps.web.commands import Command
from agents.apps.web.server import make_app
from agents.apps.web.visit import WebVisit

LAPTOP, UPRIGHT, SIDEWAYS = (1280, 720), (360, 640), (740, 360)
SMALL_PHONES = [(844, 340), (667, 331), (375, 553), (740, 304)]
_BOXES = """(selector) => [...document.querySelectorAll(selector)]
    .map((it) => it.getBoundingClientRect().toJSON())"""
_IN_SIGHT = """(selector) => [...document.querySelectorAll(selector)].every((it) => {
    const { x, width, top, bottom } = it.getBoundingClientRect();
    const shows = (y) => it.contains(document.elementFromPoint(x + width / 2, y));
    return shows(top + 2) && shows(bottom - 2);
})"""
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
        page.wait_for_selector("#rack button:visible, #result:visible, #start:visible")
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
    assert heading == "You win by going out"

    open_page(hand.evaluate("() => document.querySelector('#result a').href"))
    hand.wait_for("#shelves use")
    drawn = hand.evaluate(
        "() => [...document.querySelectorAll('#shelves .tile')].map(t => t.ariaLabel)"
    )
    assert (len(drawn), drawn.count("face down")) == (12, 0)


@pytest.mark.parametrize(("size", "hand"), [(LAPTOP, Mouse), (SIDEWAYS, Finger)])
def test_a_whole_game_of_american(visit, size, hand):
    hand = visit(web := short_game("american"), size, hand)
    play_and_open_the_replay(web, hand, hand.page.goto)


@pytest.mark.parametrize(("size", "hand"), [(LAPTOP, Mouse), (UPRIGHT, Finger)])
def test_a_visit_from_the_start_page_to_a_second_game(visit, size, hand):
    host = WebVisit(Setup(rk.Rules(**SMALL), seed=SHORT_GAMES["sabra"]), ExitStack())
    hand = visit(host, size, hand)
    page = hand.page
    page.select_option("#opponents select", "random")
    hand.tap("#begin")
    hand.wait_for("#rack button")
    hand.wait_for("#start[hidden]")
    first = host.web.runner.game
    play_out(first, hand)
    left = first.position.racks[1]
    assert page.inner_text("#outcome") == "You win by going out"
    assert page.locator("#reckoning .tile").count() == len(left) > 0
    value = sum(tile.value for tile in left)
    assert page.inner_text("#reckoning tr:last-child").split() == [
        "random",
        f"{value}",
        f"-{value}",
    ]
    replay = page.evaluate("replay.href")

    if size == LAPTOP:
        hand.press("#rematch")
    else:
        hand.tap("#new-game")
        hand.wait_for("#start:not([hidden])")
        page.select_option("#game", "modern")
        page.select_option("#players", "3")
        page.select_option("#opponents label:last-child select", "greedy")
        hand.press("#begin")
        hand.wait_for("#start[hidden]")
        assert page.locator("#rivals b").all_inner_texts() == ["random", "greedy"]
        assert "moved like any other" in page.text_content("#help")
    hand.wait_for(YOUR_TURN)
    hand.press("#draw")
    second = host.web.runner.game
    assert second.seed != first.seed
    assert [turn.drawn for turn in second.history if turn.seat == 0] == [1]
    assert "You draw a tile" in page.text_content("#log")
    page.goto(replay)
    page.click("#last")
    assert page.inner_text("#mover") == "You win by going out"


def test_whole_games_in_firefox():
    with firefox() as driver:
        for preset, kind in [("sabra", "mouse"), ("american", "touch")]:
            with served(web := short_game(preset)) as address:
                driver.get(address)
                play_and_open_the_replay(web, SeleniumPointer(driver, kind), driver.get)


def test_one_button_reviews_a_game_that_has_ended(visit):
    web = web_game(rk.Rules(max_turns=1), {"table": "r1-4", "racks": ["r5 k7 k8 k9", "b1"]})
    web.execute(Command(do="draw", moment=0))
    page = visit(web).page
    with page.expect_popup() as opened:
        page.click("#review")
    review = opened.value
    review.wait_for_selector("#mistake .tile")
    assert words(review, "#mistake p:last-child").split(", making ") == [
        "Better: lays black 7 black 8 black 9 red 5",
        "red 1red 2red 3red 4red 5 black 7black 8black 9",  # a meld's tiles touch
    ]
    assert review.locator("#mistake .example .tile").count() == 8
    assert words(review, "#summaries").startswith("You: 1 mistake. From a chance of 50% to 0%")
    assert review.inner_text("#values").split()[:3] == ["Chance", "of", "winning"]
    assert review.inner_text("#legend").split() == ["You", "100.0%"]
    page.click("#rematch")
    page.wait_for_selector("#result", state="hidden")
    links = [link.get_attribute("href") for link in page.locator("#past a").all()]
    assert links == ["games/1.html", "games/1.review", "games/1.json"]


def test_the_start_page_offers_the_networks_that_fit_the_game(visit):
    page = visit(WebVisit(Setup(rk.Rules()), ExitStack())).page
    page.select_option("#opponents select", "pretrained:duel-1")
    page.select_option("#game", "american")
    offered = page.locator("#opponents option").all_inner_texts()
    assert "pretrained:american-1" in offered and "pretrained:duel-1" not in offered
    assert page.input_value("#opponents select") == "pretrained"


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
    with hand.answered():  # P, as a Hebrew layout sends it
        hand.page.dispatch_event("body", "keydown", {"key": "\u05e4", "code": "KeyP"})
    assert str(web.runner.game.history[0]) == "player_0 lays k5 k6 k7"


def test_up_and_down_go_by_rows_and_the_focus_outlasts_a_turn(visit):
    hand = visit(web_game("sabra", {"table": "k1-13, r1-13, b1-13", "rack": "o1"}))
    page, seen = hand.page, []
    page.focus("#table [data-tile=k2]")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "d"):
        page.keyboard.press(key)
        seen.append(page.get_attribute(":focus", "data-tile"))
    assert seen == ["r2", "b2", "r2", "r2"]
    hand.wait_for("#log li:nth-child(2)")
    assert page.get_attribute(":focus", "data-tile") == "r2"
    page.focus("#draw")
    page.keyboard.press("Enter")
    hand.wait_for("#log li:nth-child(4)")
    assert page.get_attribute(":focus", "id") == "draw"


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
    assert page.get_attribute("#draw", "aria-disabled") == "true"
    hand.tap("#undo")
    assert page.inner_text("#status") == "There is nothing to undo."
    hand.press("#advise")
    assert words(page, "#advice p") == f"From the start of this turn, {EVEN} would lay red 7"
    assert page.inner_text("#value") == "a chance of about 50% of winning this game"
    assert "100.0%" in page.inner_text("#advice .chosen")
    hand.press("#follow")
    assert rows_of(web) == ["r4 r5 r6 r7"]
    for part in ("#rivals", "#sheet", "#adviser"):
        assert MARKUP in page.text_content(part)
    assert page.locator("img").count() == 0


def test_a_match_with_a_clock_and_penalties(visit):
    position = {"racks": ["k5-7", "o1"], "opened": True}
    now = [0.0]
    web = web_game("sabra", position, games=2, clock=lambda: now[0], penalties=True)
    hand = visit(web)
    page = hand.page

    def play():
        hand.tap("#play")
        hand.wait_for("#confirm[open]")

    hand.press("#deal")
    hand.press("#arrange")
    play()
    hand.press("#yes")
    assert page.inner_text("#reckoning tr:last-child").split() == ["drawer", "1", "-1", "-1"]
    hand.press("#deal")
    assert page.inner_text("#sheet tr:last-child").split() == ["Total", "+1", "-1"]
    assert re.fullmatch(r"2:00|1:\d\d", page.inner_text("#clock"))
    hand.drag(named(web, "k5"), "#space")
    play()
    hand.press("#yes")
    assert page.inner_text("#status").startswith("Failed attempt: you drew three tiles")
    hand.wait_for(YOUR_TURN)
    hand.drag(named(web, "k5"), "#space")
    play()
    now[0] = 121
    hand.wait_for("#confirm:not([open])")
    assert page.inner_text("#status").startswith("Out of time: you drew one tile")


def test_the_last_draw_is_asked_about_first(visit):
    hand = visit(web := web_game("sabra", {"racks": ["k1", None], "pool": "b2"}), UPRIGHT, Finger)
    hand.tap("#pool")
    hand.wait_for("#confirm[open]")
    assert "this draw ends the game" in hand.page.inner_text("#question")
    assert web.in_progress
    hand.press("#yes")
    assert hand.page.inner_text("#outcome") == "You win as the pool runs out"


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


def test_no_button_moves_while_a_turn_is_made_and_undone(visit):
    finger = visit(web_game("sabra", {"rack": "k1-13 r1-13 b1-9 o13"}), (720, 390), Finger)
    before = finger.evaluate(_BOXES, "#controls button")
    for button in ("#arrange", "#undo"):
        finger.press(button)
        assert finger.evaluate(_BOXES, "#controls button") == before


def test_three_rivals_long_moves_fit_beside_a_rack_of_two_rows(visit):
    racks = [14, *(f"{colour}1-4 {colour}9 {colour}12" for colour in "krb")]
    position = {"racks": racks, "player": 1, "must_take": True}
    web = web_game(rk.Rules.preset("american", players=4), position, ["greedy"])
    finger = visit(web, SMALL_PHONES[-1], Finger)
    finger.wait_for(YOUR_TURN)
    assert finger.page.locator("#rivals .tile").count() >= 15
    assert finger.evaluate(_IN_SIGHT, "#rivals .tile, #undo")


def test_small_phones_show_every_rivals_move_and_scroll_a_crowded_table(visit):
    rules, position = rk.Rules(players=4), {"table": CROWDED, "racks": [3, 9, 9, 9], "player": 1}
    web = web_game(rules, position, ["random"], seed=2, games=2, clock=lambda: 0.0)
    finger = visit(web, SMALL_PHONES[0], Finger)
    page = finger.page
    finger.press("#deal")
    finger.wait_for(YOUR_TURN)
    assert page.locator("#table .tile").count() >= 70
    assert page.locator("#rivals .fork").all_inner_texts() == ["1", "2", "3"]
    for width, height in SMALL_PHONES:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(_IN_SIGHT, arg="#rivals :is(.tile, .fork), #clock, #progress, #play")

    finger.wait_for("#table.scrolls")
    assert "▼" in page.inner_text("#table-more")
    rows = rows_of(web)
    finger.swipe(finger.point("#table .meld:nth-child(6) button"), -60)
    page.wait_for_function("() => table.scrollTop > 0")
    assert rows_of(web) == rows

    page.evaluate("table.scrollTop = 0")
    finger.tap(chosen := "#table .meld:nth-child(6) button")
    finger.drag(chosen, "#table .meld")
    assert rows_of(web) != rows

    page.evaluate("table.scrollTop = 0")
    felt = page.locator("#table").bounding_box()
    finger.touch("touchStart", finger.point("#rack button"))
    finger.touch("touchMove", (felt["x"] + 100, felt["y"] + felt["height"] - 5))
    page.wait_for_function("() => table.scrollTop + table.clientHeight > table.scrollHeight - 2")
    page.wait_for_selector("#table-more :text('more meld')")
    assert "▼" not in page.inner_text("#table-more")
