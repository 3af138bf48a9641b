"""Runs the checks in the order that lets any statement stand anywhere in the file."""

from collections.abc import Sequence
from typing import Any

from prefdsl.frontend import syntax
from prefdsl.frontend.checks.alternatives import declare_alternatives
from prefdsl.frontend.checks.classes import declare_classes
from prefdsl.frontend.checks.criteria import declare_criteria
from prefdsl.frontend.checks.groups import declare_groups
from prefdsl.frontend.checks.models import check_models, declare_models
from prefdsl.frontend.checks.preferences import STATEMENT_NODES, check_preferences
from prefdsl.frontend.checks.profiles import PointPool
from prefdsl.frontend.checks.queries import check_queries, most_alternatives
from prefdsl.frontend.checks.require import check_requirements, requirement_quote
from prefdsl.frontend.checks.row_filters import with_holdout_apart
from prefdsl.frontend.checks.rules import among_people, check_rules
from prefdsl.frontend.checks.scope import Scope
from prefdsl.frontend.checks.shares import wrong_sums
from prefdsl.frontend.checks.title import title_of
from prefdsl.frontend.checks.unknown_cells import refuse_unknown_cells
from prefdsl.frontend.checks.warnings import warn_about
from prefdsl.ir.points import joined, with_observed_ranges
from prefdsl.ir.query_rules import chances_refusal
from prefdsl.ir.spec import Spec


def check_spec(scope: Scope, lines: Sequence[syntax.Line[Any]], file: str) -> Spec | None:
    def of(*kinds: type) -> list[syntax.Line[Any]]:
        return [line for line in lines if type(line.node) in kinds]

    declare_criteria(scope, of(syntax.CriterionNode), file)
    criterion_groups = declare_groups(scope, of(syntax.GroupNode))
    title = title_of(scope, of(syntax.TitleNode), file)
    declare_classes(scope, of(syntax.ClassesNode))
    model_lines = declare_models(scope, of(syntax.ModelNode))
    limit = most_alternatives(scope, of(syntax.QueryNode))
    alternatives = declare_alternatives(scope, of(syntax.AlternativesNode), limit)

    exclusions, bounds = check_requirements(scope, of(syntax.RequireNode))
    rules = check_rules(scope, of(syntax.WeightNode, syntax.TradeoffNode))

    pool = PointPool(scope)
    statement_list = check_preferences(scope, of(*STATEMENT_NODES), alternatives, pool)
    points = joined([alternatives, *pool.blocks()], len(scope.criteria), alternatives.names)
    queries = check_queries(scope, of(syntax.QueryNode, syntax.ExpectNode), alternatives)

    scope.criteria = with_observed_ranges(scope.criteria, points)
    models = check_models(scope, model_lines)
    if scope.log.failed:
        return None
    statement_list.group_numbers([by for _, by in rules if by])
    statements, groups = statement_list.finish()
    spec = Spec(
        file,
        scope.criteria,
        points,
        statements,
        scope.classes.names,
        models,
        queries,
        groups,
        title,
        criterion_groups,
        among_people(rules, groups),
        exclusions,
        tuple(requirement_quote(scope, line) for line in of(syntax.RequireNode)),
        bounds,
    )
    scope.log.add(*wrong_sums(spec.rules, scope.sets, len(spec.criteria)))
    refuse_unknown_cells(scope, spec)
    sampled = {query.model for query in spec.queries if query.kind == "chances"}
    for refusal in filter(None, (chances_refusal(each) for each in models if each.name in sampled)):
        scope.log.add(refusal)
    if scope.log.failed:
        return None
    spec = with_holdout_apart(spec, statement_list.is_held)
    warn_about(spec, scope)
    return spec
