"""Generates and mutates specs, and holds the front end to its promises on each.

A long run: python tests/spec_fuzzing.py FIRST_SEED COUNT
"""

import random
import re
import sys
import time
from collections import Counter

from prefdsl.frontend.formatter import format_text
from prefdsl.frontend.loader import check_text
from prefdsl.ir.diagnostics import InputError
from prefdsl.render.ir_json import spec_json

NAMES = ["Plaza", "b", "7", "007", "1.5", '"Hotel W"', '"a\\"#b"', "東京", "हिन्दी", "rank", "model"]
NAMES += ["lowest", "by", "using", "to", "in", "from", "prefer", "NA", "e5"]
NAMES += ["on", "best", "top", "because", "and", "require", "group"]
CRITERIA = ["price", "q", "class", '"top speed"', "größe", "levels", "unit", "free"]
CRITERIA += ["weight", "on", "near", "linear", "by", "and", "title"]
NUMBERS = ["0", "1", "2.5", "-3", "+4", "1e1", ".5", "6.", "0.1000000000000000001", "2E-3"]
SCRAPS = [
    *"()[]{}\"#,.-<>=~?\\\n\t ;'%\0\r\x0c\xa0\ufeff\u2028−≥ıſ\ud800",
    "..",
    ">=",
    "((",
    "\n\n",
]
SCRAPS += [
    "nan",
    "inf",
    "1e308",
    "1e-999999",
    "9" * 400,
    "1,5",
    "1,234",
    "1_0",
    "٣",
    '""',
    "0e99999999999999999999",
]
SCRAPS += [
    'include "self.pref"',
    'from "t.csv"',
    "per",
    "where",
    "named by",
    "sheet",
    "decimal comma",
]
SCRAPS += [
    "query",
    "criterion",
    "alternatives",
    "classes",
    "assign",
    "expect",
    "1000000000",
    *NAMES,
]
SCRAPS += [
    "weight",
    "tradeoff",
    "require",
    "group",
    "title",
    "choices",
    "holdout",
    "*",
    "!=",
    "40%",
]
SCRAPS += ["missing unknown", "header row 2", "no header", "skip rows 2..3", "transposed", "near 1"]
MODELS = ["margin", "cone()", "rescale(within = 2, conflicts = drop)", "robust(pieces = 2,)"]
MODELS += ["uta(degree = 3, continuity = 1, objective = error, epsilon = 0.01, knots = quantile)"]
PARSER_WORDS = re.compile(
    r"\b(_[A-Z_]+|__ANON\w*|OPEN_PROFILE|RELATION|SIGN|COMPARISON|NUMBERS|Token)\b|\$END"
)


