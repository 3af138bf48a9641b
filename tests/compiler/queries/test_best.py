"""What `best` says that it rests on."""

import pytest

import prefdsl

OFFERS = """
criterion cost    decreasing
criterion quality increasing
alternatives {
  name   cost   quality
  Plain  100    3
  Sound  120    7
  Lavish 50000  8
}
prefer Sound > Plain
"""


def best(kind, text=OFFERS):
    return prefdsl.loads(f"{text}model m = {kind}").model().best()


@pytest.mark.parametrize(
    ("kind", "grounds"),
    [
        ("cone", "statements"),
        ("robust(conflicts = drop)", "statements"),
        ("rescale", "maximum margin"),
        ("rescale(conflicts = drop)", "maximum margin"),
        ("margin", "one function"),
        ("uta", "one function"),
    ],
)
def test_only_the_statements_make_a_winner_certain(kind, grounds):
    answer = best(kind)
    assert answer.to_dict()["rests_on"] == grounds
    assert ("Certainly" in str(answer)) == (grounds == "statements")


@pytest.mark.parametrize("kind", ["margin", "rescale", "rescale(within = 2, conflicts = drop)"])
def test_a_criterion_with_no_weight_is_named(kind):
    answer = best(kind)
    assert answer.necessary == ("Lavish",)
    assert [note.partition(",")[0] for note in answer.notes] == ["cost gets no weight"]
    assert best(kind, OFFERS + "prefer Sound > Lavish\n").notes is None


def test_a_weight_that_only_some_rescaling_needs_is_not_named():
    criteria = "".join(f"criterion {name} increasing\n" for name in "xyz")
    # The first statement is the tight one until x is shrunk, and only the second needs z.
    text = f"""{criteria}alternatives {{\nname x y z\nA 1 1 1\n}}
    prefer (1, 1, 0) > (0, 0, 0)\nprefer (4, 0, 1) > (0, 0, 0)\n"""
    assert best("margin", text).notes[0].startswith("z gets no weight")
    assert best("rescale", text).notes is None


def test_under_cone_what_is_worse_on_everything_cannot_be_best():
    text = OFFERS.replace("50000  8", "50000  1").replace("prefer Sound > Plain", "")
    assert best("cone", text).possible == ("Plain", "Sound")
    # Nor does weight on a criterion that never varies make it tie.
    constant = "criterion size free\n" + text.replace("quality\n", "quality size\n")
    for last in ("3\n", "7\n", "1\n"):
        constant = constant.replace(f" {last}", f" {last[0]} 5\n")
    assert best("cone", constant).possible == ("Plain", "Sound")
