"""Other solvers' own readers. Each gives a model file's optimum, or None if it is infeasible."""

import re
import subprocess

import highspy
from solver_programs import require_solver


def _output(solver, *command):
    require_solver(f"pyomo:{solver}")
    return subprocess.run(command, capture_output=True, text=True, timeout=8, check=True).stdout


def highs(path):
    solver = highspy.Highs()
    solver.silent()
    solver.setOptionValue("time_limit", 8.0)
    solver.setOptionValue("mip_rel_gap", 0.0)
    assert solver.readModel(str(path)) != highspy.HighsStatus.kError
    solver.run()
    if solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return None
    assert solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return solver.getObjectiveValue()


def scip(path):
    options = "set numerics feastol 1e-8 set limits gap 5e-7"
    log = _output("scip", "scip", "-c", f"{options} read {path} optimize quit")
    if "[infeasible]" in log:
        return None
    assert "[optimal solution found]" in log or "[gap limit reached]" in log, log
    return float(re.search(r"Primal Bound +: (\S+)", log)[1])


def cbc(path):
    answer = path.with_suffix(".txt")
    options = "-preprocess", "off", "-strong", "0"
    log = _output("cbc", "cbc", path, *options, "-solve", "-solution", answer)
    assert not re.search("Invalid|Bad image|No match|[1-9]\\d* errors", log), log
    first = answer.read_text().splitlines()[0]
    if "nfeasible" in first:
        return None
    assert first.startswith("Optimal"), log
    return float(first.split()[-1])


def glpk(path):
    answer = path.with_suffix(".txt")
    kind = {".lp": "--lp", ".mps": "--freemps"}[path.suffix]
    log = _output("glpk", "glpsol", kind, path, "--write", answer)
    if re.search("HAS NO (PRIMAL |INTEGER )?FEASIBLE", log):
        return None
    assert "OPTIMAL" in log, log
    return float(re.search(r"^s .* (\S+)$", answer.read_text(), re.MULTILINE)[1])


def script(text, *solver):
    """Runs an exported script."""
    printed = []
    names = {"__name__": "model", "print": lambda *words, **_: printed.extend(words)}
    exec(text.encode(), names)
    names["main"](*solver)
    if printed[0] == "optimum:":
        return printed[1]
    assert "infeasible" in str(printed[1]).lower(), printed
    return None
