"""`query fit`: what the model learnt, with each group's share of the total weight."""

from dataclasses import replace

from prefdsl.compiler.families.linear import LinearFamily
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.cone.shares import LinearShares
from prefdsl.compiler.queries.group_weights import with_groups
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.requests import Query
from prefdsl.results.fit import Fit


def answer(model: Model, query: Query) -> Fit:
    fit = model.fit(ranges="ranges" in query.flags)
    if fit.weights and MODEL_KINDS[model.declaration.kind].linear:
        shares, _ = LinearShares(LinearFamily(model.spec.criteria))(fit.weights)
        fit = replace(fit, shares=shares)
    return with_groups(model, fit) if model.spec.criterion_groups else fit
