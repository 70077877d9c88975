"""`python -m benchmarks.joker_place`: what it is worth to choose where a joker is locked in."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Annotated

import numpy as np
import typer

import agents
import rummikub_env as rk
from agents.arena.intervals import rate_interval
from agents.arena.protocol import deal_seeds, win_shares
from agents.baselines.tactics import JOKER
from agents.search.agent import DEPTH
from agents.search.lookahead import contenders
from agents.search.rollouts import UNPLANNED, roll_out
from rummikub_env.rulebook.locks import locks_of
from rummikub_env.rulebook.melds import every_meld, tiles_on, without
from rummikub_env.rulebook.tiles import format_tiles

TASK = rk.TASKS["duel-v0"]
ROUNDS, FEWEST_WORLDS = 4, 8
Table = Sequence[rk.Meld]


def main(
    agent: str = "pretrained",
    rollouts: int = 256,
    deals: Annotated[int, typer.Option(min=1)] = 1000,
    tuning: bool = False,
) -> None:
    """Print what search wins on duel-v0 if it places its jokers, against itself if it does not.

    Both seats first play each deal by the actions. Then the game is played again for each seat,
    from the first turn in which it prefers another place. All else cancels, so few deals will do.
    """
    search = agents.Search(TASK.rules, base=agents.load(agent, TASK.rules), rollouts=rollouts)
    games = [rk.Game(TASK.rules, seed=int(seed)) for seed in deal_seeds(deals, 0, tuning)]
    forks: dict[tuple[int, int], rk.Game] = {}
    for deal, action in _moves(search, games):
        key = deal, games[deal].player
        if key not in forks and (table := better_place(search, games[deal], action)):
            forks[key] = _after(games[deal], table)
        games[deal].act(action)

    placers, again = [seat for _, seat in forks], [*forks.values()]
    for index, action in _moves(search, again):
        game = again[index]
        if game.player == placers[index] and (table := better_place(search, game, action)):
            game.play(table)
        else:
            game.act(action)

    wins = win_shares(np.array([game.scores for game in games]))
    for (deal, seat), game in forks.items():
        wins[deal, seat] = win_shares(np.array(game.scores))[seat]
    low, high = rate_interval(wins.mean(axis=1))
    print(f"It places a joker otherwise in {len(forks):,} of {wins.size:,} games,", end=" ")
    print(f"and wins {wins.mean():.1%} ({100 * low:.1f}-{100 * high:.1f}) of them all.")


def places(game: rk.Game) -> list[Table]:
    """The tables on which the picks may be laid, one for each way of locking the jokers.

    The engine's comes first. Each of the others makes one of its joker melds anew.
    """
    laid = game.copy()
    laid.act(rk.Action.END_TURN)
    rules, table = game.rules, laid.position.table
    if locks_of(rules, table) == locks_of(rules, game.position.table):
        return [table]
    fixed = () if game.position.opened[game.player] else game.position.table
    movable = list(table)
    for meld in fixed:
        movable.remove(meld)
    found: dict[object, Table] = {locks_of(rules, table): table}
    for home in filter(lambda meld: meld.has_joker, movable):
        kept = [*fixed, *(meld for meld in movable if meld.has_joker)]
        kept.remove(home)
        tiles = without(tiles_on(table), tiles_on(kept))
        for meld in _joker_melds(rules, tiles):
            try:
                rest = rk.parse_table(format_tiles(without(tiles, meld.tiles)), rules)
            except ValueError:
                continue
            if not game.check(other := (*kept, meld, *rest)):
                found.setdefault(locks_of(rules, other), other)
    return [*found.values()]


def better_place(search: agents.Search, game: rk.Game, action: int) -> Table | None:
    """The table that rollouts prefer to the engine's, if this action changes a joker's meld."""
    if action != rk.Action.END_TURN:
        return None
    if len(tables := places(game)) == 1:
        return None
    rules, seen = game.rules, game.observe()[None]
    views = np.stack([_after(game, table).observe(game.player) for table in tables])
    kept, scores = np.arange(len(tables)), np.empty((len(tables), 0))
    for _ in range(ROUNDS):
        if len(kept) == 1:
            break
        rows = np.zeros(max(search.rollouts // len(kept), FEWEST_WORLDS), np.intp)
        env, seed = rk.BatchEnv(len(rows), rules), int(search.rng.integers(2**32))
        env.set_states(search.simulate.worlds(seen, rows))
        held = env.layout.view(env.state()).counts("racks")[:, 1:]
        # With the same racks and seed, every place meets the same pools.
        states = np.concatenate([env.sample_states(views[rows + k], seed, held) for k in kept])
        scripts = np.full((len(states), 1), UNPLANNED)
        returns = roll_out(search.rollout, rules, states, scripts, DEPTH - 1, bootstrap=True)
        scores = np.hstack([scores, returns.reshape(len(kept), -1)])
        best = contenders(scores)
        kept, scores = kept[best], scores[best]
    return tables[kept[0]] if kept[0] else None


def _joker_melds(rules: rk.Rules, tiles: Sequence[rk.Tile]) -> Iterator[rk.Meld]:
    """Each meld of these tiles that holds all their jokers."""
    for faces in sorted(every_meld(rules.numbers, rules.colours)):
        for wild in combinations(faces, tiles.count(rk.Tile(JOKER))):
            if not without(real := without(faces, wild), tiles):
                yield rk.Meld.of(faces, real)


def _moves(agent: agents.Agent, games: list[rk.Game]) -> Iterator[tuple[int, int]]:
    """An index and the agent's action in that game, until the caller has played them all out."""
    while live := [index for index, game in enumerate(games) if not game.over]:
        observations = np.stack([games[index].observe() for index in live])
        masks = np.stack([games[index].action_mask() for index in live])
        yield from zip(live, agent.act(observations, masks).tolist(), strict=True)


def _after(game: rk.Game, table: Table) -> rk.Game:
    after = game.copy()
    after.play(table)
    return after


if __name__ == "__main__":
    typer.run(main)
