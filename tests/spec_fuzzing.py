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

NAMES = ["Plaza", "b", "7", "007", "1.5", '"Hotel W"', '"a\\"#b"', "東京", "हिन्दी", "rank", "model"]
NAMES += ["lowest", "by", "using", "to", "in", "from", "prefer", "NA", "e5"]
CRITERIA = ["price", "q", "class", '"top speed"', "größe", "levels", "unit", "free"]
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
MODELS = ["margin", "cone()", "rescale(within = 2, conflicts = drop)", "robust(pieces = 2,)"]
MODELS += ["uta(degree = 3, continuity = 1, objective = error, epsilon = 0.01, knots = quantile)"]
PARSER_WORDS = re.compile(r"\b(_[A-Z_]+|__ANON\w*|OPEN_PROFILE|RELATION|NUMBERS|Token)\b|\$END")


def generated(rng):
    """A spec that is right, and the files that it reads."""
    criteria = rng.sample(CRITERIA, rng.randint(1, 3))
    has_levels = rng.random() < 0.3
    names = rng.sample(NAMES, 3)

    def gap():
        return rng.choice([" "] * 6 + ["\n  ", "  # why\n\n  # more\n  ", "\t"])

    def values():
        numbers = [rng.choice(NUMBERS) for _ in criteria]
        return [rng.choice(["low", "high"]), *numbers[1:]] if has_levels else numbers

    def operand():
        cells = values()
        keyed = [f"{key} ={gap()}{cell}" for key, cell in zip(criteria, cells, strict=True)]
        return rng.choice([*names, *(f"({f',{gap()}'.join(each)})" for each in (cells, keyed))])

    def relation():
        return f" {rng.choice(['>', '>=', '~'])}{gap()}"

    def difference():
        return f"{operand()} -{gap()}{operand()}"

    scales = [rng.choice(["", " in -5..20", ' unit "€"']) for _ in criteria]
    scales[0] = f" levels low <{gap()}high" if has_levels else scales[0]
    lines = [
        f"criterion {name} {rng.choice(['increasing', 'decreasing', 'FREE'])}{scale}"
        for name, scale in zip(criteria, scales, strict=True)
    ]
    rows = [["id", *criteria, "place", "grade"]]
    rows += [
        [name, *values(), rng.choice("12-"), rng.choice(["bad", "good", "-"])] for name in names
    ]
    inline = "alternatives {\n" + "\n".join("  " + " ".join(row) for row in rows) + " # end\n}"
    table = "\n".join(",".join(cell.replace('\\"', '""') for cell in row) for row in rows)
    pairs = f"who,a,b\n1,{names[0]},{names[1]}\n2,{names[1]},{names[2]}".replace('\\"', '""')
    lines += [rng.choice([inline, 'alternatives from "t.csv" named by id']), "classes bad < good"]
    lines += [f"model m = {rng.choice(MODELS)}"]
    optional = [
        lambda: f"prefer {operand()}{relation()}{operand()}{relation()}{operand()}",
        lambda: f"prefer {difference()}{relation()}{difference()}",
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
    if rng.random() < 0.2 and not has_levels and criteria[0] in ("price", "q"):
        lines[0] = f"criterion {criteria[0]} increasing in -5..20"
        lines[-1] = f"model m = uta({criteria[0]}.knots = [1,{gap()}2.5], pieces = 2)"
    if lines[-1].startswith(("model m = margin", "model m = cone")):
        optional.append(lambda: f"query admits ({', '.join(rng.sample(NUMBERS, len(criteria)))})")
    lines += [rng.choice(optional)() for _ in range(rng.randint(0, 6))]
    files = {"t.csv": table, "p.csv": pairs, "other.pref": f"prefer {operand()} > {operand()}"}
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
    return (
        [(c.name, c.direction, c.low, c.high, c.levels, c.unit) for c in spec.criteria],
        spec.points.names,
        [spec.points.exact(row) for row in range(len(spec.points))],
        [spec.statement_text(index) for index in range(len(spec.statements))],
        [(m.name, m.kind, m.shapes, m.within, m.objective, m.epsilon) for m in spec.models],
        [(q.kind, q.model, q.operands and q.operands.names, q.weights) for q in spec.queries],
    )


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
