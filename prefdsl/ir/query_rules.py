"""Whether a query can be put to a model, be it in a spec or from Python."""

from prefdsl.ir import limits
from prefdsl.ir.catalog import MODEL_KINDS, QUERY_KINDS, queries_of
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.wording import either

NO_CLASSES = Diagnostic(
    "no-classes",
    "this needs classes, and the spec has none",
    hint="declare them, worst first: classes bad < fair < good",
)


def judges_every_pair(query: str, model_kind: str) -> bool:
    when = QUERY_KINDS[query].all_pairs
    return when == "always" or (when != "never" and not MODEL_KINDS[model_kind].single_function)


def unknown_cells_refusal(model_kind: str) -> Diagnostic | None:
    if MODEL_KINDS[model_kind].unknown_cells != "refused":
        return None
    able = [f"`{name}`" for name, kind in MODEL_KINDS.items() if kind.unknown_cells != "refused"]
    message = f"a `{model_kind}` model cannot take cells that are not known"
    return Diagnostic("unknown-cell", message, hint=f"fill them in, or use a {either(able)} model")


def chances_refusal(model: ModelDeclaration) -> Diagnostic | None:
    if model.kind != "rescale" or model.within is not None:
        return None
    message = "`chances` needs a bound on the scale factors, and this `rescale` has none"
    hint = "write `rescale(within = 3)`, or ask a `cone`, `robust` or `bayes` model"
    return Diagnostic("unsupported-query", message, model.span, hint)


def query_refusal(
    query: str, model_kind: str, alternatives: int, classes: int
) -> Diagnostic | None:
    """Why it cannot, given how many alternatives and classes the spec has."""
    kind = QUERY_KINDS[query]
    if query not in queries_of(model_kind):
        able = [f"`{other}`" for other in MODEL_KINDS if query in queries_of(other)]
        if query == "chances":
            able[able.index("`rescale`")] = "`rescale(within = K)`"
        message = f"`{query}` has no meaning for a `{model_kind}` model"
        return Diagnostic("unsupported-query", message, hint=f"ask a {either(able)} model")
    if kind.needs == "classes" and not classes:
        return NO_CLASSES
    if kind.needs != "nothing" and not alternatives:
        message = f"`{query}` needs alternatives, and the spec has none"
        hint = 'list them: alternatives { ... }, or alternatives from "FILE"'
        return Diagnostic("no-alternatives", message, hint=hint)
    if judges_every_pair(query, model_kind) and alternatives > limits.PAIRED_ALTERNATIVES:
        message = (
            f"`{query}` judges every pair, so it takes at most {limits.PAIRED_ALTERNATIVES:,} "
            "alternatives; the spec has more"
        )
        hint = "make a shortlist first, with `rank` under a `uta` or `margin` model"
        return Diagnostic("too-large", message, hint=hint)
    return None
