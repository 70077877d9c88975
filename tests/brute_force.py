"""The legal plays and actions, found by trying everything. The yardstick for the kernel.

It shares no logic with the kernel or the referee, and is meant to be checked by reading. Time
doubles with each rack tile, so keep to racks of about ten.

Loose tiles are sorted tuples of ints. A meld is a pair of parallel tuples, (tiles, faces).
"""

from functools import cache, lru_cache
from itertools import combinations, product

JOKER, END_TURN, DRAW, GO_OUT, TAKE_DISCARD, TAKE_TRUMP, DISCARD = range(52, 59)


def plus(*parts):
    return tuple(sorted(int(tile) for part in parts for tile in part))


def minus(tiles, part):
    """What is left of `tiles` without `part`, or None if they do not hold it."""
    left = list(tiles)
    for tile in part:
        if tile not in left:
            return None
        left.remove(tile)
    return tuple(left)


def subsets(tiles):
    return {part for size in range(len(tiles) + 1) for part in combinations(tiles, size)}


def is_run(faces):
    return faces[0] // 13 == faces[1] // 13


def points(melds):
    return sum(face % 13 + 1 for _, faces in melds for face in faces)


@cache
def every_meld(rules):
    shapes = []
    for colour in range(rules.colours):
        for low, high in combinations(range(rules.numbers), 2):
            if high - low >= 2:
                shapes.append(tuple(colour * 13 + n for n in range(low, high + 1)))
    for number, size in product(range(rules.numbers), (3, 4)):
        shapes += combinations([colour * 13 + number for colour in range(rules.colours)], size)
    return [
        (tuple(JOKER if face in replaced else face for face in faces), faces)
        for faces in shapes
        for jokers in range(rules.jokers + 1)
        for replaced in combinations(faces, jokers)
    ]


@cache
def melds_by_lowest_tile(rules):
    return {tile: [m for m in every_meld(rules) if min(m[0]) == tile] for tile in range(JOKER + 1)}


def first_melds(rules, tiles):
    """Each meld that the lowest of `tiles` can be in, with the tiles left over."""
    kinds = set(tiles)
    for meld in melds_by_lowest_tile(rules)[tiles[0]]:
        if kinds.issuperset(meld[0]) and (rest := minus(tiles, meld[0])) is not None:
            yield meld, rest


@lru_cache(maxsize=200_000)
def can_arrange(rules, tiles):
    return not tiles or any(can_arrange(rules, rest) for _, rest in first_melds(rules, tiles))


def arrangements(rules, tiles):
    """Every way to lay out exactly these tiles as melds."""
    if not tiles:
        yield ()
    elif can_arrange(rules, tiles):
        for meld, rest in first_melds(rules, tiles):
            for others in arrangements(rules, rest):
                yield (meld, *others)


def openings(rules, rack):
    """Every opening, as its tiles and its melds."""
    for tiles in subsets(rack) - {()}:
        for melds in arrangements(rules, tiles):
            if points(melds) >= rules.opening_points:
                yield tiles, melds


@cache
def additions(rules, locked):
    """Each set of tiles that a locked meld can take, the empty one included."""
    tiles, faces = locked
    found = set()
    for grown_tiles, grown_faces in every_meld(rules):
        if is_run(faces):  # every tile keeps its face
            grown = set(zip(grown_tiles, grown_faces, strict=True))
            fits = grown >= set(zip(tiles, faces, strict=True))
        else:  # the joker may change colour
            fits = not is_run(grown_faces) and minus(grown_tiles, tiles) is not None
        if fits:
            found.add(plus(minus(grown_tiles, tiles)))
    return found


def can_finish(rules, locked, loose):
    """Whether the `locked` melds can take some loose tiles so that the others make melds."""
    if not locked:
        return can_arrange(rules, loose)
    rests = (minus(loose, added) for added in additions(rules, locked[0]))
    return any(rest is not None and can_finish(rules, locked[1:], rest) for rest in rests)


