"""From written tiles to melds, just as they were parted: what a joker is, and where a meld ends."""

from collections.abc import Callable, Sequence

from rummikub_env.rulebook.grammar import Written, quote, scan, split_before
from rummikub_env.rulebook.melds import MIN_MELD, Meld, completions, why_no_meld
from rummikub_env.rulebook.rules import Rules, require_in_range
from rummikub_env.rulebook.tiles import NUMBERS, Tile


class InvalidMeld(ValueError):
    """Tiles that were understood but make no meld: a fault of play, where others are of typing."""


def interpret(written: Sequence[Written], numbers: int, colours: int, locked_jokers: bool) -> Meld:
    """The one meld that these tiles are."""
    for face in _faces(written):
        require_in_range(face, numbers, colours)
    melds = readings(written, numbers, colours)
    if not melds:
        reason = why_no_meld(_faces(written), len(written), numbers, colours)
        raise InvalidMeld(f"{quote(written)} is not a valid meld: {reason}")
    if len(melds) > 1 and locked_jokers:
        choices = " or ".join(f"'{meld}'" for meld in melds)
        raise ValueError(f"{quote(written)} is ambiguous; say what the joker is: {choices}")
    # A free joker's face counts only towards an opening, so the player gets the best reading.
    return max(melds, key=lambda meld: meld.points)


def readings(written: Sequence[Written], numbers: int, colours: int) -> list[Meld]:
    """The melds that these tiles can be, once bare jokers are read from their places."""
    real = {tile.tile for tile in written}
    found = completions(_faces(written), len(written), numbers, colours)
    melds = [Meld.of(faces, real) for faces in found]
    runs = [meld for meld in melds if meld.is_run]
    groups = [meld for meld in melds if not meld.is_run]
    for order in (written, written[::-1]):
        placed = {(place, tile.face) for place, tile in enumerate(order) if tile.face}
        if in_place := [run for run in runs if placed.issubset(enumerate(run.faces))]:
            return in_place + groups
    return melds


def split_line(line: str, rules: Rules) -> list[Sequence[Written]]:
    """Commas and blanks both serve between tiles and between melds; meld sizes tell which."""
    written = scan(line)
    for parts in _partings(line, written):
        pieces = split_before(written, parts)
        if len(pieces) > 1 and all(len(piece) >= MIN_MELD for piece in pieces):
            return pieces
    pieces = split_before(written, _after_comma)
    if any(tile.gap != "-" for piece in pieces for tile in piece[1:]):
        return pieces
    return _group_words(pieces, rules) or [written] if written else []


def _after_comma(tile: Written) -> bool:
    return "," in tile.gap


def _partings(line: str, written: Sequence[Written]) -> list[Callable[[Written], bool]]:
    """The kinds of gap that may part a line's melds, the likeliest first."""
    partings = [
        _after_comma,
        lambda tile: ", " in tile.gap,
        lambda tile: _after_comma(tile) and not tile.shares,
    ]
    gaps = [tile.gap for tile in written[1:] if tile.gap != "-"]
    # A blank that also lies inside tiles, as in `red 4`, parts melds only by contrast with commas.
    is_inside_tiles = line.strip(" ,").count(" ") > "".join(gaps).count(" ")
    if not is_inside_tiles or len({"," in gap for gap in gaps}) > 1:
        partings.append(lambda tile: " " in tile.gap)
    return partings


def _group_words(words: Sequence[Sequence[Written]], rules: Rules) -> list[Sequence[Written]]:
    """Cut a list of tiles and ranges into the fewest melds, if there is just one way to."""
    cuts: list[list[list[Sequence[Written]]]] = [[[]]]  # for each start, up to two best ways
    for end in range(1, len(words) + 1):
        ways = []
        for start in (start for start in range(max(0, end - NUMBERS), end) if cuts[start]):
            tiles = [tile for word in words[start:end] for tile in word]
            if completions(_faces(tiles), len(tiles), rules.numbers, rules.colours):
                ways += [[*way, tiles] for way in cuts[start]]
        fewest = min(map(len, ways), default=0)
        cuts.append([way for way in ways if len(way) == fewest][:2])
    if len(cuts[-1]) > 1:
        raise ValueError("the table can be cut into melds in several ways; put ';' between them")
    return cuts[-1][0] if cuts[-1] else []


def _faces(written: Sequence[Written]) -> list[Tile]:
    return [tile.face for tile in written if tile.face]
