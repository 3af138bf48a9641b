"""`query accuracy`: agreement with statements about alternatives that the fit has not seen."""

from prefdsl.compiler.models.uta.agreement import Tally, tally
from prefdsl.compiler.models.uta.model import UtaModel
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Query
from prefdsl.results.fit import Accuracy

_FOLDS = 5


def answer(model: UtaModel, query: Query) -> Accuracy:
    # Statements that the model refuses whole must not pass in parts.
    _ = model.function
    evidence = model.evidence
    folds = evidence.folds(_FOLDS)
    total, used = Tally(), 0
    for fold in range(_FOLDS):
        model.settings.step("cross-validating", fold, _FOLDS)
        seen = evidence.keeping(folds != fold)
        if (folds == fold).any() and seen.stated.has_margin.any():
            function = model.refitted(seen)
            total = total.plus(tally(evidence, function)).plus(tally(seen, function), -1)
            used += 1
    if total.kendall_tau is None and total.accuracy is None:
        message = "there are too few strict statements to hold any out"
        hint = "rank or assign more alternatives"
        raise InputError(Diagnostic("too-few-statements", message, query.span, hint))
    note = "each fold of alternatives was held out in turn, and the whole fit repeated without it"
    return Accuracy(
        folds=used, kendall_tau=total.kendall_tau, accuracy=total.accuracy, notes=(note,)
    )
