"""The parser's callbacks, one for each rule of the grammar, which make the syntax tree."""

from typing import Any

from lark import Token, Transformer

from prefdsl.frontend import syntax
from prefdsl.frontend.syntax import Line

Parts = list[Any]


def _as_list(parts: Parts) -> Parts:
    return parts


class TreeBuilder(Transformer[Token, list[Line[object]]]):
    start = list = named_by = where = per = sheet = decimal = options = staticmethod(_as_list)

    def criterion(self, parts: Parts) -> Line[object]:
        keyword, name, direction, scale, unit, end = parts
        bounds, levels = scale or ([], [])
        return Line(keyword, syntax.CriterionNode(name, direction, bounds, levels, unit), end)

    def range(self, parts: Parts) -> tuple[Parts, Parts]:
        return parts, []

    def levels(self, parts: Parts) -> tuple[Parts, Parts]:
        return [], parts

    def alternatives(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.AlternativesNode(parts[1]), parts[-1])

    def prefer(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.PreferNode(parts[1:-2:2], parts[2:-2:2], parts[-2]), parts[-1])

    def prefer_by(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.PreferByNode(parts[1], parts[2]), parts[-1])

    def classes(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.ClassesNode(parts[1:-1]), parts[-1])

    def assign(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.AssignNode(parts[1:-2], parts[-2]), parts[-1])

    def assign_by(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.AssignByNode(parts[1]), parts[-1])

    def include(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.IncludeNode(parts[1]), parts[-1])

    def model(self, parts: Parts) -> Line[object]:
        keyword, name, kind, options, end = parts
        return Line(keyword, syntax.ModelNode(name, kind, options or []), end)

    def option(self, parts: Parts) -> syntax.Option:
        first, second, value = parts
        return syntax.Option(first, second, value) if second else syntax.Option(None, first, value)

    def query(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.QueryNode(parts[1], parts[2:-2], parts[-2]), parts[-1])

    def expect(self, parts: Parts) -> Line[object]:
        keyword, left, verdict, right, model, end = parts
        return Line(keyword, syntax.ExpectNode([left, right], verdict, model), end)

    def expect_in(self, parts: Parts) -> Line[object]:
        keyword, operand, classes, model, end = parts
        return Line(keyword, syntax.ExpectNode([operand], classes, model), end)

    def difference(self, parts: Parts) -> syntax.Difference:
        return syntax.Difference(*parts)

    def profile(self, parts: Parts) -> syntax.Profile:
        bracket, *entries = parts
        return syntax.Profile(bracket, [key for key, _ in entries], [value for _, value in entries])

    def entry(self, parts: Parts) -> tuple[Token | None, Token]:
        return parts[0] if len(parts) == 2 else None, parts[-1]

    def class_range(self, parts: Parts) -> Parts:
        return [parts[0], parts[1] or parts[0]]

    def source(self, parts: Parts) -> syntax.Source:
        return syntax.Source(parts[0], parts[1:])
