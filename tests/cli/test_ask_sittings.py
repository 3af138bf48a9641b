"""Whole sittings: slips, taking back, edits, people, and the other kinds of question."""

import re
import sys

import numpy as np
import pytest
from shell_tools import BASE, cli, write

import prefdsl

TEXT = BASE.replace("prefer A > B\n", "") + "model m = cone\n"
THREE = re.sub(r"  [DE] .*\n", "", TEXT)
NAMED = re.compile(r"(?:so far|Most likely the best): (\w+)")


class Keyboard:
    """Standard input, whose replies come from a function of the screen since the last one."""

    def __init__(self, replying):
        self.replying, self.seen = replying, 0

    def isatty(self):
        return False

    def readline(self):
        printed = sys.stdout.buffer.getvalue().decode()
        screen, self.seen = printed[self.seen :], len(printed)
        return self.replying(screen) + "\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "spec.pref"


@pytest.fixture
def sit(path, monkeypatch):
    def sitting(text, replies, *options):
        """A reply in a list may be a function, which edits the file and gives the reply."""
        rest = iter([] if callable(replies) else replies)

        def scripted(_):
            reply = next(rest, "q")
            return reply() if callable(reply) else reply

        monkeypatch.setattr("sys.stdin", Keyboard(replies if callable(replies) else scripted))
        done = cli("ask", write(path, text), *options)
        return done, path.read_bytes().decode()

    return sitting


class Person:
    """Has a linear function, and judges by the values on the screen."""

    def __init__(self, seed, count=12, slip=None, slip_to=None, criteria="xyz"):
        generator = np.random.default_rng(seed)
        self.table = generator.integers(1, 100, (count, len(criteria)))
        self.weights = dict(zip(criteria, generator.dirichlet([1] * len(criteria)), strict=True))
        self.best = f"a{(self.table @ list(self.weights.values())).argmax()}"
        self.slip, self.slip_to, self.screens = slip, slip_to, []

    def text(self, kind="cone"):
        rows = "".join(f"a{at} {' '.join(map(str, row))}\n" for at, row in enumerate(self.table))
        criteria = "".join(f"criterion {name} increasing in 0..100\n" for name in self.weights)
        header = " ".join(self.weights)
        return f"{criteria}alternatives {{\nname {header}\n{rows}}}\nmodel m = {kind}\n"

    def __call__(self, screen):
        if NAMED.search(screen):
            return "q"
        self.screens.append(screen)
        if "most valuable" in screen:
            return " ".join(map(str, 1 + np.argsort([-each for each in self.weights.values()])))
        if "take back" in screen:
            return self._least_true(screen)
        rows = re.findall(r"^ +([v-z]) +(\d+) +(\d+)$", screen, re.MULTILINE)
        lead = sum(self.weights[name] * (int(left) - int(right)) for name, left, right in rows)
        if len(self.screens) - 1 == self.slip:
            return self.slip_to or "12"[int(lead > 0)]
        return "21"[int(lead > 0)]

    def _least_true(self, screen):
        lines = screen.splitlines()
        header = next(line for line in lines if re.fullmatch(r"[ v-z]+[v-z]", line))

        def worth(line):
            cells = ((name, line[header.index(name) :][:3].strip()) for name in header.split())
            return sum(self.weights[name] * int(cell) for name, cell in cells if cell)

        leads = {
            line.split()[0]: -np.inf if "level" in line else worth(line) - worth(lines[at + 1])
            for at, line in enumerate(lines)
            if re.match(r" +\d+ +(you put|level)", line)
        }
        return min(leads, key=leads.get)


def winner(done):
    return NAMED.search(done.out)[1]


def unchecked(person):
    """The questions that `query question` needs, and its winner."""
    text, asked = person.text(), 0
    worth = person.table @ list(person.weights.values())
    while not (question := prefdsl.loads(text).model().question()).best:
        pair = sorted((question.left, question.right), key=lambda name: -worth[int(name[1:])])
        text += "prefer {} > {}\n".format(*(pair[::-1] if asked == person.slip else pair))
        asked += 1
    return asked, question.best[0]


def test_one_slip_seldom_gives_the_wrong_winner_and_costs_few_questions(sit):
    people = [Person(seed, 40, slip=seed, criteria="vwxyz") for seed in range(10)]
    before, misled = zip(*map(unchecked, people), strict=True)
    assert sum(name != each.best for name, each in zip(misled, people, strict=True)) >= 2
    assert sum(winner(sit(each.text(), each)[0]) == each.best for each in people) >= 9
    assert sum(len(each.screens) for each in people) <= 1.7 * sum(before)


