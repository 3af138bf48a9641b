import io
import os
import re
import signal
import subprocess

import numpy as np
import pytest
from shell_tools import BASE, COMMAND, cli, write

import prefdsl

TEXT = f"{BASE}model m = cone\n".replace("  E     9", '  "E e" 9').replace("prefer A > B\n", "")


@pytest.fixture
def ask(tmp_path, monkeypatch):
    def asking(replies, text=TEXT):
        path = write(tmp_path / "spec.pref", text)
        monkeypatch.setattr("sys.stdin", io.StringIO(replies))
        done = cli("ask", path)
        after = path.read_bytes().decode()
        assert after.startswith(text)
        return done, after.removeprefix(text)

    return asking


@pytest.mark.parametrize(("reply", "verdict"), [("1", ">"), ("2", "<"), ("=", "~")])
def test_an_answer_becomes_a_statement(ask, reply, verdict):
    question = prefdsl.loads(TEXT).model().question()
    done, added = ask(f"what?\n{reply}\n")
    assert (done.status, added.count("prefer")) == (0, 1)
    model = prefdsl.loads(TEXT + added).model()
    assert model.compare(question.left, question.right).verdict == verdict


def test_asking_ends_when_nothing_is_open(ask):
    done, added = ask("1\n" * 20)
    assert "nothing left to ask" in done.out
    assert prefdsl.loads(TEXT + added).model().question().left is None


def test_undo_takes_back_only_this_sittings_answers(ask):
    assert ask("1\nu\nu\nq\n", TEXT.rstrip())[1] == ""


def test_line_ends_are_kept_and_a_missing_one_is_added(ask):
    _, added = ask("1\n", TEXT.rstrip().replace("\n", "\r\n"))
    assert re.fullmatch(r"\r\nprefer [^\r\n]+\r\n", added)


def test_a_model_without_questions_is_refused(ask):
    done, added = ask("1\n", TEXT.replace("cone", "margin"))
    assert (done.status, added, "unsupported-query" in done.err) == (2, "", True)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_ctrl_c_in_a_terminal_loses_no_answer(tmp_path):
    path = write(tmp_path / "spec.pref", TEXT)
    ours, theirs = os.openpty()

    def read_until(words):
        seen = b""
        while words not in seen:
            seen += os.read(ours, 4096)
        return seen

    with subprocess.Popen(
        [*COMMAND, "ask", path],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        read_until(b"(quit)?")
        os.write(ours, b"1\n")
        read_until(b"(quit)?")
        process.send_signal(signal.SIGINT)
        assert b"1 answer saved" in read_until(b"stopped by Ctrl-C")
    os.close(ours)
    assert process.returncode == 130
    assert len(prefdsl.load(path).ir.statements) == 1


def test_a_skipped_pair_is_not_asked_again_and_leaves_no_line(ask):
    done, added = ask("s\n" * 20)
    asked = [frozenset(pair) for pair in re.findall(r"1: (.+?) +2: (.+)", done.out)]
    assert (done.status, added) == (0, "")
    assert (
        len(asked) == len(set(asked)) == 10 - len(prefdsl.loads(TEXT).model().dominance().relations)
    )
    assert "those you skipped" in done.out


@pytest.mark.parametrize("kind", ["cone", "rescale", "uta"])
@pytest.mark.parametrize("seed", range(4))
def test_the_winner_that_is_announced_is_the_persons_own(kind, seed):
    generator = np.random.default_rng(seed)
    table = generator.integers(1, 100, (12, 3))
    worth = dict(zip("ABCDEFGHIJKL", table @ generator.dirichlet(np.ones(3)), strict=True))
    rows = (f"{name} {x} {y} {z}\n" for name, (x, y, z) in zip(worth, table, strict=True))
    text = "".join(f"criterion {name} increasing\n" for name in "xyz")
    text += f"alternatives {{\nname x y z\n{''.join(rows)}}}\nmodel m = {kind}\n"
    while not (question := prefdsl.loads(text).model().question()).best:
        text += "prefer {} > {}\n".format(
            *sorted((question.left, question.right), key=worth.get)[::-1]
        )
    assert question.best == (max(worth, key=worth.get),)


def test_rescale_names_no_winner_that_only_maximum_margin_gives(ask):
    # A > D needs no weight on y, so `rescale` gives it none and puts E on top.
    text = (
        BASE.replace("A > B", "A > D").replace("D     6  6", "D     6  4") + "model m = rescale\n"
    )
    assert prefdsl.loads(text).model().best().necessary == ("E",)
    done, _ = ask("q\n", text)
    assert (done.status, "The best" in done.out, "Which is better?" in done.out) == (0, False, True)


def test_a_winner_needs_no_statement_where_it_dominates(ask):
    done, _ = ask("q\n", TEXT.replace("cone", "rescale").replace("C     1  1", "C     10 10"))
    assert (done.status, "so far: C." in done.out) == (0, True)