def generated(rng):
    """A spec that is right, and the files that it reads."""
    criteria = rng.sample(CRITERIA, rng.randint(1, 3))
    has_levels = rng.random() < 0.3
    names = rng.sample(NAMES, 3)
    model = rng.choice(MODELS)
    is_directed = rng.random() < 0.5
    has_unknowns = (
        is_directed and rng.random() < 0.4 and model.startswith(("cone", "robust", "uta"))
    )

    def gap():
        return rng.choice([" "] * 6 + ["\n  ", "  # why\n\n  # more\n  ", "\t"])

    def values():
        numbers = [rng.choice(NUMBERS + ["?", "1..2.5"] * has_unknowns) for _ in criteria]
        return [rng.choice(["low", "high"]), *numbers[1:]] if has_levels else numbers

    def operand():
        cells = values()
        keyed = [f"{key} ={gap()}{cell}" for key, cell in zip(criteria, cells, strict=True)]
        return rng.choice([*names, *(f"({f',{gap()}'.join(each)})" for each in (cells, keyed))])

    def relation():
        return f" {rng.choice(['>', '>=', '~'])}{gap()}"

    def difference():
        return f"{operand()} -{gap()}{operand()}"

    def remarks(*allowed):
        forms = {"on": rng.choice([*criteria, "all"]), "by": names[0], "because": f'{gap()}"so #1"'}
        return "".join(f" {word} {forms[word]}" for word in allowed if rng.random() < 0.3)

    def place():
        """`best in on` would put the alternative `best` in a class."""
        return rng.choice(
            [f"best {operand()}".replace("best in", 'best "in"'), f"{operand()} in top 2"]
        )

    def partial():
        return f"({criteria[0]} = {values()[0]})"

    ways = [["increasing", "decreasing", "Increasing LINEAR"] for _ in criteria]
    if not is_directed:
        ways = [[*each, "FREE", "decreasing convex", "near 2"] for each in ways]
        ways[0] = ways[0][: -1 if has_levels else None]
    scales = [rng.choice(["", " in -5..20", ' unit "€"']) for _ in criteria]
    scales[0] = f" levels low <{gap()}high" if has_levels else scales[0]
    lines = [
        f"criterion {name} {rng.choice(way)}{scale}"
        for name, way, scale in zip(criteria, ways, scales, strict=True)
    ]
    if has_levels and not is_directed and rng.random() < 0.5:
        lines[0] = f"criterion {criteria[0]} categories low,{gap()}high"
    lines += [f"group all ={gap()}{f',{gap()}'.join(criteria)}", 'title "A # b"']
    rows = [["id", *criteria, "kept", "place", "grade"]]
    rows += [
        [name, *values(), kept, rng.choice("12-"), rng.choice(["bad", "good", "-"])]
        for name, kept in zip(names, ["yes", "no", "yes"], strict=True)
    ]
    inline = "alternatives {\n" + "\n".join("  " + " ".join(row) for row in rows) + " # end\n}"
    table = "\n".join(",".join(cell.replace('\\"', '""') for cell in row) for row in rows)
    pairs = f"who,a,b\n1,{names[0]},{names[1]}\n2,{names[1]},{names[2]}".replace('\\"', '""')
    inline += rng.choice(["", " missing unknown", " named by id"])
    lines += [rng.choice([inline, 'alternatives from "t.csv" named by id']), "classes bad < good"]
    lines += [f"model m = {model}"]
    optional = [
        lambda: f"prefer {operand()}{relation()}{operand()}{relation()}{operand()}",
        lambda: f"prefer {difference()}{relation()}{difference()}{remarks('because', 'on', 'by')}",
        lambda: f"prefer {partial()}{relation()}{partial()}{remarks('by', 'because')}",
        lambda: f"require kept != no and{gap()}kept = yes{remarks('because')}",
        lambda: f'choices from "c.csv" chosen pick task t{rng.choice(["", " holdout t >= 2"])}',
        lambda: f"query {rng.choice(['rank', 'dominance'])}{remarks('on')} using m",
        lambda: f"expect {place()}{remarks('on')}",
        lambda: f"prefer {rng.choice(['lowest', 'highest'])} place",
        lambda: f'prefer a > b from "p.csv" {rng.choice(["", "where who = 1.0", "per who"])}',
        lambda: f"assign {names[0]},{gap()}{operand()} to {rng.choice(['good', 'bad..good'])}",
        lambda: "assign by grade",
        lambda: 'include "other.pref"',
        lambda: f"query compare {operand()},{gap()}{operand()} using m",
        lambda: f"query compare {difference()}, {difference()}",
        lambda: f"query {rng.choice(['rank', 'sort', 'fit ranges', 'dominance', 'conflicts'])}",
        lambda: f"expect {operand()} {rng.choice(['<', '?', '<=', '~'])} {operand()}",
        lambda: f"expect {operand()} in bad..good using m",
        lambda: rng.choice(["", "# a remark"]),
    ]
    if is_directed and len(criteria) > 1:
        first, second = criteria[0], criteria[-1]
        rules = [f"weight {first} in 10%..50%", f"weight 5% <{gap()}{second} <= 2 * {first}"]
        rules += [f"tradeoff 1 {first} in 2..3.5 {second}"] * (not has_levels)
        optional += [lambda: rng.choice(rules) + remarks("by", "because")] * 3
    if rng.random() < 0.2 and not has_levels and criteria[0] in ("price", "q"):
        lines[0] = f"criterion {criteria[0]} increasing in -5..20"
        lines[-1] = f"model m = uta({criteria[0]}.knots = [1,{gap()}2.5], pieces = 2)"
    if (
        lines[-1].startswith(("model m = margin", "model m = cone"))
        and "categories" not in lines[0]
    ):
        optional.append(lambda: f"query admits ({', '.join(rng.sample(NUMBERS, len(criteria)))})")
    lines += [rng.choice(optional)() for _ in range(rng.randint(0, 6))]
    files = {"t.csv": table, "p.csv": pairs, "other.pref": f"prefer {operand()} > {operand()}"}
    options = [[task, pick, *values()] for task in "12" for pick in "01"]
    files["c.csv"] = "\n".join(map(",".join, [["t", "pick", *criteria], *options]))
    return "\n".join(lines) + rng.choice(["", "\n"]), files


