"""The parser's callbacks, one for each rule of the grammar, which make the syntax tree."""

from typing import Any

from lark import Token, Transformer

from prefdsl.frontend import syntax
from prefdsl.frontend.syntax import Line

Parts = list[Any]


def _as_list(parts: Parts) -> Parts:
    return parts


def _remarked(parts: Parts, node: object) -> Line[object]:
    """A statement whose last parts are its remarks and its end."""
    return Line(parts[0], node, parts[-1], parts[-2])


class TreeBuilder(Transformer[Token, list[Line[object]]]):
    start = list = options = remarks = on = by = because = staticmethod(_as_list)
    clause = sense = categories = between = staticmethod(_as_list)

    def title(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.TitleNode(parts[1]), parts[-1])

    def criterion(self, parts: Parts) -> Line[object]:
        keyword, name, (direction, detail), scale, unit, end = parts
        bounds, levels = scale or ([], [])
        curvature, target = (None, detail) if direction.type == "NEAR" else (detail, None)
        node = syntax.CriterionNode(name, direction, bounds, levels, unit, curvature, target)
        return Line(keyword, node, end)

    def unordered(self, parts: Parts) -> Line[object]:
        keyword, name, (word, *categories, unit), end = parts
        return Line(keyword, syntax.CriterionNode(name, word, [], categories, unit), end)

    def range(self, parts: Parts) -> tuple[Parts, Parts]:
        return parts, []

    def levels(self, parts: Parts) -> tuple[Parts, Parts]:
        return [], parts

    def group(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.GroupNode(parts[1], parts[2:-1]), parts[-1])

    def alternatives(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.AlternativesNode(parts[1], parts[2:-1]), parts[-1])

    def require(self, parts: Parts) -> Line[object]:
        return _remarked(parts, syntax.RequireNode(syntax.conditions_of(parts[1:-2])))

    def weight(self, parts: Parts) -> Line[object]:
        if isinstance(parts[2], Token):
            return _remarked(parts, syntax.WeightNode(parts[1:-2:2], parts[2:-2:2]))
        return _remarked(parts, syntax.WeightNode([parts[1], *parts[2]], []))

    def term(self, parts: Parts) -> syntax.Term:
        if len(parts) == 2:
            return syntax.Term(*parts)
        is_share = parts[0].type == "PERCENT"
        return syntax.Term(parts[0], None) if is_share else syntax.Term(None, parts[0])

    def tradeoff(self, parts: Parts) -> Line[object]:
        amount, criterion, (worth, sign), other = parts[1:-2]
        return _remarked(parts, syntax.TradeoffNode(amount, criterion, sign, worth, other))

    def worth(self, parts: Parts) -> tuple[Parts, Token | None]:
        return (parts[1:], parts[0]) if parts[0].type == "SIGN" else (parts, None)

    def prefer(self, parts: Parts) -> Line[object]:
        node = syntax.PreferNode(parts[1:-3:2], parts[2:-3:2], parts[-3])
        return Line(parts[0], node, parts[-1], parts[-2])

    def prefer_by(self, parts: Parts) -> Line[object]:
        return _remarked(parts, syntax.PreferByNode(parts[1], parts[2]))

    def choices(self, parts: Parts) -> Line[object]:
        return _remarked(parts, syntax.ChoicesNode(parts[1]))

    def classes(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.ClassesNode(parts[1:-1]), parts[-1])

    def assign(self, parts: Parts) -> Line[object]:
        return _remarked(parts, syntax.AssignNode(parts[1:-3], parts[-3]))

    def assign_by(self, parts: Parts) -> Line[object]:
        return _remarked(parts, syntax.AssignByNode(parts[1]))

    def include(self, parts: Parts) -> Line[object]:
        return Line(parts[0], syntax.IncludeNode(parts[1]), parts[-1])

    def model(self, parts: Parts) -> Line[object]:
        keyword, name, kind, options, end = parts
        return Line(keyword, syntax.ModelNode(name, kind, options or []), end)

    def option(self, parts: Parts) -> syntax.Option:
        first, second, value = parts
        return syntax.Option(first, second, value) if second else syntax.Option(None, first, value)

    def query(self, parts: Parts) -> Line[object]:
        model, on = parts[-2] or (None, None)
        return Line(parts[0], syntax.QueryNode(parts[1], parts[2:-2], model), parts[-1], on)

    def expect(self, parts: Parts) -> Line[object]:
        keyword, (sides, outcome), asked, end = parts
        model, on = asked or (None, None)
        return Line(keyword, syntax.ExpectNode(sides, outcome, model), end, on)

    def verdict(self, parts: Parts) -> tuple[Parts, Token]:
        return parts[::2], parts[1]

    def in_classes(self, parts: Parts) -> tuple[Parts, Any]:
        return parts[:1], parts[1]

    in_top = in_classes

    def best(self, parts: Parts) -> tuple[Parts, Token]:
        return parts[1:], parts[0]

    def asked(self, parts: Parts) -> tuple[Token | None, Parts]:
        model = next((part for part in parts if isinstance(part, Token)), None)
        return model, [part for part in parts if part and part is not model]

    def difference(self, parts: Parts) -> syntax.Difference:
        return syntax.Difference(*parts)

    def profile(self, parts: Parts) -> syntax.Profile:
        bracket, *entries = parts
        return syntax.Profile(bracket, [key for key, _ in entries], [value for _, value in entries])

    def entry(self, parts: Parts) -> tuple[Token | None, Token]:
        return parts[0] if len(parts) == 2 else None, parts[-1]

    def interval(self, parts: Parts) -> Token:
        text = "..".join(end[1:-1] if end[0] == '"' else end.removesuffix(".") for end in parts)
        is_quoted = any(end[0] == '"' for end in parts)
        return Token.new_borrow_pos("NAME", f'"{text}"' if is_quoted else text, parts[0])

    def class_range(self, parts: Parts) -> Parts:
        return [parts[0], parts[1] or parts[0]]

    rows = class_range

    def skip(self, parts: Parts) -> Parts:
        return [parts[0], *(end for run in parts[1:] for end in run)]

    def source(self, parts: Parts) -> syntax.Source:
        return syntax.Source(parts[0], parts[1:])
