"""The one check that the front end leaves to the compiler, for `check` and for editors."""

from prefdsl.frontend.loader import Checked
from prefdsl.ir.diagnostics import ConflictError


def with_rules_checked(checked: Checked) -> Checked:
    """Whether rules can hold together is a small linear program, which needs no solver."""
    if checked.spec is None or not checked.spec.rules:
        return checked
    from prefdsl.compiler.statements import rule_conflicts  # slow to import

    try:
        rule_conflicts.refuse_contradictory_rules(checked.spec)
    except ConflictError as error:
        return checked._replace(spec=None, diagnostics=(*checked.diagnostics, *error.diagnostics))
    return checked
