"""The one check that the front end leaves to the compiler, for `load`, `check` and editors."""

from prefdsl.frontend.loader import Checked
from prefdsl.ir.diagnostics import ConflictError
from prefdsl.ir.spec import Spec


def refuse_contradictory_rules(spec: Spec) -> None:
    """Whether rules can hold together is a small linear program, which needs no solver."""
    if spec.rules:
        from prefdsl.compiler.statements import rule_conflicts  # slow to import

        rule_conflicts.refuse_contradictory_rules(spec)


def with_rules_checked(checked: Checked) -> Checked:
    try:
        if checked.spec:
            refuse_contradictory_rules(checked.spec)
    except ConflictError as error:
        return checked._replace(spec=None, diagnostics=(*checked.diagnostics, *error.diagnostics))
    return checked