def replacements(rules, meld):
    """Each tile that may take the place of a joker in `meld`, with the meld that results."""
    tiles, faces = meld
    if is_run(faces):
        for place, face in enumerate(faces):
            if tiles[place] == JOKER:
                yield face, ((*tiles[:place], face, *tiles[place + 1 :]), faces)
    elif JOKER in tiles:
        for colour in range(rules.colours):
            tile = colour * 13 + faces[0] % 13
            wanted = plus(minus(tiles, [JOKER]), [tile])
            for group in melds_by_lowest_tile(rules)[wanted[0]]:
                if plus(group[0]) == wanted and not is_run(group[1]):
                    yield tile, group


def after_swaps(rules, table, rack, made=()):
    """The table and rack after any number of swaps. `made` are the freed jokers' new melds."""
    yield (*table, *made), rack
    for place, meld in enumerate(table):
        for tile, swapped in replacements(rules, meld):
            for new in (m for m in every_meld(rules) if len(m[0]) == 3 and JOKER in m[0]):
                rest = minus(rack, [tile, *minus(new[0], [JOKER])])
                if rest is not None:
                    changed = (*table[:place], swapped, *table[place + 1 :])
                    yield from after_swaps(rules, changed, rest, (*made, new))


def plays_once_opened(rules, table, rack):
    starts = set(after_swaps(rules, table, rack)) if rules.locked_jokers else [(table, rack)]
    plays = set()
    for melds, rest in starts:
        locked = [meld for meld in melds if rules.locked_jokers and JOKER in meld[0]]
        loose = plus(*(meld[0] for meld in melds if meld not in locked))
        for laid in subsets(rest):
            if can_finish(rules, locked, plus(loose, laid)):
                plays.add(plus(minus(rack, rest), laid))
    return plays - {()}


def as_pairs(table):
    return tuple((tuple(map(int, meld.tiles)), tuple(map(int, meld.faces))) for meld in table)


@lru_cache(maxsize=64)
def _legal_plays(rules, table, rack, opened):
    if opened:
        return frozenset(plays_once_opened(rules, table, rack))
    return frozenset(tiles for tiles, _ in openings(rules, rack))


def legal_plays(rules, table, rack, opened):
    """Every set of rack tiles that one play can lay, as sorted tuples. No discard is kept back."""
    return set(_legal_plays(rules, as_pairs(table), plus(rack), opened))


def wins_with_trump(position):
    rules, opened = position.rules, position.opened[position.player]
    rack = plus(position.rack, [position.trump])
    laid_in_turn = legal_plays(rules, position.table, rack, opened)
    if rules.play_after_opening and not opened:
        for first, melds in openings(rules, rack):
            table = (*as_pairs(position.table), *melds)
            for second in plays_once_opened(rules, table, minus(rack, first)):
                laid_in_turn.add(plus(first, second))
    return any(len(laid) == len(rack) - 1 and position.trump in laid for laid in laid_in_turn)


def action_mask(position):
    """The legal actions of the seat to move, in a game that is not over."""
    rules, rack, picks = position.rules, plus(position.rack), plus(position.picks)
    opened = position.opened[position.player]
    if position.must_take:
        actions = {DRAW}
        if position.discard is not None:
            actions.add(TAKE_DISCARD)
        if position.trump is not None and wins_with_trump(position):
            actions.add(TAKE_TRUMP)
        return actions

    most = len(rack) - 1 if rules.discards else len(rack)
    plays = {play for play in legal_plays(rules, position.table, rack, opened) if len(play) <= most}
    holding_picks = [play for play in plays if minus(play, picks) is not None]
    actions = {tile for play in holding_picks for tile in minus(play, picks)}
    if any(len(play) == most for play in holding_picks):
        actions.add(GO_OUT)

    at_limit = rules.hold_limit is not None and len(rack) >= rules.hold_limit
    obliged = (rules.must_play or at_limit) and plays
    may_lay_nothing = not picks and (position.just_opened or not obliged)
    if rules.discards:
        if picks in plays or may_lay_nothing:
            actions |= {DISCARD + tile for tile in minus(rack, picks)}
        if picks in plays and rules.play_after_opening and not opened:
            actions.add(END_TURN)
    elif picks in plays:
        actions.add(END_TURN)
    elif may_lay_nothing:
        actions.add(END_TURN if position.just_opened else DRAW)
    return actions
