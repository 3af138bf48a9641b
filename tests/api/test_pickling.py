"""A model that has been used can be pickled, and the copy answers alike."""

import pickle

import pytest

import prefdsl
from prefdsl.ir.catalog import MODEL_KINDS, QUERY_KINDS, queries_of

SPEC = """
criterion x increasing
criterion y increasing
criterion z decreasing
alternatives {
  name x y z
  A 9 7 2
  B 4 9 3
  C 8 2 5
  D 3 5 4
  E 2 1 9
  F 6 6 8
}
classes low < high
prefer A > B > C > D > E
prefer A > F > E
assign A to high
assign E to low
"""
MODELS = [
    *MODEL_KINDS,
    "uta(pieces = 2, degree = 3, objective = error)",
    "robust(pieces = 2, degree = 3)",
    "rescale(within = 3)",
    "cone(conflicts = drop)\nprefer E > A",
]
OPERANDS = {"none": (), "pair": ("F", (5, 12, 4)), "weights": ([3, 2, -1],)}
OPERANDS |= {"alternative": ("F",), "criteria": ("x", "y")}


def every_answer(model):
    """`chances` needs a `within` under `rescale`."""
    is_unbounded = model.kind == "rescale" and model.compiled().declaration.within is None
    return [
        model.ask(name, *OPERANDS[kind.operands], flags=kind.flags).to_dict()
        for name, kind in QUERY_KINDS.items()
        if name in queries_of(model.kind) and not (is_unbounded and name == "chances")
    ]


@pytest.mark.parametrize("declared", MODELS)
def test_the_copy_gives_the_same_answers(declared):
    spec = prefdsl.loads(f"{SPEC}model m = {declared}")
    model = spec.model(progress=lambda *step: None, time_limit=600)
    answers = every_answer(model)
    spec_copy, copy = pickle.loads(pickle.dumps((spec, model)))
    assert every_answer(copy) == answers
    assert spec_copy.model().rank() == model.rank()


def test_a_fitted_copy_needs_no_time_to_fit():
    model = prefdsl.loads(f"{SPEC}model m = uta(objective = error)").model()
    unfitted = pickle.loads(pickle.dumps(model))
    scores = model.score([[5, 5, 5]])
    fitted = pickle.loads(pickle.dumps(model))
    fitted.time_limit = unfitted.time_limit = 0
    assert fitted.score([[5, 5, 5]]) == scores
    with pytest.raises(prefdsl.TimeLimitError):
        unfitted.score([[5, 5, 5]])
