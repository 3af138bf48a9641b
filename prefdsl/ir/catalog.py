"""The model kinds and queries of the language. A new one is a module and an entry here.

Implementations are named and not imported, so checking a spec loads no solver.
"""

from dataclasses import dataclass
from typing import Literal

from prefdsl.ir.options import OPTIONS, SHAPE_OPTIONS


@dataclass(frozen=True, slots=True)
class ModelKind:
    implementation: str
    summary: str
    options: tuple[str, ...]
    """Those that it shares with other kinds. An option of its own names it in OPTIONS."""
    queries: tuple[str, ...] = ()
    """The queries that it answers beyond those that every kind does."""
    single_function: bool = False
    linear: bool = False
    """Each weight is per unit of its criterion, and not a share of the whole."""
    pooled: bool = False
    """Under `per` it learns from all groups at once, and `Model.of_group` answers for each."""
    programs: str = ""
    """The class that compiles it for solvers and exports, if any."""
    probabilities: str = ""
    """The function that adds them to the answers of its one function, if any."""
    unknown_cells: Literal["refused", "kindest", "mean"] = "refused"
    """How it reads an interval in a statement."""


@dataclass(frozen=True, slots=True)
class QueryKind:
    implementation: str
    summary: str
    operands: Literal["none", "pair", "weights", "alternative", "criteria"] = "none"
    """A pair is `A, B`, or the two differences `A - B, C - D`. Of criteria it takes two."""
    flags: tuple[str, ...] = ()
    needs: Literal["nothing", "alternatives", "classes"] = "nothing"
    """`classes` needs alternatives too."""
    every_kind: bool = True
    """Else the kinds that list it answer it, and with `one_function` all that have just one."""
    one_function: bool = False
    all_pairs: Literal["never", "always", "unless single function"] = "never"
    """When it must judge every pair of alternatives, which limits how many there can be."""
    takes_on: bool = False
    combine: str = ""
    """The function that makes one answer of each person's part, if it can speak for them all."""
    always_across: bool = False
    """Else it speaks for all only with a holdout, or of a pooled model."""


MODEL_KINDS = {
    "margin": ModelKind(
        "prefdsl.compiler.models.margin.model:MarginModel",
        "the one linear function of maximum margin, in the units given",
        ("conflicts",),
        ("accuracy", "admits"),
        linear=True,
        single_function=True,
        programs="prefdsl.compiler.models.margin.program:MarginPrograms",
    ),
    "rescale": ModelKind(
        "prefdsl.compiler.models.rescale.model:RescaleModel",
        "every linear function that has maximum margin under some rescaling of the criteria",
        ("conflicts",),
        ("admits", "question", "chances"),
        linear=True,
        programs="prefdsl.compiler.models.rescale.program:RescalePrograms",
    ),
    "cone": ModelKind(
        "prefdsl.compiler.models.cone.model:ConeModel",
        "every linear function that agrees with the statements",
        ("conflicts",),
        ("admits", "question", "chances"),
        linear=True,
        programs="prefdsl.compiler.models.cone.program:ConePrograms",
        unknown_cells="kindest",
    ),
    "uta": ModelKind(
        "prefdsl.compiler.models.uta.model:UtaModel",
        "one fitted additive function",
        SHAPE_OPTIONS,
        ("accuracy", "question"),
        single_function=True,
        programs="prefdsl.compiler.models.uta.program:UtaPrograms",
        unknown_cells="mean",
    ),
    "robust": ModelKind(
        "prefdsl.compiler.models.robust.model:RobustModel",
        "every additive function that agrees with the statements",
        ("conflicts", *SHAPE_OPTIONS),
        ("question", "chances"),
        programs="prefdsl.compiler.models.robust.program:RobustPrograms",
        unknown_cells="kindest",
    ),
    "bayes": ModelKind(
        "prefdsl.compiler.models.bayes.model:BayesModel",
        "a distribution over additive functions, in which any statement may be a slip",
        SHAPE_OPTIONS,
        ("accuracy", "question", "chances"),
        single_function=True,
        pooled=True,
        probabilities="prefdsl.compiler.queries.probabilities:with_probabilities",
        unknown_cells="mean",
    ),
}


