"""How much a spec holds, in words."""

from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import counted


def sizes(spec: Spec) -> list[str]:
    """Its criteria, alternatives and statements, then whatever else it has."""
    further = {
        "held-out statement": len(spec.holdout.statements) if spec.holdout else 0,
        "rule": len({rule.span for rule in spec.rules}) + len(spec.requirements),
        "unknown cell": int(spec.alternatives.is_unknown.sum()),
    }
    groups = len(spec.criterion_groups)
    criteria = counted(len(spec.criteria), "criterion", "criteria")
    alternatives = counted(len(spec.points.names), "alternative")
    return [
        criteria + f" with {counted(groups, 'group')}" * bool(groups),
        alternatives + f" ({len(spec.exclusions):,} knocked out)" * bool(spec.exclusions),
        counted(len(spec.statements), "statement"),
        *[counted(len(spec.groups), "person", "people")] * bool(spec.groups),
        *(counted(count, word) for word, count in further.items() if count),
    ]
