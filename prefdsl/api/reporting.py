"""From a run to its report."""

from collections.abc import Sequence
from dataclasses import replace

from prefdsl.api.answering import Outcome, failed
from prefdsl.api.running import Outcomes, gather
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import PrefError
from prefdsl.ir.requests import Query
from prefdsl.report.page import report_html
from prefdsl.report.study import ModelNamed, study_of
from prefdsl.results.run import Run


def report_of(
    run: Run, model_named: ModelNamed, people: Sequence[str], settings: Settings
) -> tuple[Run, str]:
    """The page shows every model, so the run gains the errors of those that no query uses."""
    spec, study = run.spec, study_of(run, model_named, people)
    used = {query.model for query in spec.queries}
    queries = [Query("fit", each.name, each.span) for each in spec.models if each.name not in used]
    outcomes: list[Outcomes] = [
        {
            group: failed(spec, query, fit) if isinstance(fit, PrefError) else Outcome(fit)
            for group, fit in study.fits(query.model).items()
        }
        for query in queries
    ]
    fits = gather(replace(spec, queries=tuple(queries)), outcomes, run.diagnostics, settings)
    run = Run(spec, (*run.asked, *fits.asked), fits.diagnostics)
    return run, report_html(study, run)
