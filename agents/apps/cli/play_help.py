"""What `rummikub play` tells a person who asks: the commands, and hints."""

from collections import Counter

import rummikub_env as rk
from agents.apps.person.human import format_tiles, largest_play
from agents.apps.person.words import describe_rules


def instructions(rules: rk.Rules) -> str:
    commands = {
        "r5 r6 r7": "lay these tiles; the table is rearranged for you",
        "table": "edit the table yourself, or write it all: table r4-7, k8 b8 o8",
        "draw (d)": "take a tile from the pool",
    }
    if rules.discards:
        commands |= {
            "take": "take the last discard instead",
            "trump": "take the trump instead, and win with it",
            "discard k2": "end the turn; with a play: r5 r6 r7 discard k2 (x for short)",
        }
    elif rules.play_after_opening:
        commands["done"] = "end the turn after your opening"
    commands |= {
        "out": "lay all that you hold and win",
        "hint (h)": "what you can lay",
        "sort (s)": "sort your rack by number, or by colour again",
        "show": "show the table again",
        "help, quit": "show this list, leave the game",
    }
    lines = [
        "Be first to lay all your tiles, in runs (r4 r5 r6) and groups (k8 b8 o8).",
        *describe_rules(rules),
        "Tiles: k black, r red, b blue, o orange, j joker; r4-7 is r4 r5 r6 r7.",
    ]
    return "\n".join(lines + [f"  {word:<12}{what}" for word, what in commands.items()])


def hint(game: rk.Game) -> str:
    """The play with the most tiles. It uses only what the mover can see."""
    position, mask = game.position, game.action_mask()
    if position.must_take:
        return _what_to_take(game)
    if mask[rk.Action.GO_OUT]:
        return "You can win now: type out."
    best = largest_play(position)
    if not best.tiles:
        return f"You have no {'play' if position.opened[game.player] else 'opening'}."
    made = Counter(best.table) - Counter(position.table)
    lines = [f"The most you can lay: {format_tiles(best.tiles)}"]
    lines.append(f"That makes: {', '.join(map(str, made.elements()))}")
    if others := {tile for tile in position.rack if mask[tile]} - set(best.tiles):
        lines.append(f"Other plays could use: {format_tiles(others)}")
    return "\n".join(lines)


def _what_to_take(game: rk.Game) -> str:
    position = game.position
    if game.action_mask()[rk.Action.TAKE_TRUMP]:
        return "You can win now: type trump."
    if position.discard is None:
        return "Draw: there is no discard to take."
    best = largest_play(position, position.discard).tiles
    if best.count(position.discard) > position.rack.count(position.discard):
        return f"Take {position.discard}, and you can lay {format_tiles(best)}"
    return f"Draw: {position.discard} is no part of your largest play."
