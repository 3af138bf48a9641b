import subprocess

import pytest
from shell_tools import BASE, cli, write

import prefdsl

QUERIES = """\
prefer (1, 2) ~ (1, 2.0)
classes bad < good
assign C to bad
model all = cone
model one = uta(pieces = 1, x.degree = 2)
query dominance using all
query compare A, (6, 6) using all
query rank using one
query fit using one
query best using all
"""
SHUFFLED = """\
query best using all  # a comment
query fit using one
query rank using one
query compare A, (x = 6, y = 6.0) using all
query dominance using all
model one = uta(x.degree = 2, pieces = 1)
model all = cone(conflicts = refuse)
assign C to bad
classes bad < good
prefer (2, 1) ~ (2, 1)
prefer   A>B
criterion y increasing in 0..10
criterion x increasing in 0..10.0
alternatives {
  name y x
  E 0 9
  D 6 6.00
  C 1 1
  B 8 4
  A 4 8
}
"""


@pytest.fixture
def diff(tmp_path):
    def between(new, *options, old=BASE + QUERIES):
        return cli(
            "diff", write(tmp_path / "a.pref", old), write(tmp_path / "b.pref", new), *options
        )

    return between


def changes(done):
    return {(one["subject"], one["name"], one["old"], one["new"]) for one in done.json["results"]}


def test_layout_and_order_are_no_change(diff):
    done = diff(SHUFFLED)
    assert (done.status, done.out) == (0, "No change.\n")


def test_a_reversed_statement_flips_verdicts_and_moves_ranks_and_weights(diff):
    new = BASE.replace("A > B", "B > A") + QUERIES
    done = diff(new, "--json")
    assert done.status == 1
    assert {
        ("statement", "", "A > B", None),
        ("statement", "", None, "B > A"),
        ("verdict", "A, D", ">", "<"),
        ("verdict", "A, E", "?", ">"),
        ("verdict", "", ">", "<"),
    } <= changes(done)
    assert {("rank", "B"), ("weight", "x")} <= {change[:2] for change in changes(done)}
    assert "* verdict A, D: was >; now <" in diff(new).out


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("E     9  0", "E     9  1", ("value", "E, y", "0", "1")),
        ("  E     9  0\n", "", ("alternative", "E", "(9, 0)", None)),
        ("y increasing in 0..10", "y free", ("criterion", "y", "increasing in 0..10", "free")),
        ("= cone", "= rescale(within = 2)", ("model", "all", "cone", "rescale(within = 2)")),
        ("query best using all\n", "", ("query", "", "best using all", None)),
        ("bad < good", "bad < ok < good", ("classes", "", "bad < good", "bad < ok < good")),
    ],
)
def test_each_kind_of_input_shows_its_change(diff, old, new, change):
    assert change in changes(diff((BASE + QUERIES).replace(old, new), "--json"))


def test_a_conflict_is_an_error_in_the_new_version_and_history_in_the_old(diff):
    sound = f"{BASE}model m = cone\nquery rank\n"
    broken = f"{sound}prefer B > A\n"
    assert diff(broken, old=sound).status == 2
    mended = diff(sound, old=broken)
    assert (mended.status, "now answered" in mended.out) == (1, True)


def test_what_is_unknown_is_not_called_a_change(diff):
    text = f"{BASE}model m = robust\nquery dominance\n"
    done = diff(text, "--time-limit", 0, old=text)
    assert (done.status, "not settled" in done.out) == (3, True)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    write(tmp_path / "my table.csv", "name,x\na,1\nb,2\nc,3\n")
    write(tmp_path / "models/said.pref", "prefer b > a\n")
    text = 'criterion x free\nalternatives from "../my table.csv"\ninclude "said.pref"\n'
    write(tmp_path / "models/spec.pref", f"{text}model m = margin\nquery rank\n")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "First"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.chdir(tmp_path / "models")
    return tmp_path


def test_a_revision_brings_its_own_tables_and_includes(repository):
    assert cli("diff", "--rev", "HEAD", "spec.pref").status == 0
    write(repository / "my table.csv", "name,x\na,1\nb,2\nc,4\n")
    write(repository / "models/said.pref", "prefer a > b\n")
    found = changes(cli("diff", "--rev", "HEAD", "spec.pref", "--json"))
    assert {
        ("value", "c, x", "3", "4"),
        ("statement", "", "b > a", None),
        ("rank", "a", 3, 1),
    } <= found


def test_a_revision_has_files_that_are_gone_today(repository):
    (repository / "models/said.pref").unlink()
    spec = repository / "models/spec.pref"
    write(spec, spec.read_text().replace('include "said.pref"', "prefer b > a"))
    assert cli("diff", "--rev", "HEAD", spec).status == 0


def test_a_missing_revision_or_file_is_a_clear_error(repository):
    assert "no revision `nope`" in cli("diff", "--rev", "nope", "spec.pref").err
    assert "no revision `--all`" in cli("diff", "--rev=--all", "spec.pref").err
    done = cli("diff", "--rev", "HEAD", write(repository / "new.pref", BASE))
    assert (done.status, "not in the revision HEAD" in done.err) == (2, True)


def test_a_different_statement_dropped_is_named(diff):
    model = "model m = cone(conflicts = drop)\nquery best\n"
    done = diff(f"{BASE}prefer C > D\n{model}", "--json", old=f"{BASE}prefer C > B\n{model}")
    assert {one for one in changes(done) if one[0] == "dropped statement"} == {
        ("dropped statement", "", "C > B", None),
        ("dropped statement", "", None, "C > D"),
    }


@pytest.mark.parametrize("kind", ["cone(conflicts = drop)", "uta(pieces = 1, degree = 1)"])
def test_a_failing_tie_turned_round_is_no_change(diff, kind):
    rest = f"prefer A > C\nmodel m = {kind}\nquery fit\n"
    old, new = (f"{BASE}prefer {tie}\n{rest}" for tie in ("C ~ D", "D ~ C"))
    assert "C ~ D" in str(prefdsl.loads(old).run().to_dict())
    assert diff(new, old=old).out == "No change.\n"
