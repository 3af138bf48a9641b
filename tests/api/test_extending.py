"""A new model kind, query or option is one entry in a catalog."""

import pytest
from shell_tools import BASE, python, write

MODULE = """
from copy import copy
from dataclasses import dataclass

import numpy as np

from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.ir.catalog import MODEL_KINDS, QUERY_KINDS, ModelKind, QueryKind
from prefdsl.ir.options import OPTIONS, OptionKind
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import Fit


class Total(SingleFunction):
    def contributions(self, points):
        return points.values * (-1 if self.declaration.counting == "down" else 1)

    def ranks(self, points):
        scores = self.scores(points)
        return 1 + (scores[:, None] < scores).sum(axis=1)

    def fit(self, *, ranges):
        return Fit(weights={criterion.name: 1.0 for criterion in self.spec.criteria})

    def conflicts(self):
        return Conflicts(consistent=True)

    lead = thresholds = classes = None


class Share(Total):
    '''Weighs each criterion by a group's share of all the statements.'''

    compiled = 0

    def __init__(self, *arguments):
        super().__init__(*arguments)
        Share.compiled += 1

    def of_group(self, group):
        member = copy(self)
        member.share = float(np.mean(self.spec.statements.group == group))
        return member

    def fit(self, *, ranges):
        return Fit(weights={criterion.name: self.share for criterion in self.spec.criteria})


@dataclass(frozen=True)
class Lag:
    name: str
    lag: float


@dataclass(frozen=True, kw_only=True)
class Last(Answer):
    loser: str
    lags: tuple[Lag, ...]


def last(model, query):
    points = model.spec.alternatives
    scores = model.scores(points)
    lags = tuple(map(Lag, points.names, (scores.max() - scores).tolist()))
    return Last(loser=points.names[np.argmin(scores)], lags=lags)


MODEL_KINDS["total"] = ModelKind("added:Total", "the plain sum", (), single_function=True)
MODEL_KINDS["share"] = ModelKind("added:Share", "a share", (), single_function=True, pooled=True)
OPTIONS["counting"] = OptionKind("which way", ("up", "down"), default="up", kinds=("total",))
QUERY_KINDS["last"] = QueryKind("added:last", "who comes last", needs="alternatives")
"""
COMMAND = "import sys, prefdsl.cli; sys.exit(prefdsl.cli.main(sys.argv[1:]))"


@pytest.fixture
def extended(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "added.py", MODULE)
    text = f"{BASE}model m = total\nquery last\n"
    write(tmp_path / "old.pref", text)
    write(tmp_path / "new.pref", text.replace("1  1", "5  5"))
    opening = "import sys; sys.path.insert(0, '.'); import added, prefdsl\n"
    return lambda code, *arguments: python(opening + code, *arguments)


def test_text_json_and_csv(extended):
    assert "Loser: C" in extended(COMMAND, "run", "old.pref").out
    (result,) = extended(COMMAND, "run", "old.pref", "--json").json["results"]
    assert [row["lag"] for row in result["lags"]] == [0, 0, 10, 0, 3]
    assert "C,10.0" in extended(COMMAND, "run", "old.pref", "--csv", "-").out


def test_diff(extended):
    changes = extended(COMMAND, "diff", "old.pref", "new.pref").out
    assert "loser: was C; now E" in changes
    assert "lag C: was 10; now 2" in changes


def test_method_score_and_report(extended):
    code = """
spec = prefdsl.load("old.pref")
page = spec.report()[1]
print(spec.model().last().loser, *spec.model().score([[2, 3]]), "Loser: C" in page, "<svg" in page)
"""
    assert extended(code).out.split() == ["C", "5.0", "True", "True"]


def test_completion(extended):
    code = """
from prefdsl.frontend.loader import check_file
from prefdsl.lsp.cursor import cursor_at
from prefdsl.lsp.symbols import symbols_at
for row in ("query ", "model m = "):
    print(symbols_at(cursor_at([row], 0, len(row)), check_file("old.pref").scope)[-1].summary)
"""
    assert extended(code).out.splitlines() == ["who comes last", "a share"]


def test_an_option_is_checked_read_and_compared(extended, tmp_path):
    text = (tmp_path / "old.pref").read_text()
    write(tmp_path / "new.pref", text.replace("total", "total(counting = down)"))
    assert "Loser: A" in extended(COMMAND, "run", "new.pref").out
    assert "total(counting = down)" in extended(COMMAND, "diff", "old.pref", "new.pref").out
    write(tmp_path / "new.pref", text.replace("total", "total(counting = dwn)"))
    assert "did you mean `down`?" in extended(COMMAND, "check", "new.pref").err
    write(tmp_path / "new.pref", text.replace("total", "cone(counting = up)"))
    assert "it belongs to `total`" in extended(COMMAND, "check", "new.pref").err


def test_a_pooled_kind_is_compiled_once_and_answers_for_each_group(extended, tmp_path):
    write(tmp_path / "t.csv", "a,b,who\nA,C,p\nB,C,q\nD,C,q\nE,C,q\n")
    head = BASE[: BASE.index("}") + 2] + 'prefer a > b from "t.csv" per who\n'
    asked = "model s = share\nmodel t = total\nquery last using t\nquery fit using s\n"
    write(tmp_path / "per.pref", head + asked)
    code = """
import pickle
from concurrent.futures import ThreadPoolExecutor
spec = prefdsl.load("per.pref")
for one in spec.run(executor=ThreadPoolExecutor(2)).results:
    print(one.group, one.answer.loser if one.query == "last" else max(one.answer.weights.values()))
print(max(pickle.loads(pickle.dumps(spec.model("s", group="q"))).fit().weights.values()))
print(added.Share.compiled)
"""
    assert extended(code).out.splitlines() == ["p C", "q C", "p 0.25", "q 0.75", "0.75", "1"]
