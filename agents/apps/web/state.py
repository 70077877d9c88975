"""The JSON that the page draws. It is built from the person's view, so it has no hidden tile."""

from typing import Any

import rummikub_env as rk
from agents.apps.person.human import SEAT, describe_penalty, summarise_rules
from agents.apps.web.draft import Row
from agents.apps.web.web_game import WebGame

Json = dict[str, Any]

_TURNS_LISTED = 40


def state_of(web: WebGame) -> Json:
    match = web.runner.match
    return {
        "moment": web.moment,
        "names": match.names,
        "help": summarise_rules(match.rules),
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
    game, draft, names = web.runner.game, web.draft, web.runner.match.names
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
                "toMove": web.in_progress and seat == game.player,
                "did": _deeds(last[seat]) if seat in last else "",
            }
            for seat, rack in enumerate(racks)
        ],
        "log": [(turn.seat, _deeds(turn)) for turn in game.history[: -_TURNS_LISTED - 1 : -1]],
        "turn": _turn(web) if web.is_humans_turn else None,
        "advice": _advice(web) if web.is_humans_turn else None,
        "penalty": describe_penalty(last[SEAT]) if SEAT in last else "",
        "outcome": web.failure or game.outcome(names),
        "failed": bool(web.failure),
        "unsaved": " ".join(web.runner.unsaved.values()),
    }


def _row(web: WebGame, row: Row, pieces: list[Json]) -> Json:
    draft, laid, rules = web.draft, web.draft.laid, web.runner.match.rules
    shown = [pieces[id] | {"id": id, "face": None} for id in row.ids]
    for index, piece in enumerate(shown):
        if row.meld and row.meld.tiles[index].is_joker:
            piece["face"] = str(row.meld.faces[index])
        if draft.is_changed:  # the rivals' marks would be taken for the person's own
            piece["mark"] = "new" if piece["id"] in laid else "none"
    is_open = web.is_humans_turn and (row not in draft.start or not rules.locked_jokers)
    return {
        "pieces": shown,
        "fault": "" if row.meld else rules.why_no_meld(draft.tiles_of(row.ids)),
        "ambiguous": is_open and len(draft.readings_of(row.ids)) > 1,
    }


def _turn(web: WebGame) -> Json:
    human, draft = web.human, web.draft
    position, rules = human.game.position, human.game.rules
    laid = draft.tiles_of(draft.laid)
    if position.must_take:
        moves = ["draw", "take", "trump"]
    elif rules.discards:
        moves = ["discard"] if human.must_discard else ["play", "discard"]
    else:
        moves = ["play"] if position.just_opened else ["draw", "play"]
    barred = {
        "draw": draft.is_changed or human.must_lay,
        "take": position.discard is None,
        "trump": position.must_take and not human.game.action_mask()[rk.Action.TAKE_TRUMP],
        "play": not (draft.is_changed or position.just_opened),
    }
    return {
        "moves": {move: not barred.get(move) for move in moves},
        "mustTake": position.must_take,
        "changed": draft.is_changed,
        "canUndo": draft.can_undo,
        "atStake": human.risks_penalty(laid),
        "objection": _objection(web),
        "opening": None if position.opened[SEAT] else [draft.points, rules.opening_points],
        "limit": rules.limit_in_force if human.must_lay else None,
    }


def _objection(web: WebGame) -> str:
    """What is wrong with the draft. With penalties it is not told, or a play would be no risk."""
    human, draft = web.human, web.draft
    laid = draft.tiles_of(draft.laid)
    if not draft.is_changed or human.risks_penalty(laid):
        return ""
    try:
        return human.game.check(draft.table, human.any_discard(laid)) or ""
    except ValueError as mistake:
        return str(mistake)


def _advice(web: WebGame) -> Json | None:
    if web.advice is None:
        return None
    adviser, advice = web.advice
    return {
        "adviser": adviser,
        "deeds": _deeds(advice.turn),
        "steps": advice.steps,
        "canFollow": bool(advice.turn.laid) and not web.human.game.position.must_take,
    }


def _deeds(turn: rk.Turn) -> str:
    """The turn in words. The player's name is left out, or a name like r5 would become a tile."""
    return turn.describe([""] * (turn.seat + 1)).strip()
