import io
import os
import re
import signal
import subprocess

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
