"""The JSON that the page draws. Until a game ends, it holds nothing that the person cannot see."""

from typing import Any

import rummikub_env as rk
from agents.apps.person.advice import describe_value
from agents.apps.person.human import SEAT
from agents.apps.person.words import deeds
from agents.apps.web import prompts
from agents.apps.web.draft import Row
from agents.apps.web.guide import guide
from agents.apps.web.menu import title_of
from agents.apps.web.visit import WebVisit
from agents.apps.web.web_game import WebGame

Json = dict[str, Any]

_TURNS_LISTED = 40


def state_of(visit: WebVisit) -> Json:
    web = visit.web
    return {
        "moment": visit.moment,
        "menu": visit.menu.data(visit.setup),
        "match": _match(visit, web) if web else None,
        "game": _game(web) if web and web.runner.match.games else None,
        "unsaved": " ".join(why for one in visit.matches for why in one.runner.unsaved.values()),
    }


def _match(visit: WebVisit, web: WebGame) -> Json:
    match = web.runner.match
    return {
        "title": title_of(visit.setup),
        "names": web.names,
        "help": guide(match.rules, web.has_clock, web.runner.penalties, match.length),
        "advisers": web.advisers,
        "games": match.length,
        "dealt": len(match.games),
        "earlierGames": len(visit.games) - len(match.games),
        "scores": match.scores,
        "totals": match.totals,
        "winners": match.winners,
        "canDeal": web.can_deal,
    }


def _game(web: WebGame) -> Json:
    game, draft = web.runner.game, web.draft
    position, rules = game.position, game.rules
    viewer = rk.render.Viewer(SEAT)
    viewer.data(web.previous)
    seen = viewer.data(position)
    racks, dead = seen["shelves"][: rules.players], seen["shelves"][rules.players :]
    pieces = [*racks[SEAT]["pieces"], *(piece for meld in seen["melds"] for piece in meld)]
    last = {turn.seat: turn for turn in game.history}
    listed = game.history[: -_TURNS_LISTED - 1 : -1]
    return {
        "pool": len(position.pool),
        "offers": [offer["pieces"] for offer in seen["offers"]],
        "dead": dead[0]["pieces"] if dead else [],
        "rows": [_row(web, row, pieces) for row in draft.rows],
        "rack": [pieces[id] | {"id": id} for id in draft.rack],
        "seats": [
            {
                "held": len(rack["pieces"]),
                "known": [piece for piece in rack["pieces"] if piece["tile"]],
                "opened": position.opened[seat],
                "toMove": web.in_progress and seat == game.player,
                "did": deeds(last[seat]) if seat in last else "",
            }
            for seat, rack in enumerate(racks)
        ],
        "log": [(turn.seat, deeds(turn)) for turn in listed],
        "moves": _moves(web),
        "turn": _turn(web) if web.is_humans_turn else None,
        "advice": _advice(web) if web.is_humans_turn else None,
        "penalty": web.penalty,
        "outcome": web.failure or game.outcome(web.names),
        "result": _result(game) if game.over else None,
    }


def _row(web: WebGame, row: Row, pieces: list[Json]) -> Json:
    draft, laid, rules = web.draft, web.draft.laid, web.runner.match.rules
    shown = [pieces[id] | {"id": id, "face": None} for id in row.ids]
    for index, piece in enumerate(shown):
        if row.meld and row.meld.tiles[index].is_joker:
            piece["face"] = str(row.meld.faces[index])
        if piece["locked"] and piece["id"] in draft.freed_jokers:
            piece["locked"] = False
        if draft.is_changed:  # the rivals' marks would be taken for the person's own
            piece["mark"] = "new" if piece["id"] in laid else "none"
    is_open = web.is_humans_turn and (row not in draft.start or not rules.locked_jokers)
    return {
        "pieces": shown,
        "fault": "" if row.meld else rules.why_no_meld(draft.tiles_of(row.ids)),
        "ambiguous": is_open and len(draft.readings_of(row.ids)) > 1,
    }


def _moves(web: WebGame) -> list[str]:
    """The buttons to show. While the others play, they are those that the next turn begins with."""
    position = web.runner.game.position
    if not position.rules.discards:
        return ["draw", "play"]
    if position.must_take or not web.is_humans_turn:
        return ["draw", "take", "trump"]
    return ["discard"] if web.human.must_discard else ["play", "discard"]


def _turn(web: WebGame) -> Json:
    draft, position = web.draft, web.runner.game.position
    return {
        "prompt": prompts.prompt(web),
        "barred": prompts.barred(web),
        "objection": prompts.objection(web),
        "lastDraw": prompts.last_draw(position),
        "mustTake": position.must_take,
        "changed": draft.is_changed,
        "hasLaid": bool(draft.laid),
        "atStake": web.human.risks_penalty(draft.tiles_of(draft.laid)),
        "opening": None if position.opened[SEAT] else [draft.points, position.rules.opening_points],
    }


def _advice(web: WebGame) -> Json | None:
    if not (advice := web.advice):
        return {"failure": web.advice_failure} if web.advice_failure else None
    position = web.runner.game.position
    if position.just_opened:
        when = "After your opening"
    elif position.rules.discards and not position.must_take:
        when = "With the tile that you took"
    else:
        when = "From the start of this turn"
    return {
        "adviser": web.adviser,
        "when": when,
        "deeds": deeds(advice.turn),
        "value": describe_value(advice),
        "steps": advice.steps,
        "canFollow": bool(advice.turn.laid) and not position.must_take,
    }


def _result(game: rk.Game) -> Json:
    """Every rack, and how the scores follow from their values."""
    racks = game.position.racks
    values = [sum(tile.value for tile in rack) for rack in racks]
    if game.ending is rk.Ending.WENT_OUT:
        how = "Each loser pays the winner the sum of their rack."
    else:
        how = f"The lowest rack, {min(values)}, wins. Each loser pays the difference to it."
    if jokers := [tile for rack in racks for tile in rack if tile.is_joker]:
        how += f" A joker counts {jokers[0].value}."
    return {"racks": [[*map(str, rack)] for rack in racks], "values": values, "how": how}
