import pytest

import rummikub_env as rk

TINY = rk.Rules.preset("sabra", players=3, numbers=5, rack_size=10, opening_points=10)


def draw_to_the_end(match):
    for game in match:
        while not game.over:
            game.draw()
    return match


def test_the_highest_total_wins():
    match = rk.Match(TINY, games=4, seed=1, names=["Ada", "Ben", "Cy"])
    assert (match.over, match.winners, match.totals) == (False, (), (0, 0, 0))
    draw_to_the_end(match)
    assert len({game.seed for game in match.games}) == 4
    totals = [sum(game.scores[seat] for game in match.games) for seat in range(3)]
    assert match.totals == pytest.approx(totals)
    assert match.winners == (totals.index(max(totals)),)

    head, _, *rows, _, last = (line.split() for line in str(match).splitlines())
    assert head == ["Game", "Ada", "Ben", "Cy"]
    assert [tuple(map(float, row[1:])) for row in rows] == [game.scores for game in match.games]
    assert [float(cell) for cell in last[1:]] == totals


def test_a_match_depends_on_its_seed():
    first, again, other = (draw_to_the_end(rk.Match(TINY, seed=seed)) for seed in (1, 1, 2))
    assert len(first.scores) == 3
    assert first.scores == again.scores != other.scores


def test_an_unfinished_game_is_resumed_and_never_skipped():
    match = rk.Match(TINY)
    game = next(iter(match))
    assert next(iter(match)) is game
    with pytest.raises(ValueError, match="game 1 must be over"):
        list(match)


def test_no_seed_is_a_fresh_one_that_can_be_played_again():
    match = draw_to_the_end(rk.Match(TINY, seed=None))
    assert match.seed != rk.Match(TINY, seed=None).seed
    assert draw_to_the_end(rk.Match(TINY, seed=match.seed)).scores == match.scores


def test_a_match_says_what_it_is():
    assert repr(rk.Match(names=["Ada", "Ben"])) == "<Match sabra, 0 of 2 games: Ada 0, Ben 0>"
