"""What may follow a statement: `on` some criteria, `by` a person, and `because` of a reason."""

from collections.abc import Sequence

from lark import Token

from prefdsl.frontend.checks.groups import set_named
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.checks.statement_list import Remarks
from prefdsl.frontend.names import read_name
from prefdsl.frontend.syntax import Line

_BELONGS = {
    "ON": "`on` belongs to `prefer`, `compare`, `dominance`, `rank`, and `expect` without classes",
    "BY": "`by` belongs to `prefer`, `choices`, `assign`, `weight` and `tradeoff`",
}


def remarks_of(scope: Scope, line: Line[object], refused: Sequence[str] = ()) -> Remarks:
    """`refused` has those of ON and BY that the statement does not take."""
    given: dict[str, Token] = {}
    for keyword, argument in line.remarks:
        if keyword.type in given:
            raise line.error(
                keyword, "misplaced-clause", f"`{keyword}` is given twice", "remove one"
            )
        if keyword.type in refused:
            message = f"`{keyword}` has no meaning here"
            raise line.error(keyword, "misplaced-clause", message, _BELONGS[keyword.type])
        given[keyword.type] = argument
    texts = {keyword: read_name(token).strip() for keyword, token in given.items()}
    if texts.get("BY") == "":
        raise line.error(
            given["BY"], "empty-name", "a person needs a name", "type one in the quotes"
        )
    on = set_named(scope, line, given["ON"]) if "ON" in given else None
    return Remarks(on, texts.get("BY"), texts.get("BECAUSE") or None)
