"""What a reader must be told before trusting a posterior."""

import numpy as np

from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.models.bayes.beliefs import Beliefs
from prefdsl.compiler.models.bayes.posterior import Posterior
from prefdsl.compiler.models.uta.warnings import fit_warnings
from prefdsl.ir.diagnostics import Diagnostic, Span
from prefdsl.ir.wording import listed

_CANCELLED = 0.7
"""A free marginal whose mean keeps less than this share of its weight has draws that disagree."""


def posterior_warnings(posterior: Posterior, model: Span) -> tuple[Diagnostic, ...]:
    """Of several people's statements, only the directions are judged, and for all together."""
    training, found = posterior.space.training, []
    if not posterior.run.has_mixed:
        message = (
            "the sampler's chains mix slowly, so all figures are rough: the draws are worth"
            f" {posterior.run.effective_draws:,.0f} independent ones, and some far fewer"
        )
        hint = "give the marginals a simpler shape, such as `pieces = 2`"
        found.append(Diagnostic("slow-mixing", message, model, hint, severity="warning"))
    if len(training.stated):
        function = posterior.space.function(next(posterior.everybody()).mean)
        own = fit_warnings(training, function, function.scores(training.spec.points), model)
        found += [each for each in own if posterior.people == 1 or each.code == "against-direction"]
    return tuple(found)


def cancelling_notes(function: AdditiveFunction, beliefs: Beliefs) -> list[str]:
    """Draws that rise and draws that fall add up to a flat mean."""
    if not (space := beliefs.reader.space).has_free:
        return []
    kept = np.array(list(function.weights().values())) * space.span(beliefs.mean)
    is_cancelled = kept < _CANCELLED * beliefs.weights.mean(axis=1)
    if not (
        names := [
            one.name for one, flag in zip(function.criteria, is_cancelled, strict=True) if flag
        ]
    ):
        return []
    return [
        f"it is in doubt which values of {listed(names)} are the better, so the mean function"
        " is flatter there than the draws are"
    ]
