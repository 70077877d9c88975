import math
from html import escape

import pytest
from browsers import chromium, words
from hands import Finger

import rummikub_env as rk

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
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML from a file, and fails the test if it errs or asks for anything else."""
    page, path = browser.new_page(offline=True, has_touch=True), tmp_path / "page.html"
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
    assert {request.partition("#")[0] for request in requests} == {path.as_uri()}


def tiles(page):
    """The names of the tiles that the browser really draws."""
    drawn = "all => all.filter(use => use.getBBox().width).map(use => use.href.baseVal.slice(1))"
    return page.eval_on_selector_all("#scene use", drawn)


def test_the_keys_buttons_and_slider_step_through_the_game(visit):
    page = visit(rk.Replay(short_game()).html)
    presses = {"ArrowLeft": 0, "ArrowRight": 1, "Shift+ArrowRight": 4, "ArrowDown": 4, "End": 5}
    for key, frame in (presses | {"Shift+ArrowLeft": 4, "Home": 0}).items():
        page.keyboard.press(key)
        assert page.inner_text("#counter") == f"{frame} / 5"
    for button, frame in [("#last", 5), ("#first", 0), ("#next", 1)]:
        page.click(button)
        assert page.inner_text("#counter") == f"{frame} / 5"
    assert "r5-picked" in tiles(page)
    page.fill("#slider", "3")
    page.press("#slider", "ArrowRight")
    assert page.inner_text("#counter") == "4 / 5"
    assert {"r5-new", "r6-new", "r7-new", "k1-none"} <= set(tiles(page))
    assert words(page, "#news") == "ada lays red 5 red 6 red 7"


def test_a_policy_shows_its_probabilities_and_value(visit):
    page = visit(rk.Replay(short_game()).html)
    assert page.is_visible("#policy")
    assert page.is_visible("#values")
    assert page.locator("#options span:last-child").all_inner_texts() == ["75.0%", "25.0%"]
    assert words(page, ".chosen span:first-child") == words(page, "#move") == "pick red 5"
    assert page.inner_text("#legend output") == "+0.50"
    page.fill("#slider", "2")
    assert page.is_hidden("#policy")


def test_the_value_curve_has_a_scale_stays_on_others_moves_and_can_be_clicked(visit):
    page = visit(rk.Replay(short_game()).html)
    assert page.inner_text("#scale").split() == ["+0.50", "0.00", "-0.50"]
    width = page.locator("#curves").bounding_box()["width"]
    page.hover("#curves", position={"x": 0.2 * width, "y": 10})
    reading = [page.inner_text(part) for part in ("#reading", "#legend output", "#counter")]
    assert reading == ["Value at move 1", "-0.25", "0 / 5"]
    page.click("#curves", position={"x": 0.8 * width, "y": 10})
    assert page.inner_text("#counter") == "4 / 5"
    assert words(page, "#mover") == "To move: bo"
    assert page.inner_text("#legend").split() == ["ada", "-0.25"]


def test_the_address_keeps_the_move_and_the_seat(visit):
    page = visit(rk.Replay(short_game(), seat=1).html)
    page.keyboard.press("1")
    page.fill("#slider", "2")
    page.wait_for_url("**#move=2&seat=0")
    page.reload()
    page.wait_for_selector("#scene use")
    assert (page.inner_text("#counter"), page.input_value("#view")) == ("2 / 5", "ada")
    page.evaluate("location.hash = 'move=99&seat=all'")
    page.wait_for_url("**#move=5&seat=all")
    page.evaluate("location.hash = 'move=x&seat=7'")
    page.wait_for_url("**#move=0&seat=all")


def test_a_seats_view_steps_over_the_others_picks(visit):
    page = visit(rk.Replay(short_game(), seat=1).html)
    for button, frame in [("#next", 4), ("#next", 5), ("#previous", 4), ("#previous", 0)]:
        page.click(button)
        assert page.inner_text("#counter") == f"{frame} / 5"


def test_a_phone_shows_readable_tiles_and_the_probabilities_and_has_the_same_keys(visit):
    start = {"table": ["k1-13"], "racks": [40, 40], "opened": True}
    game = rk.Game(position=start)
    game.act(rk.Action.DRAW, {rk.Action.DRAW: 1.0}, value=0.5)
    page = visit(rk.Replay(game.record(["runs/" + "long" * 40, "bo"])).html)
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#table .tile").first.bounding_box()["width"] >= 24
    box = page.locator("#options li").bounding_box()
    assert box["y"] + box["height"] <= 640
    page.keyboard.press("ArrowDown")
    page.wait_for_function("() => scrollY > 0")
    assert page.inner_text("#counter") == "0 / 1"
    page.keyboard.press("End")
    assert page.inner_text("#counter") == "1 / 1"


def test_a_finger_scrolls_over_the_curve_and_seeks_by_a_tap(visit):
    page = visit(rk.Replay(short_game()).html)
    page.set_viewport_size({"width": 375, "height": 500})
    page.evaluate("scrollTo(0, 1000)")
    finger, scrolled = Finger(page), page.evaluate("scrollY")
    x, y = finger.point("#curves", across=0.8)
    finger.swipe((x, y), 60)
    page.wait_for_function(f"() => scrollY < {scrolled}")
    assert page.inner_text("#counter") == "0 / 5"
    page.evaluate("scrollTo(0, 1000)")
    finger.tap("#curves", across=0.8)
    page.wait_for_selector("#counter:text-is('4 / 5')")


def test_two_seeds_of_a_run_are_told_apart_and_keep_their_values(visit):
    game = rk.Game(position=START)
    for value in (0.25, -0.5):
        game.act(rk.Action.DRAW, {rk.Action.DRAW: 1.0}, value=value)
    names = [f"runs/a-sweep-of-the-duel/seed-{n}/checkpoints/step-000004000000.pt" for n in (0, 1)]
    page = visit(rk.Replay(game.record(names)).html)
    page.set_viewport_size({"width": 600, "height": 400})
    page.click("#last")
    assert page.locator("#legend .fork").all_inner_texts() == ["0", "1"]
    assert page.locator("#legend output").all_inner_texts() == ["+0.25", "-0.50"]
    assert page.evaluate(
        "(aside = document.querySelector('aside')).scrollWidth <= aside.clientWidth"
    )


def test_the_page_names_the_deal_and_the_changed_rules():
    rules = rk.Rules.preset("modern", players=3, hold_limit=9, play_after_opening=True)
    html = rk.Replay(rk.Game(rules, seed=41)).html
    assert "modern, play_after_opening=true, hold_limit=9; deal 41" in html


@pytest.mark.parametrize("width", [760, 1100])
def test_the_key_help_is_whole_beside_a_full_list_of_probabilities(visit, width):
    game = rk.Game(position=START)
    game.act(rk.Action.DRAW, dict.fromkeys(range(12), 0.08) | {rk.Action.DRAW: 0.04}, value=0.5)
    page = visit(rk.Replay(game)._repr_html_())
    page.set_viewport_size({"width": width, "height": 800})
    inner, frame = page.frames[-1], page.locator("iframe").bounding_box()
    assert inner.locator("#options li").count() == 13
    for part in (inner.locator("footer"), inner.locator("li").last):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= frame["y"] + frame["height"] - 10


def test_a_seats_view_hides_the_others_tiles_and_thoughts(visit):
    page = visit(rk.Replay(short_game(), seat=1).html)
    assert tiles(page)[3:] == ["face-down"] * 4 + ["k4-none", "b2-none", "b9-none"]
    assert page.is_hidden("#policy")
    assert page.is_hidden("#values")
    assert "red 5" not in words(page, "aside")
    page.select_option("#view", label="ada")
    assert tiles(page).count("face-down") == 3
    assert "red 5" in words(page, "aside")
    page.keyboard.press("0")
    assert "face-down" not in tiles(page)


def test_a_persons_play_is_told_in_tiles_and_leaves_a_phone_room_for_the_rack(visit):
    game = rk.Game("american", position={"rack": "r7 r8 r9 k1 k5"})
    game.play("r7-9", discard="k1")
    page = visit(rk.Replay(game).html)
    page.set_viewport_size({"width": 375, "height": 553})
    assert words(page, "#move") == "lay red 7 red 8 red 9 and discard black 1"
    assert page.locator("#moves").bounding_box()["height"] < 100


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
    page.keyboard.press("Shift+ArrowRight")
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


def test_a_reviews_mistakes_are_marked_and_reached_in_turn(visit):
    mistakes = {0: ["Turn 1 cost much.", "Better: lays r5 j"], 4: [MARKUP]}
    replay = rk.Replay(short_game(), mistakes=mistakes, summaries=["one mistake", MARKUP])
    page = visit(replay.html)
    assert page.locator("#curves .mistake").count() == 2
    assert words(page, "#mistake p:last-child") == "Better: lays red 5 joker"
    page.click("#next-mistake")
    assert (page.inner_text("#counter"), page.inner_text("#mistake")) == ("4 / 5", MARKUP)
    assert page.inner_text("#mistake-count") == "Mistake 2 of 2"
    for key, counter in ("n", "0 / 5"), ("p", "4 / 5"), ("p", "0 / 5"):
        page.keyboard.press(key)
        assert page.inner_text("#counter") == counter
    page.keyboard.press("1")
    page.keyboard.press("n")
    assert (page.inner_text("#counter"), words(page, "#summaries")) == ("0 / 5", "ada: one mistake")
    assert page.locator("#curves .mistake").count() == 1