def options_of(kind: str) -> tuple[str, ...]:
    own = (name for name, option in OPTIONS.items() if kind in option.kinds)
    return *MODEL_KINDS[kind].options, *own


_QUERIES = "prefdsl.compiler.queries"

QUERY_KINDS = {
    "compare": QueryKind(
        f"{_QUERIES}.compare:answer", "the verdict on two alternatives", "pair", takes_on=True
    ),
    "dominance": QueryKind(
        f"{_QUERIES}.dominance:answer",
        "the verdict on every pair",
        needs="alternatives",
        all_pairs="always",
        takes_on=True,
    ),
    "rank": QueryKind(
        f"{_QUERIES}.rank:answer",
        "the alternatives, best first",
        needs="alternatives",
        all_pairs="unless single function",
        takes_on=True,
    ),
    "sort": QueryKind(f"{_QUERIES}.sort:answer", "each alternative's class", needs="classes"),
    "best": QueryKind(
        f"{_QUERIES}.best:answer", "the alternatives that can be on top", needs="alternatives"
    ),
    "chances": QueryKind(
        f"{_QUERIES}.chances:answer",
        "the probability of each rank, class and pairwise win",
        needs="alternatives",
        every_kind=False,
        all_pairs="always",
    ),
    "fit": QueryKind(f"{_QUERIES}.fit:answer", "what the model learnt", flags=("ranges",)),
    "tradeoff": QueryKind(
        f"{_QUERIES}.tradeoff:answer",
        "the units of the second criterion that one unit of the first is worth",
        "criteria",
    ),
    "explain": QueryKind(
        f"{_QUERIES}.explain:answer",
        "an alternative's score by criterion, and what costs it most",
        "alternative",
        every_kind=False,
        one_function=True,
    ),
    "improve": QueryKind(
        f"{_QUERIES}.improve:answer",
        "the change in each criterion that would lift an alternative to first place, or a class",
        "alternative",
        every_kind=False,
        one_function=True,
    ),
    "sensitivity": QueryKind(
        f"{_QUERIES}.sensitivity:answer",
        "how far each weight can move before the winner changes",
        needs="alternatives",
        every_kind=False,
        one_function=True,
    ),
    "admits": QueryKind(
        f"{_QUERIES}.admits:answer",
        "whether the model admits a weight vector",
        "weights",
        every_kind=False,
    ),
    "conflicts": QueryKind(
        f"{_QUERIES}.conflicts:answer", "the statements that contradict each other"
    ),
    "question": QueryKind(
        f"{_QUERIES}.question:answer",
        "the comparison most worth asking next",
        needs="alternatives",
        every_kind=False,
        all_pairs="always",
    ),
    "accuracy": QueryKind(
        f"{_QUERIES}.accuracy:answer",
        "how well the model predicts statements that it has not seen",
        every_kind=False,
        combine=f"{_QUERIES}.accuracy:combine",
    ),
    "consensus": QueryKind(
        f"{_QUERIES}.consensus:answer",
        "what all the people agree on, and whose statements clash",
        needs="alternatives",
        all_pairs="always",
        combine=f"{_QUERIES}.consensus:combine",
        always_across=True,
    ),
}

EXPECTATION = QueryKind(f"{_QUERIES}.expect:answer", "a test of a verdict, a class or a place")


def queries_of(kind: str) -> tuple[str, ...]:
    """Those that a kind of model answers."""
    model = MODEL_KINDS[kind]
    return tuple(
        name
        for name, query in QUERY_KINDS.items()
        if query.every_kind
        or name in model.queries
        or (query.one_function and model.single_function)
    )
