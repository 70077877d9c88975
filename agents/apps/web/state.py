"""All that a page is sent. Hidden tiles stay out because it is built on the person's own view."""

from typing import Any

import rummikub_env as rk
from agents.apps.person.hand import SEAT, penalty_in_words, rules_in_short
from agents.apps.web.draft import Row
from agents.apps.web.readings import why_no_meld
from agents.apps.web.web_game import WebGame

Json = dict[str, Any]

_TURNS_LISTED = 40


def state_of(web: WebGame) -> Json:
    match = web.sitting.match
    return {
        "moment": web.moment,
        "names": match.names,
        "help": rules_in_short(match.rules),
        "advisers": web.advisers,
        "games": match.length,
        "dealt": len(match.games),
        "scores": match.scores,
        "totals": match.totals,
        "winners": match.winners,
        "canDeal": web.can_deal,
        "game": _game(web) if match.games else None,
    }


def _game(web: WebGame) -> Json:
    game, draft, names = web.sitting.game, web.draft, web.sitting.match.names
    position = game.position
    viewer = rk.render.Viewer(SEAT)
    viewer.data(web.previous)
    seen = viewer.data(position)
    racks, dead = seen["shelves"][: len(names)], seen["shelves"][len(names) :]
    pieces = [*racks[SEAT]["pieces"], *(piece for meld in seen["melds"] for piece in meld)]
    last = {turn.seat: turn for turn in game.history}
    return {
        "rules": seen["rules"],
        "pool": len(position.pool),
        "offers": [offer["pieces"] for offer in seen["offers"]],
        "dead": dead[0]["pieces"] if dead else [],
        "rows": [_row(web, row, pieces) for row in draft.rows],
        "rack": [pieces[id] | {"id": id} for id in draft.rack],
        "sorting": draft.sorting,
        "seats": [
            {
                "held": len(rack["pieces"]),
                "known": [piece for piece in rack["pieces"] if piece["tile"]],
                "opened": position.opened[seat],
                "toMove": web.is_under_way and seat == game.player,
                "did": _deeds(last[seat]) if seat in last else "",
            }
            for seat, rack in enumerate(racks)
        ],
        "log": [(turn.seat, _deeds(turn)) for turn in game.history[: -_TURNS_LISTED - 1 : -1]],
        "turn": _turn(web) if web.is_persons_turn else None,
        "advice": _advice(web) if web.is_persons_turn else None,
        "penalty": penalty_in_words(last[SEAT]) if SEAT in last else "",
        "outcome": web.failure or game.outcome(names),
        "failed": bool(web.failure),
        "unsaved": web.unsaved,
    }


def _row(web: WebGame, row: Row, pieces: list[Json]) -> Json:
    draft, laid = web.draft, web.draft.laid
    shown = [pieces[id] | {"id": id, "face": None} for id in row.ids]
    for index, piece in enumerate(shown):
        if row.meld and row.meld.tiles[index].is_joker:
            piece["face"] = str(row.meld.faces[index])
        if draft.is_changed:  # the rivals' marks would be taken for the person's own
            piece["mark"] = "new" if piece["id"] in laid else "none"
    is_open = web.is_persons_turn and (
        row not in draft.start or not web.hand.game.rules.locked_jokers
    )
    return {
        "pieces": shown,
        "fault": "" if row.meld else why_no_meld(draft.tiles_of(row.ids), web.hand.game.rules),
        "ambiguous": is_open and len(draft.readings_of(row.ids)) > 1,
    }


def _turn(web: WebGame) -> Json:
    hand, draft = web.hand, web.draft
    position, rules = hand.game.position, hand.game.rules
    laid = draft.tiles_of(draft.laid)
    if position.must_take:
        moves = ["draw", "take", "trump"]
    elif rules.discards:
        moves = ["discard"] if hand.must_discard else ["play", "discard"]
    else:
        moves = ["play"] if position.just_opened else ["draw", "play"]
    barred = {
        "draw": draft.is_changed or hand.must_lay,
        "take": position.discard is None,
        "trump": position.must_take and not hand.game.action_mask()[rk.Action.TAKE_TRUMP],
        "play": not (draft.is_changed or position.just_opened),
    }
    return {
        "moves": {move: not barred.get(move) for move in moves},
        "mustTake": position.must_take,
        "changed": draft.is_changed,
        "canUndo": draft.can_undo,
        "atStake": hand.is_at_stake(laid),
        "objection": _objection(web),
        "opening": None if position.opened[SEAT] else [draft.points, rules.opening_points],
        "limit": rules.limit_in_force if hand.must_lay else None,
    }


def _objection(web: WebGame) -> str:
    """Under penalties the referee speaks only after the play, or nothing would be at stake."""
    hand, draft = web.hand, web.draft
    laid = draft.tiles_of(draft.laid)
    if not draft.is_changed or hand.is_at_stake(laid):
        return ""
    try:
        return hand.game.check(draft.table, hand.any_discard(laid)) or ""
    except ValueError as slip:
        return str(slip)


def _advice(web: WebGame) -> Json | None:
    if web.advice is None:
        return None
    adviser, advice = web.advice
    return {
        "adviser": adviser,
        "deeds": _deeds(advice.turn),
        "steps": advice.steps,
        "canFollow": bool(advice.turn.laid) and not web.hand.game.position.must_take,
    }


def _deeds(turn: rk.Turn) -> str:
    """Without the name, since the page draws the tiles that this names."""
    return turn.describe([""] * (turn.seat + 1)).strip()