def mutated(text, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        parts = re.findall(r"\w+|\W", text) or [""]
        at = rng.randrange(len(parts))
        match rng.randrange(6):
            case 0:
                parts.insert(at, rng.choice(SCRAPS))
            case 1:
                parts[at] = rng.choice(SCRAPS)
            case 2:
                del parts[at : at + rng.choice([1, 1, 3, 1000])]
            case 3:
                parts[at] = rng.choice(parts)
            case 4:
                parts[at] = parts[at].upper()
            case _:
                rows = text.split("\n")
                rows.insert(rng.randrange(len(rows)), rng.choice(rows))
                parts = ["\n".join(rows)]
        text = "".join(parts)
    return text


def checked(text, files):
    def read(path):
        if path.name not in files:
            raise FileNotFoundError(2, "No such file")
        return files[path.name].encode(errors="replace")

    return check_text(text, "self.pref", read=read)


def meaning(spec):
    """The whole IR, less the places in the text."""
    return re.sub(r'"(line|column|length)": \d+', "", spec_json(spec))


def try_seed(seed):
    """The outcome: "accepted", or the code of the first error."""
    rng = random.Random(seed)
    text, files = generated(rng)
    damage = rng.random()
    if damage < 0.7:
        text = mutated(text, rng)
    elif damage < 0.85:
        files = {name: mutated(content, rng) for name, content in files.items()}
    result = checked(text, files)
    errors = [each for each in result.diagnostics if each.severity == "error"]
    assert (result.spec is None) == bool(errors), text
    assert damage < 0.85 or not errors, (text, errors)
    for each in result.diagnostics:
        rows = result.sources.get(each.span.file)
        assert each.message and each.hint and each.span.line > 0, (text, each)
        assert rows is None or each.span.line <= rows.count("\n") + 1, (text, each)
        assert not PARSER_WORDS.search(re.sub("`.*?`", "", each.message + each.hint)), each
    try:
        formatted = format_text(text, "self.pref")
    except InputError as error:
        assert errors and error.diagnostics[0].code != "format-unsafe", text
    else:
        assert format_text(formatted, "self.pref") == formatted, text
        assert formatted.count("#") == text.count("#"), text
        again = checked(formatted, files).spec
        assert (again and meaning(again)) == (result.spec and meaning(result.spec)), text
    return errors[0].code if errors else "accepted"


def main(first, count):
    outcomes, slowest = Counter(), 0.0
    for seed in range(first, first + count):
        start = time.process_time()
        try:
            outcomes[try_seed(seed)] += 1
        except Exception as error:
            outcomes["FAULT"] += 1
            print(f"seed {seed}: {error!r}")
        slowest = max(slowest, time.process_time() - start)
    print(dict(outcomes.most_common()), f"slowest: {slowest:.2f} s")
    return bool(outcomes["FAULT"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
