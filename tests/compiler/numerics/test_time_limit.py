"""One large program in floats must not outlast the time limit."""

from contextvars import copy_context

import numpy as np
import pytest

from prefdsl.compiler.numerics.exact import games
from prefdsl.compiler.settings import ANSWERING, Settings
from prefdsl.ir.diagnostics import TimeLimitError


def test_a_large_game_stops_at_the_time_limit():
    context, matrices = copy_context(), np.random.default_rng(0).normal(size=(1, 500, 500))
    context.run(ANSWERING.set, Settings(deadline=0))
    with pytest.raises(TimeLimitError):
        context.run(games.play, matrices, np.ones(500, dtype=bool))
