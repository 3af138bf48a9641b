"""Closed pipes, Ctrl-C, unwritable outputs and missing packages."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from shell_tools import BASE, COMMAND, cli, python, write

import prefdsl
from prefdsl.api.writing import write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and devices")
WRITERS = [["run", "--csv"], ["compile", "--to", "ir", "-o"], ["report", "-o"], ["save", "-o"]]


@pytest.fixture
def path(tmp_path):
    write(tmp_path / "t.csv", "name,x\n" + "".join(f"a{row},{row}\n" for row in range(200)))
    write(tmp_path / "more.pref", "prefer a2 > a1\n")
    text = 'criterion x increasing\nalternatives from "t.csv"\ninclude "more.pref"\n'
    return write(tmp_path / "spec.pref", f"{text}model m = uta\nquery dominance\n")


@pytest.mark.parametrize("words", WRITERS, ids=lambda words: words[0])
@pytest.mark.parametrize("target", ["spec.pref", "t.csv", "more.pref", "link"])
def test_an_output_never_replaces_an_input(path, words, target):
    (path.parent / "link").symlink_to("t.csv")
    before = (path.parent / target).read_bytes()
    done = cli(words[0], path, *words[1:], path.parent / target)
    assert (done.status, "output-is-input" in done.err) == (2, True)
    assert (path.parent / target).read_bytes() == before


def test_nor_does_it_from_python(path):
    with pytest.raises(prefdsl.InputError, match="destroy"):
        prefdsl.load(path).model().save(path)


@pytest.mark.parametrize("words", WRITERS, ids=lambda words: words[0])
@pytest.mark.parametrize("target", ["no/such/folder", ".", "x" * 300])
def test_an_unwritable_output_is_a_clear_error(path, words, target):
    done = cli(words[0], path, *words[1:], path.parent / target)
    assert (done.status, "unwritable-output" in done.err) == (2, True)


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, fault):
    def fail(_):
        raise fault

    target = write(tmp_path / "out", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((prefdsl.InputError, KeyboardInterrupt)):
        write_atomically(target, "new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out": "old"}


@posix
def test_a_write_keeps_the_mode_and_the_link(tmp_path):
    target = write(tmp_path / "out", "old")
    target.chmod(0o640)
    (tmp_path / "link").symlink_to(target)
    write_atomically(tmp_path / "link", "new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_run_without_answers_keeps_the_earlier_output(tmp_path):
    path = write(tmp_path / "spec.pref", f"{BASE}prefer B > A\nmodel m = cone\nquery rank\n")
    target = write(tmp_path / "out", "earlier")
    assert cli("run", path, "--csv", target).status == cli("report", path, "-o", target).status == 2
    assert target.read_text() == "earlier"


@posix
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_ends_quietly(path, form):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "run", path, *form], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 141
    assert b"Error" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_a_clear_error(path):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, "run", path], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"cannot write the output" in done.stderr
    assert b"Traceback" not in done.stderr


@posix
@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_a_closed_stream_is_no_failure(path, closing):
    assert (
        subprocess.run(["sh", "-c", f'"$@" {closing}', "sh", *COMMAND, "run", path]).returncode == 0
    )


SLOW_RUN = """
import sys, time, prefdsl.cli, prefdsl.compiler.queries.answering
def slow(model, query):
    print("working", file=sys.stderr, flush=True)
    time.sleep(600)
prefdsl.compiler.queries.answering.answer = slow
import multiprocessing; multiprocessing.set_start_method("fork")
sys.exit(prefdsl.cli.main())
"""


@posix
@pytest.mark.parametrize(("jobs", "ctrl_c"), [("1", True), ("2", True), ("2", False)])
def test_ctrl_c_or_a_kill_stops_the_run_and_its_workers(tmp_path, jobs, ctrl_c):
    write(tmp_path / "c.csv", "who,a,b\n1,A,C\n2,B,C\n3,D,C\n")
    text = f'{BASE}prefer a > b from "c.csv" per who\nmodel m = cone\nquery rank\n'
    arguments = ["run", write(tmp_path / "s.pref", text), "--json", "--csv", "out", "--jobs", jobs]
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_RUN, *arguments],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while b"working" not in (line := process.stderr.readline()):
            assert line
        if ctrl_c:
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        # The pipes close only when the workers have gone too.
        out, err = process.communicate(timeout=60)
    assert (process.returncode, b'"interrupted"' in out) == ((130, True) if ctrl_c else (-9, False))
    assert b"Traceback" not in err
    assert not (tmp_path / "out").exists()


ENDLESS_RANK = """
import os, signal, sys, prefdsl.cli, prefdsl.compiler.queries.rank as rank
def endless(model, query):
    os.kill(os.getpid() if sys.argv[-1] == "1" else os.getppid(), signal.SIGINT)
    while True:
        model.settings.check_time()
rank.answer = endless
signal.signal(signal.SIGINT, signal.default_int_handler)
import multiprocessing; multiprocessing.set_start_method("fork")
sys.exit(prefdsl.cli.main())
"""


@posix
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_prints_what_is_settled(tmp_path, jobs):
    write(tmp_path / "c.csv", "who,a,b\n1,A,C\n2,B,C\n")
    said = 'prefer a > b from "c.csv" per who\nmodel m = cone\nquery compare A, D\nquery rank\n'
    done = python(
        ENDLESS_RANK, "run", write(tmp_path / "s.pref", BASE + said), "--json", "--jobs", jobs
    )
    assert (done.status, set(done.codes)) == (130, {"interrupted"})
    assert ">" in [result["verdict"] for result in done.json["results"]]


@pytest.mark.parametrize(
    ("package", "words", "extra"),
    [("matplotlib", ["report", "SPEC", "-o", "OUT"], "plot"), ("pygls", ["lsp"], "lsp")],
)
def test_a_missing_extra_says_how_to_get_it(path, package, words, extra):
    code = f"import sys, prefdsl.cli; sys.modules[{package!r}] = None; sys.exit(prefdsl.cli.main())"
    places = {"SPEC": path, "OUT": path.parent / "out"}
    done = python(code, *(places.get(word, word) for word in words))
    assert (done.status, f'pip install ".[{extra}]"' in done.err) == (2, True)
    assert not places["OUT"].exists()


def test_a_terminal_that_knows_only_ascii_gets_an_answer(tmp_path):
    text = f"{BASE}model m = uta\nquery rank\n".replace("E ", "É ")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [*COMMAND, "run", write(tmp_path / "s.pref", text)]
    done = subprocess.run(command, env=environment, capture_output=True)
    assert (done.returncode, b"####" in done.stdout, b"\\xc9" in done.stdout) == (0, True, True)
