"""The page's help: the rules in force, and how to move tiles.

The page draws tiles as pictures, and melds from the terminal's notation: [r3 +r4 ~r5], or in braces
if locked. The examples keep to the tiles that every game has.
"""

import rummikub_env as rk

Line = str | bool | int | None  # a line that does not apply is false


def guide(rules: rk.Rules, clock: bool, penalties: bool, games: int) -> list[tuple[str, list[str]]]:
    """Each topic's heading and paragraphs."""
    no_discard = ", with no discard" * rules.discards
    topics: dict[str, list[Line]] = {
        "The aim": _aim(rules),
        "A turn": _turn(rules),
        "The opening": _opening(rules),
        "Rearranging": [
            "Once you have opened, you may split, join and add to the melds on the table, so long "
            "as you lay a tile of your own and every tile ends in a valid meld.",
            "[r2 r3 r4 r5] and your k5 b5 become [r2 r3 r4] [+k5 ~r5 +b5]",
        ],
        "Jokers": _jokers(rules) if rules.jokers else [],
        "The trump": [
            rules.discards
            and "The trump lies face up from the deal on. You may take it in place of a draw, but "
            "only to lay it and win in that turn. The table is then laid out for you."
        ],
        "The end and the score": _end(rules, games),
        "The clock": [
            clock
            and f"A turn may take {rules.turn_seconds:g} seconds. After that the table goes back "
            "to how you found it, you draw one tile as a penalty, and the turn is over"
            f"{no_discard}."
        ],
        "Penalties": [
            penalties
            and "If you play a table that breaks a rule, it goes back to how you found it, you "
            f"draw three tiles, and the turn is over{no_discard}. Only invalid melds are marked "
            "beforehand."
        ],
        "Marks": [
            "[+r5] was just laid, or has just come to your rack.",
            "[~r5] was just moved from another meld.",
            rules.jokers and "[j=r5] is a joker that stands for r5.",
            rules.jokers and rules.locked_jokers and "{j=r5} has a padlock: its meld is locked.",
            "Tiles on a red ground are not a valid meld yet.",
        ],
        "Moving tiles": _moving(rules),
        "Keys": _keys(rules),
    }
    told = {name: [s for s in lines if s and isinstance(s, str)] for name, lines in topics.items()}
    return [(name, lines) for name, lines in told.items() if lines]


def _aim(rules: rk.Rules) -> list[Line]:
    sizes = "three or four" if rules.colours == 4 else "three"
    return [
        "Be the first to lay all your tiles on the table, in melds. A meld is a run or a group.",
        f"[r3 r4 r5] A run is three or more numbers in a row, of one colour. It stops at "
        f"{rules.numbers}.",
        f"[k5 r5 b5] A group is {sizes} tiles of one number, each of a different colour.",
    ]


def _turn(rules: rk.Rules) -> list[Line]:
    limit = rules.limit_in_force or 0
    return [
        "Take a tile: from the pool, or the one that was just discarded. Then lay tiles if you "
        "like, and end by discarding one. A discard that the next player leaves is out of the game."
        if rules.discards
        else "Either lay one or more tiles and press Play, or draw a tile from the pool.",
        limit == 1 and "If you can lay tiles, you must, and that goes for your opening too.",
        limit > 1
        and f"While you hold {limit} tiles or more, you must lay tiles if you can, and that goes "
        "for your opening too.",
    ]


def _opening(rules: rk.Rules) -> list[Line]:
    points = rules.opening_points
    worth = f", whose numbers add up to {points} points or more" if points else ""
    return [
        f"Your first play is whole melds from your own rack alone{worth}.",
        points and f"[k3 k4 k5] [k2 r2 b2] count 12 + 6 = 18 points{', too few' * (points > 18)}.",
        points and rules.jokers and "[b3 j=b4 b5] counts 12: a joker is worth what it stands for.",
        "Press Play for it. You may then go on in the same turn, and use the table too."
        if rules.play_after_opening
        else "You may use the table's tiles from your next turn on.",
    ]


def _jokers(rules: rk.Rules) -> list[Line]:
    if not rules.locked_jokers:
        return [
            "A joker stands for any tile. On the table it is moved like any other, and may then "
            "stand for something else.",
            "[r3 r4 j=r5] and your r2 k1 b1 become [+r2 r3 r4] [+k1 ~j=r1 +b1]",
        ]
    return [
        "A joker stands for any tile, and locks its meld: that can grow, but no tile may leave it.",
        "Once you have opened, you may swap a joker for the tile that it stands for, from your "
        "rack. The joker must at once make a new meld with two more tiles of your rack.",
        "{r3 r4 j=r5} and your r5 k1 b1 become [r3 r4 +r5] {+k1 ~j=r1 +b1}",
        "To swap, put your tile into the meld. If the joker stays there, move it out yourself.",
    ]


def _end(rules: rk.Rules, games: int) -> list[Line]:
    if rules.play_on_empty_pool:
        ending = "Once the pool is empty you pass in place of drawing. If all pass in a row"
    elif rules.discards:
        ending = "After the turn in which the pool's last tile is drawn"
    else:
        ending = "When the pool's last tile is drawn"
    way = "laying all tiles but one and discarding that" if rules.discards else "laying every tile"
    return [
        f"You win by {way}. Each other player then pays you the sum of their rack's numbers.",
        "[k2 b5 j] left in a rack cost 37: a joker counts 30."
        if rules.jokers
        else "[k2 b5] left in a rack cost 7.",
        f"{ending}, the game ends too. The lowest rack wins, and each other player pays the "
        "difference to it.",
        games > 1 and f"The highest total after {games} games wins the match.",
    ]


def _moving(rules: rk.Rules) -> list[Line]:
    return [
        "Drag a tile. Or tap some tiles, then tap where they go: a meld, the table or the rack.",
        "Hold a tile on the table to take it with all those to its right. So you split and join "
        "melds.",
        "A swipe up or down scrolls a full table. To drag a tile there, tap it first or start "
        "sideways.",
        rules.jokers
        and "A joker stands for the tile in whose place it lies. Where it could be another, ↻ "
        "changes it.",
        "Lay for me arranges the table for the rack tiles that you have chosen. With none chosen "
        "or laid, the button lays the most that it can. Undo and Reset take that back too.",
    ]


def _keys(rules: rk.Rules) -> list[Line]:
    can_press_play = not rules.discards or rules.play_after_opening
    moves = "D draw, " + "P play, " * can_press_play
    moves += "T take the discard, W take the trump, X discard, " * rules.discards
    return [
        "Arrows go from tile to tile. Space chooses one, Shift+Space or Shift-click the rest of a "
        "meld, and Escape none. Ctrl-click adds a tile of another meld.",
        "Enter puts the chosen tiles after this one, and Shift+Enter before it. N makes a new meld "
        "of them, and Backspace returns them to the rack.",
        f"{moves}U undo, R reset, S sort, L lay for me, A ask an agent.",
    ]
