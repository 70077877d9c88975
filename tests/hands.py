"""A mouse and a finger on the page of `rummikub play --web`, in Chromium and in Firefox."""

from contextlib import contextmanager

from agents.apps.person.human import largest_play
from agents.apps.web.draft import Draft
from agents.apps.web.prompts import last_draw

YOUR_TURN = "#advise[aria-disabled=false]"
_WAIT = """async (selector) => {
    const deadline = Date.now() + 120000;  // a first move may compile the kernel
    while (!document.querySelector(selector)) {
        if (Date.now() > deadline) throw new Error(document.getElementById("news").innerText);
        await new Promise((resolve) => setTimeout(resolve, 20));
    }
}"""
_POINT = """([selector, across]) => {
    const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
    return [x + across * width, y + height / 2].map(Math.round);
}"""


def tile(id):
    return f"button[data-id='{id}']"


class Mouse:
    """On a Playwright page."""

    def __init__(self, page):
        self.page = page

    def evaluate(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def click(self, point):
        self.page.mouse.click(*point)

    def slide(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()

    def wait_for(self, selector):
        self.evaluate(_WAIT, selector)

    @contextmanager
    def answered(self):
        """Waits for the answer to the command that the block gives, which redraws the table."""
        self.evaluate("() => document.querySelector('#space').classList.add('old')")
        yield
        self.wait_for("body:not(:has(.old, .ghost))")

    def point(self, selector, across=0.5):
        return self.evaluate(_POINT, [selector, across])

    def tap(self, selector, across=0.5):
        self.click(self.point(selector, across))

    def press(self, selector, across=0.5):
        with self.answered():
            self.click(self.point(selector, across))

    def drag(self, selector, target, across=0.5):
        with self.answered():
            self.slide(self.point(selector), self.point(target, across))

    def carry(self, selector, target, across, by_tapping):
        if by_tapping:
            self.tap(selector)
            self.press(target, across)
        else:
            self.drag(selector, target, across)


class Finger(Mouse):
    """Chromium's own touch input, since Playwright can only tap."""

    def __init__(self, page):
        super().__init__(page)
        self._session = page.context.new_cdp_session(page)

    def touch(self, kind, *points):
        touches = [{"x": x, "y": y} for x, y in points]
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    def click(self, point):
        self.page.touchscreen.tap(*point)

    def slide(self, start, end):
        self.touch("touchStart", start)
        self.touch("touchMove", (start[0], start[1] - 20))
        self.touch("touchMove", end)
        self.touch("touchEnd")

    def swipe(self, start, down):
        """The finger rests before it lifts, so that nothing is flung."""
        self.touch("touchStart", start)
        for share in (0.5, 1):
            self.touch("touchMove", (start[0], start[1] + share * down))
        self.page.wait_for_timeout(120)
        self.touch("touchEnd")


class SeleniumPointer(Mouse):
    """Of the `kind` "mouse" or "touch"."""

    def __init__(self, driver, kind):
        self._driver, self._kind = driver, kind

    def evaluate(self, function, argument=None):
        return self._driver.execute_script(f"return ({function})(arguments[0])", argument)

    def click(self, point):
        self.slide(point)

    def slide(self, start, *ends):
        first, *moves = ({"type": "pointerMove", "x": x, "y": y} for x, y in (start, *ends))
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        pointer = {"type": "pointer", "id": self._kind, "parameters": {"pointerType": self._kind}}
        steps = [first, down, *moves, up]
        self._driver.execute("actions", {"actions": [pointer | {"actions": steps}]})


def play_out(game, hand):
    """Play the largest play in each turn, tile by tile, dragging some and tapping others."""
    while True:
        hand.wait_for(f"{YOUR_TURN}, #result:not([hidden])")
        if game.over:
            return
        position = game.position
        if position.must_take:
            if position.discard and largest_play(position, position.discard).tiles:
                hand.press("#take")
            else:
                draw(game, hand)
            continue
        wanted = Draft(position)
        wanted.adopt(largest_play(position).table)
        for row in (row for row in wanted.rows if row not in wanted.start):
            for before, id in zip((None, *row.ids), row.ids, strict=False):
                target = "#space" if before is None else tile(before)
                hand.carry(tile(id), target, 0.8, by_tapping=id % 2)
        if game.rules.discards:
            hand.carry(tile(wanted.rack[0]), "#discard-pile", 0.5, by_tapping=game.turns % 4 < 2)
        elif wanted.is_changed:
            hand.press("#play")
        else:
            draw(game, hand)


def draw(game, hand):
    button = "#draw" if game.turns % 4 < 2 else "#pool"  # twice on one spot is a double tap
    if last_draw(game.position):
        hand.tap(button)
        hand.wait_for("#confirm[open]")
        button = "#yes"
    hand.press(button)
