"""What the page tells the person in their turn: what to do next, and why a button is off."""

import rummikub_env as rk
from agents.apps.person.human import SEAT
from agents.apps.web.web_game import WebGame


def prompt(web: WebGame) -> tuple[str, str]:
    """The line above the rack, and its tone: "fault", "good", "urgent" or none."""
    human, draft, position = web.human, web.draft, web.runner.game.position
    rules = position.rules
    if draft.freed_jokers and position.opened[SEAT]:
        return "The joker is free. Now make a new meld of it with two tiles of your rack.", "urgent"
    if fault := objection(web):
        return fault, "fault"
    if draft.laid and web.runner.penalties:
        return "A play that breaks a rule costs three tiles.", ""
    if draft.laid:
        return f"That is legal. Now {'discard' if human.must_discard else 'press Play'}.", "good"
    if human.must_lay:
        return _obligation(position), "urgent"
    if ending := last_draw(position):
        return ending, "urgent"
    if position.must_take:
        return "Your turn: take a tile.", ""
    if draft.is_changed:
        return "The table stays like this only if you also lay a tile of your rack.", ""
    if position.just_opened and not rules.discards:
        return "Lay more, or end the turn.", ""
    play = "lay tiles" if position.opened[SEAT] else f"open with {rules.opening_points} points"
    if rules.discards:
        return f"You may {play}. Then choose a tile to discard.", ""
    otherwise = "draw" if position.pool else "pass"
    return f"Your turn: {play}, or {otherwise}. Drag or tap tiles to move them.", ""


def objection(web: WebGame) -> str:
    """What is wrong with the draft. With penalties, only what is marked in red is told."""
    human, draft, rules = web.human, web.draft, web.runner.match.rules
    laid = draft.tiles_of(draft.laid)
    if not laid or human.risks_penalty(laid):
        loose = (draft.tiles_of(row.ids) for row in draft.rows if not row.meld)
        return next(map(rules.why_no_meld, loose), "")
    try:
        return human.game.check(draft.table, human.any_discard(laid)) or ""
    except ValueError as mistake:
        return str(mistake)


def last_draw(position: rk.Position) -> str:
    """A warning, if the game ends with a draw or a pass that can be made now."""
    rules = position.rules
    if position.just_opened or (rules.discards and not position.must_take):
        return ""
    if rules.play_on_empty_pool:
        is_last = not position.pool and position.passes == rules.players - 1
        return "All the others have passed: your pass ends the game." if is_last else ""
    when = " after this turn" if rules.discards else ""
    is_last = len(position.pool) == 1
    return f"One tile is left in the pool: this draw ends the game{when}." if is_last else ""


def barred(web: WebGame) -> dict[str, str]:
    """The buttons that do nothing now, each with the reason."""
    human, draft, position = web.human, web.draft, web.runner.game.position
    has_taken = position.rules.discards and not position.must_take
    can_win = position.must_take and human.game.action_mask()[rk.Action.TAKE_TRUMP]
    must_lay = human.must_lay and not draft.laid
    has_no_play = not (draft.laid or position.just_opened)
    reasons = [
        ("draw take trump", has_taken, "You have taken this turn's tile. End with a discard."),
        ("arrange play discard", position.must_take, "A turn begins by taking a tile."),
        ("draw discard", must_lay, _obligation(position)),
        ("draw", position.just_opened, "You have opened in this turn, so you do not draw."),
        ("draw", draft.laid, "You have laid tiles. Play them, or Reset to draw instead."),
        ("take", position.discard is None, "There is no discard to take."),
        ("trump", not can_win, "You may take the trump only to lay it and win at once."),
        ("play", has_no_play, "First lay a tile of your rack on the table."),
        ("undo", not draft.can_undo, "There is nothing to undo."),
        ("reset", not draft.is_changed, "The table is as you found it."),
    ]
    # Reversed, so that a button keeps the first reason that holds.
    return {id: why for ids, holds, why in reversed(reasons) if holds for id in ids.split()}


def _obligation(position: rk.Position) -> str:
    limit = position.rules.limit_in_force
    why = f"You hold {len(position.rack)} tiles, and the limit is {limit}. " if limit != 1 else ""
    if position.opened[SEAT]:
        return f"{why}You can lay a tile now, so you must."
    return f"{why}An opening is possible now, so you must open."
