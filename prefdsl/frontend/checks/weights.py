"""The weight vector of `query admits`."""

from collections.abc import Sequence
from fractions import Fraction

from lark import Token

from prefdsl.frontend.checks.profiles import values_in_order
from prefdsl.frontend.names import Names, read_name
from prefdsl.frontend.numerals import exact_number
from prefdsl.frontend.syntax import Line, Profile, QueryNode
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.wording import counted


def weights_of(line: Line[QueryNode], criteria: Sequence[Criterion]) -> tuple[Fraction, ...]:
    vector = line.node.sides[0] if len(line.node.sides) == 1 else None
    if isinstance(vector, Profile):
        tokens = values_in_order(line, vector, Names(criterion.name for criterion in criteria))
        weights = [exact_number(read_name(token), line.at(token)) for token in tokens]
    elif isinstance(vector, Token) and vector.type == "NUMBERS":
        weights = [exact_number(text.strip(), line.at(vector)) for text in vector[1:-1].split(",")]
    else:
        message = f"`{read_name(line.node.kind)}` takes one vector of weights"
        raise line.error(
            line.node.kind, "wrong-operands", message, "write them in brackets: (2, 0.5)"
        )
    needed = sum(criterion.linear_weights for criterion in criteria)
    if len(weights) != needed:
        message = f"expected {counted(needed, 'weight')}, found {len(weights)}"
        hint = "give one for each criterion in order, and one for each step between `levels`"
        raise line.error(vector, "weights-length", message, hint)
    return tuple(weights)
