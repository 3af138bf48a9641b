"""Games with shared rows against `linprog`, and the samples of their solutions."""

import numpy as np
import pytest
from scipy.optimize import linprog

from prefdsl.compiler.numerics import hit_and_run
from prefdsl.compiler.numerics.matrix_games import Games, RoughRows, WarmGame
from prefdsl.compiler.settings import Settings

WIDTH = 5


def rough(cells):
    count = len(cells)
    return RoughRows(cells, np.full(count, 1e-14), np.ones(count, bool), lambda at: cells[at] != 0)


def random_games(generator, count):
    """Past 64 rows, some join only once they are broken."""
    rows = generator.uniform(-1, 1, (4 * count, WIDTH))
    return Games(rough(rows[rows.mean(axis=1) > 0.1][:count]), count)


def is_feasible(rows):
    return linprog(np.zeros(WIDTH), -rows, -np.ones(len(rows))).status == 0


@pytest.mark.parametrize(("shared", "each"), [(0, 2), (10, 1), (150, 1), (150, 3)])
def test_each_game_is_won_or_refuted_rightly(shared, each):
    generator = np.random.default_rng(shared + each)
    games, own = random_games(generator, shared), generator.uniform(-1, 1, (40, each, WIDTH))
    outcomes = games.play(rough(own.reshape(-1, WIDTH)), each)
    expected = np.array([is_feasible(np.vstack([games.rows, rows])) for rows in own])
    assert 0 < expected.sum() < len(expected)
    assert (outcomes.met == expected).all()
    assert (outcomes.refuted == ~expected).all()


def test_a_warm_game_gives_a_solution_or_a_core():
    generator = np.random.default_rng(0)
    games, own = random_games(generator, 100), generator.uniform(-1, 1, (12, WIDTH))
    game, won = WarmGame(games, rough(own)), set()
    for _ in range(40):
        kept = np.flatnonzero(generator.random(12) < 0.25)
        strategy, core = game.play(kept)
        won.add(core is None)
        if core is None:
            assert (np.vstack([games.rows, own[kept]]) @ strategy > 0).all()
        else:
            assert set(core) <= set(kept)
            assert not is_feasible(np.vstack([games.rows, own[core]]))
    assert won == {True, False}


def test_samples_have_the_mean_of_the_uniform_distribution():
    # The sorted points of the simplex, whose k-th largest has mean (1/k + … + 1/n) / n.
    games = Games(rough(np.eye(WIDTH)[:-1] - np.eye(WIDTH)[1:]), WIDTH - 1)
    samples = hit_and_run.sample(games, hit_and_run.centre(games), 1000, 80, Settings())
    assert (np.diff(samples) < 0).all()
    expected = np.cumsum(1 / np.arange(WIDTH, 0, -1))[::-1] / WIDTH
    assert samples.mean(axis=0) == pytest.approx(expected, abs=0.015)
