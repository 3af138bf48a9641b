"""The least ratio of two gains over the additive functions, by Charnes and Cooper's program.

The functions form a cone, so the bottom is fixed at 1 and the top is minimised. Strict statements
count as weak, since the least ratio may be a limit that no function reaches.
"""

import numpy as np

from prefdsl.compiler.backends.program import dense, numbers
from prefdsl.compiler.families.features import Family
from prefdsl.compiler.models.finding.ratios import Ratio
from prefdsl.compiler.models.programs.formulation import coefficients
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.compiler.models.robust.extremes import Extremes
from prefdsl.compiler.settings import Settings
from prefdsl.ir.spec import Spec

_DIGITS, _CURVED_DIGITS = 10, 7
"""What the solvers' tolerances leave of a ratio near 1, without and with semidefinite cones."""


def least_ratio(family: Family, kept: Spec, ratio: Ratio, settings: Settings) -> float:
    """The ratio has a value under some function."""
    regression = Regression(family, kept, ratio.points)
    builder, cells = regression.functions("ratio"), regression.statements.balanced().matrix
    count, weights = len(cells), np.arange(regression.features.width)
    term = dense(cells, np.arange(cells.shape[1]))
    stated = builder.constraints("statement", count, numbers(count), term, lower=0)
    top, bottom = coefficients(regression.features, ratio.sides)
    builder.constraints("bottom", 1, numbers(1), dense(bottom[None], weights), lower=1, upper=1)
    least = Extremes(builder.build(), stated, settings).least(weights, top, floor=0)
    digits = _CURVED_DIGITS if builder.polynomials else _DIGITS
    return float(f"{least:.{digits}g}") if round(least, digits) else 0.0