def test_a_tie_given_by_mistake_is_checked_too(sit):
    people = [Person(seed, slip=0, slip_to="=") for seed in range(6)]
    assert sum(winner(sit(each.text(), each)[0]) == each.best for each in people) >= 5


@pytest.mark.parametrize("kind", ["rescale", "uta", "robust"])
def test_every_kind_finds_the_winner_after_a_slip(sit, kind):
    person = Person(3, 8, slip=1)
    done, after = sit(person.text(kind), person)
    assert (done.status, winner(done)) == (0, person.best)
    assert prefdsl.loads(after).model().question().best == (person.best,)
    assert unchecked(person)[1] != person.best


def test_a_check_is_another_question_with_the_same_answer(sit):
    text = THREE + "prefer A > B\n"
    done, after = sit(text, ["1"])
    assert "a check" in done.out
    (check,) = after.removeprefix(text).splitlines()
    x, y, other_x, other_y = map(int, re.findall(r"\d+", check))
    assert (abs(x - other_x), x - other_x + y - other_y) == (4, 0)
    assert {(x, y), (other_x, other_y)} != {(8, 4), (4, 8)}


def test_a_skipped_check_is_owned_up_to(sit):
    text = THREE + "prefer A > B\n"
    done, after = sit(text, ["s"] * 9)
    assert (after, winner(done)) == (text, "A")
    assert "Not every answer could be checked" in done.out


CLASH = TEXT + "prefer A >\r\n  B > C  # said on Monday\nprefer B > D\n"


@pytest.mark.parametrize("replies", [[], ["1"], ["1", "n"], ["1", "y", "u"]])
def test_a_line_from_before_stays_without_consent(sit, replies):
    done, after = sit(CLASH, replies)
    assert (done.status, after) == (2, CLASH)
    assert "Which of these do you take back" in done.out


def test_a_line_from_before_becomes_a_comment_whole(sit):
    done, after = sit(CLASH, ["1", "y"])
    kept = "# taken back: prefer A >\r\n# taken back:   B > C  # said on Monday\nprefer B > D\n"
    assert (done.status, after) == (0, TEXT + kept)


def test_rules_and_tables_are_never_offered(sit, path):
    write(path.with_name("said.csv"), "better,worse\nA,B\n")
    for firm in "weight x > y", 'prefer better > worse from "said.csv"':
        done, _ = sit(f"{TEXT}{firm}\nprefer B > D\n", [])
        assert "take back: 1, u" in done.out
        assert re.search(r"only an edit.*\n +(weight x > y|A > B) ", done.out)
    done, _ = sit(f'{TEXT}weight y > x\nprefer better > worse from "said.csv"\n', [])
    assert (done.status, done.out, "conflict-rules" in done.err) == (2, "", True)


def test_a_model_that_allows_for_mistakes_asks_only_about_new_ones(sit):
    text = TEXT.replace("cone", "uta") + "weight x > y\nprefer C > A\n"
    done, after = sit(text, ["2 1", "k"], "--weights")
    assert done.out.count("take back") == 1
    assert "C > A" not in done.out
    assert ("taken back" in after, "Which is better" in done.out) == (False, True)


def editing(path, change, reply="1"):
    def edit():
        write(path, change(path.read_bytes().decode()))
        return reply

    return edit


def test_an_edit_and_the_answer_are_both_kept(sit, path):
    done, after = sit(TEXT, [editing(path, lambda text: "# mine\n" + text)])
    assert "edited meanwhile" in done.out
    assert after.startswith("# mine\n" + TEXT + "prefer ")


@pytest.mark.parametrize("change", [("  B ", "  Z "), ("4  8", "5  8")])
def test_an_answer_about_what_an_edit_changed_is_kept_as_a_comment(sit, path, change):
    text = THREE
    done, after = sit(text, [editing(path, lambda text: text.replace(*change))])
    assert done.status == 0
    assert after.startswith(text.replace(*change) + "# prefer ")


def test_an_edited_table_is_noticed(sit, path):
    table = write(path.with_name("t.csv"), "name,x,y\nA,8,4\nB,4,8\n")
    text = re.sub(r"\{[^}]*\}", 'from "t.csv"', TEXT)
    _, after = sit(text, [editing(table, lambda rows: rows.replace("8,4", "9,4"))])
    assert after.startswith(text + "# prefer ")


