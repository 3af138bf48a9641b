"""How likely a person is to make a statement: its likelihood, averaged over the draws."""

import numpy as np

from prefdsl.compiler.models.bayes.beliefs import CELLS_AT_ONCE, Beliefs
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.arrays import Floats
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form


def log_likelihoods(beliefs: Beliefs, spec: Spec) -> Floats:
    """For each statement, that of its whole task. A tie counts as both strict statements."""
    statements, rows = spec.statements, statement_rows(spec)
    own = np.arange(len(statements))
    task = (
        own
        if statements.task is None
        else np.where(statements.task == NONE, -1 - own, statements.task)
    )
    tasks, task = np.unique(task, return_inverse=True)
    forms = np.hstack(
        [
            rows.over(beliefs.reader.features(spec.points)),
            -rows.signs[:, :1]
            * (np.arange(beliefs.reader.space.training.thresholds) <= rows.threshold[:, None]),
        ]
    )
    order = np.argsort(task[rows.statement], kind="stable")
    forms, statement = forms[order], rows.statement[order]
    present, starts = np.unique(task[statement], return_index=True)
    is_twofold = (np.bincount(statement)[statement] > 1)[starts]
    is_range = is_twofold & (statements.form[statement[starts]] == Form.ASSIGNMENT)
    total, count = np.full(len(present), -np.inf), beliefs.parameters.shape[1]
    for part in np.array_split(
        beliefs.parameters, min(len(forms) * count // CELLS_AT_ONCE + 1, count), axis=1
    ):
        leads = -forms @ part
        top = np.maximum(np.maximum.reduceat(leads, starts), 0)
        odds = np.exp(leads - np.repeat(top, np.diff(starts, append=len(leads)), axis=0))
        logs = -top - np.log(np.exp(-top) + np.add.reduceat(odds, starts))
        both = leads[starts[is_twofold] + np.arange(2)[:, None]]
        logs[is_twofold] = -np.logaddexp(0, both).sum(axis=0)
        logs[is_range] += np.log(-np.expm1(both[:, is_range[is_twofold]].sum(axis=0)))
        best = logs.max(axis=1)
        total = np.logaddexp(total, best + np.log(np.exp(logs - best[:, None]).sum(axis=1) / count))
    found = np.zeros(len(tasks))
    found[present] = total
    return found[task]
