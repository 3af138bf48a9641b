"""Past a limit, the answer is one clear refusal."""

import pytest
from spec_fuzzing import checked, try_seed

from prefdsl.frontend.loader import check_file, check_text
from prefdsl.ir import limits

X = "criterion x free\n"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (X + "prefer " + "(" * 5000, "syntax"),
        (X + "model m = uta(knots = " + "[" * 5000, "syntax"),
        (X + "alternatives " + "{" * 5000, "unclosed"),
        (X + "prefer " + '"\\' * 200_000, "unclosed"),
        (X + 'include "\ud800"', "unreadable-file"),
        (X + "model m = uta(pieces = 1000000000)", "option-value"),
        (X + "model m = rescale(within = 1e999999999)", "number-size"),
        (X + "prefer (1e-999999) > (0)", "number-size"),
        (X + "prefer (1" + "0" * 5000 + ") > (0)", "number-size"),
        (X + "#" * limits.SPEC_BYTES, "too-large"),
        (X + "prefer a" + ">a" * limits.SPEC_SEPARATORS, "too-large"),
        ("".join(f"criterion c{i} free\n" for i in range(limits.CRITERIA + 1)), "too-large"),
        (X + "classes " + " < ".join(map(str, range(limits.LEVELS + 1))), "too-large"),
    ],
    ids=range(13),
)
def test_refusal(text, code):
    assert [each.code for each in check_text(text, "s").diagnostics] == [code]


@pytest.mark.parametrize(
    ("request_", "is_refused"),
    [("uta\nquery dominance", True), ("cone\nquery rank", True), ("uta\nquery rank", False)],
)
def test_all_pairs_queries(request_, is_refused):
    table = {"x": list(range(limits.PAIRED_ALTERNATIVES + 1))}
    text = f'{X}alternatives from "t"\nprefer 1 > 2\nmodel m = {request_}'
    codes = [each.code for each in check_text(text, "s", tables={"t": table}).diagnostics]
    assert codes == ["too-large"] * is_refused


def test_includes():
    chain = {f"{i}.pref": f'include "{i + 1}.pref"' for i in range(100)}
    assert [d.code for d in checked(X + 'include "0.pref"', chain).diagnostics] == ["too-large"]
    ring = {"a.pref": 'include "b.pref"', "b.pref": 'include "./a.pref"'}
    assert [d.code for d in checked(X + 'include "a.pref"', ring).diagnostics] == ["include-cycle"]


@pytest.mark.parametrize("line", ["prefer >", "prefer A > B"])
def test_the_flood_of_errors_is_cut(line):
    found = check_text(X + f"{line}\n" * 5000, "s").diagnostics
    assert len(found) == limits.DIAGNOSTICS + 1
    assert found[-1].code == "too-many-problems"


def test_what_is_no_spec(tmp_path):
    (tmp_path / "picture").write_bytes(bytes(range(256)))
    assert check_file(tmp_path / "picture").diagnostics[0].code == "not-text"
    assert check_file(tmp_path).diagnostics[0].code == "unreadable-file"
    assert check_file(tmp_path / "absent").diagnostics[0].code == "unreadable-file"


def test_generated_and_mutated_specs():
    outcomes = [try_seed(seed) for seed in range(800)]
    assert outcomes.count("accepted") > 200
    assert len(set(outcomes)) > 15


@pytest.mark.parametrize(
    ("rest", "codes"),
    [
        ("\nquery dominance", ["too-large"]),
        ("\nquery best", ["not-a-number", "duplicate-name", "duplicate-name"]),
        (" where g = 1\nquery dominance", []),
        (" where g = 0\nquery dominance", ["too-large"]),
        (' where g = "00"\nquery dominance', []),
    ],
)
def test_a_table_is_not_read_past_what_a_query_can_take(rest, codes):
    rows = "".join(f"r{row},{row},0\n" for row in range(limits.PAIRED_ALTERNATIVES + 1))
    data = f"name,x,g\n{rows}bad,none,0\nA,1,1\nB,2,1\nA,1,00\nB,2,00\n".encode()
    text = f'{X}prefer A > B\nmodel m = cone\nalternatives from "t"{rest}'
    assert [each.code for each in check_text(text, "s", read=lambda _: data).diagnostics] == codes