@pytest.mark.parametrize(("reply", "standing", "comments"), [("y", 2, 0), ("n", 1, 0), ("q", 1, 1)])
def test_answers_that_an_editor_saved_over_are_offered(sit, path, reply, standing, comments):
    text = Person(0, 40).text()
    _, after = sit(text, ["1", editing(path, lambda _: text + "query best\n"), reply])
    assert after.startswith(text + "query best\n")
    assert (len(prefdsl.loads(after).ir.statements), after.count("# prefer")) == (
        standing,
        comments,
    )


def test_a_file_that_is_broken_for_a_while_can_be_mended(sit, path):
    breaking = editing(path, lambda text: "oops\n" + text)
    done, after = sit(TEXT, [breaking, editing(path, lambda text: text[5:], "")])
    assert (done.status, done.out.count("Which is better")) == (0, 2)
    assert after.startswith(TEXT + "prefer ")


@pytest.mark.parametrize("kind", ["cone", "bayes"])
def test_each_person_is_asked_for_themselves(sit, kind):
    text = TEXT.replace("cone", kind) + "prefer E > A by ann\nprefer E > B by ann\n"
    assert "ask-groups" in sit(text, [])[0].err
    done, after = sit(text, ["1"], "--by", "Bo B")
    assert re.fullmatch(r'prefer \w > \w by "Bo B"\n', after.removeprefix(text))
    if kind == "cone":
        assert "4 candidates left" in done.out
        assert "1 candidate left" in sit(text, [], "--by", "ann")[0].out


ODD = """\
criterion rent decreasing in 600..1500 unit "EUR"
criterion team near 9 in 3..16
criterion light increasing levels dim < "very bright"
criterion kind categories cloud, local
alternatives {
  name   rent       team  light          kind   ok
  Loft   1400       7     "very bright"  cloud  yes
  Attic  800..900   12    ?              local  yes
  Mill   1000       4     dim            cloud  yes
  Dream  600        9     "very bright"  cloud  no
}
require ok = yes
model m = cone
"""


def test_values_are_shown_as_they_were_typed(sit):
    done, _ = sit(ODD, ["s"] * 3)
    assert ("Dream" in done.out, "3 candidates left" in done.out) == (False, True)
    for shown in "800..900 EUR", "not known", r"team \(near 9\) .*12", "kind .*local":
        assert re.search(shown, done.out)


def test_the_order_of_the_weights_becomes_statements(sit):
    done, after = sit(ODD, ["4", "2 2", "2 3=1"], "--weights")
    assert re.search(r"team \(near 9\) +16 +9\n", done.out)
    assert re.findall(r"prefer (.*) because", after) == [
        '(team = 9, light = dim) > (team = 16, light = "very bright")',
        "(rent = 1500, team = 9) > (rent = 600, team = 16)",
    ]
    assert not prefdsl.loads(after).ir.rules
    assert sit(ODD, ["2 1 3", "u"], "--weights")[1] == ODD


@pytest.mark.parametrize("kind", ["cone", "robust", "bayes"])
@pytest.mark.parametrize("seed", range(2))
def test_any_replies_leave_a_valid_file(sit, kind, seed):
    replies = np.random.default_rng(seed).choice([*"1122=suyk"], 8).tolist()
    done, after = sit(ODD.replace("cone", kind), replies, "--made-up")
    assert (done.status, done.err) == (0, "")
    assert len(prefdsl.loads(after).ir.statements) == int(
        re.search(r"(\d+) answers? saved", done.out)[1]
    )


def test_made_up_pairs_differ_on_two_criteria_and_lead_to_the_winner(sit):
    person = Person(2, 30)
    done, after = sit(person.text(), person, "--made-up", "--weights")
    made_up = re.findall(r"prefer \((.*)\) > \(.*\)\n", after)
    assert winner(done) == person.best
    assert made_up
    assert {each.count("=") for each in made_up} == {2}


def test_bayes_stops_at_the_stated_probability(sit):
    counts = []
    for sure in 0.6, 0.9:
        person = Person(4, 8)
        done, after = sit(person.text("bayes"), person, "--sure", sure)
        question = prefdsl.loads(after).model().question()
        assert (winner(done), question.likeliest) == (person.best, (person.best,))
        assert question.chance == prefdsl.loads(after).model().best().first[person.best] >= sure
        assert f"probability of {question.chance:.0%}" in done.out
        counts.append(len(person.screens))
    assert counts[0] < counts[1]
    assert (question.goal, question.best) == ("order", None)


@pytest.mark.parametrize("options", [("--sure", 0.9), ("--sure", 95), ("--by", " ")])
def test_options_without_meaning_are_refused(sit, options):
    done, after = sit(TEXT, ["1"], *options)
    assert (done.status, after, "usage" in done.err) == (2, TEXT, True)
