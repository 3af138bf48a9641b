import numpy as np
import pytest

import prefdsl

HEAD = "criterion time decreasing\ncriterion time_wait decreasing\n"
LONG = """\
who,task,time,time_wait,chosen,test
p,1,10,1,0,0
q,1,40,4,yes,0
p,2,50,5,TRUE,0
p,1.0,20,2,1,0
p,1,30,3,,0
q,1,60,6,no,0
p,2,70,7,FALSE,1
"""
WIDE = """\
who,choice,time{0}A,time{0}B,time{0}C,time_wait{0}A,time_wait{0}B,time_wait{0}C,time_stamp,test
p,b,10,20,30,1,2,3,x,0
q,A,40,,60,4,NA,6,x,0
p,choiceC,,70,50,,7,5,x,1
"""
SAID = {
    ("p", "(20, 2) > (10, 1)"),
    ("p", "(20, 2) > (30, 3)"),
    ("q", "(40, 4) > (60, 6)"),
    ("p", "(50, 5) > (70, 7)"),
}


@pytest.fixture
def load(tmp_path):
    def loaded(table, clauses):
        (tmp_path / "t.csv").write_text(table)
        return prefdsl.loads(f'{HEAD}choices from "t.csv" {clauses}', file=tmp_path / "s.pref")

    return loaded


def quotes(ir):
    return [ir.quote(statement) for statement in range(len(ir.statements))]


@pytest.mark.parametrize(
    ("table", "clauses", "lines"),
    [
        (LONG, "chosen chosen task task", [2, 6, 7, 8]),
        *((WIDE.format(mark), "chosen choice", [2, 2, 3, 4]) for mark in ("_", ".", "", " ")),
    ],
)
def test_the_chosen_option_beats_each_other_one(load, table, clauses, lines):
    spec = load(table, f"{clauses} per who")
    assert {(quote.by, quote.text) for quote in quotes(spec.ir)} == SAID
    assert [quote.line for quote in quotes(spec.ir)] == lines
    assert np.unique(spec.ir.statements.task, return_counts=True)[1].tolist() == [2, 1, 1]
    assert not spec.warnings

    kept = load(table, f"{clauses} per who holdout test = 1").ir
    assert [quote.text for quote in quotes(kept.holdout)] == ["(50, 5) > (70, 7)"]
    assert (len(kept.statements), kept.criteria[0].high) == (3, 60)
    assert kept.of_group(0).criteria[0].high == 30


def test_two_tables_share_no_task(load):
    clauses = "chosen chosen task task where who = p"
    tasks = load(LONG, f'{clauses}\nchoices from "t.csv" {clauses}').ir.statements.task
    assert len(set(tasks.tolist())) == 4


def test_an_availability_column_takes_an_option_off_offer(load):
    table = "c,time1,time2,time3,time_wait1,time_wait2,time_wait3,av_3\n2.0,5,6,0,2,1,0,0\n"
    assert [quote.text for quote in quotes(load(table, "chosen c").ir)] == ["(6, 1) > (5, 2)"]


@pytest.mark.parametrize(
    ("table", "clauses", "code", "line", "words"),
    [
        (LONG, "chosen chosen task task", "wrong-choice", 5, "add `per COLUMN`"),
        (
            LONG.replace("yes", "0"),
            "chosen chosen task task per who",
            "wrong-choice",
            3,
            "`1` of `q`",
        ),
        (LONG.replace("yes", "2"), "chosen chosen task task per who", "wrong-choice", 3, "neither"),
        (LONG.replace("q,1,60", "q,,60"), "chosen chosen task task", "empty-cell", 7, "which task"),
        (LONG, "chosen chosen", "wrong-layout", 3, "add `task COLUMN`"),
        (LONG, "task task", "missing-column", 3, "add `chosen COLUMN`"),
        (LONG, "chosen chosen task task per who by p", "misplaced-clause", 3, "both"),
        (WIDE.format("_"), "chosen choice task who", "wrong-layout", 3, "remove `task`"),
        (WIDE.format("_").replace("q,A", "q,B"), "chosen choice", "wrong-choice", 3, "on offer"),
        (WIDE.format("_").replace("q,A", "q,D"), "chosen choice", "wrong-choice", 3, "`A`, `B`"),
        (WIDE.format("_").replace("4,NA", "4,5"), "chosen choice", "empty-cell", 3, "time_B"),
        (WIDE.format("_").replace("wait_B", "B2"), "chosen choice", "missing-column", 3, "time_B"),
    ],
)
def test_refusals(load, table, clauses, code, line, words):
    with pytest.raises(prefdsl.InputError) as caught:
        load(table, clauses)
    found = caught.value.diagnostics[0]
    assert (found.code, found.span.line) == (code, line)
    assert words in f"{found.message} {found.hint}"


def test_a_task_of_one_option_is_pointed_out(load):
    spec = load(LONG, "chosen chosen task task per who where test = 0")
    assert [(one.code, one.span.line) for one in spec.warnings] == [("single-option", 4)]


def modes(**columns):
    table = {"time_car": [10], "time_bus": [20], "cost_car": [5], "cost_bus": [3], "ch": ["car"]}
    text = 'criterion time decreasing\ncriterion cost decreasing\nchoices from "t" chosen ch'
    return prefdsl.loads(text, tables={"t": table | columns})


def test_an_option_that_lacks_a_column_is_not_dropped_in_silence():
    assert any("time_walk" in each.message for each in modes(time_walk=[60]).warnings)
    assert not any("time_zone" in each.message for each in modes(time_zone=["CET"]).warnings)


@pytest.mark.parametrize("title", ["av_tram", "TRAM_AV", "tram.available"])
def test_availability_stands_before_or_after_the_option(title):
    for mark in 0, 1:
        spec = modes(time_tram=[0], cost_tram=[0], **{title: [mark]})
        assert len(spec.ir.statements) == 1 + mark
