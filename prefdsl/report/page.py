"""The report as a whole: what was given, what went wrong, and a section for each model."""

from collections.abc import Callable, Sequence
from html import escape
from importlib.resources import files
from pathlib import PurePath

from prefdsl.compiler.models.base import Model
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.wording import listed
from prefdsl.render.blocks import Sentence
from prefdsl.render.html import STYLE
from prefdsl.render.run import GROUPS_IN_FULL, problem, shown_diagnostics, summary
from prefdsl.render.sizes import sizes
from prefdsl.report.groups import add_across, add_groups
from prefdsl.report.inputs import add_inputs
from prefdsl.report.markup import Markup
from prefdsl.report.sections import add_model
from prefdsl.results.run import Result, Run

ModelNamed = Callable[[str, str | None], Model]
"""Gives the compiled model of that name, for a group of `per` or for None."""

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def report_html(
    run: Run, model_named: ModelNamed, groups: Sequence[str], overview: Sequence[Result]
) -> str:
    """The page loads nothing and runs no script. The same run gives the same text."""
    spec = run.spec
    title = spec.title or PurePath(spec.file).name
    page = Markup()
    _add_header(page, run, title, len(groups) <= GROUPS_IN_FULL)
    for index, declaration in enumerate(spec.models):
        name = declaration.name
        results = [result for result in run.asked if result.model == name]
        page.raw(f'<section id="model-{index}">')
        page.heading(2, name, f"{declaration.kind}: {MODEL_KINDS[declaration.kind].summary}")
        if groups and (across := [result for result in results if result.group is None]):
            add_across(page, model_named(name, groups[0]), across)
            results = [result for result in results if result.group is not None]
        if len(groups) > GROUPS_IN_FULL:
            own = [result for result in overview if result.model == name]
            add_groups(page, spec, results, own)
        else:
            for group in [*groups] if groups else (None,):
                if group is not None:
                    page.raw(f'<h2 class="group">Group {escape(group)}</h2>')
                add_model(page, model_named(name, group), [r for r in results if r.group == group])
        page.raw("</section>")
    add_inputs(page, spec)
    style = STYLE + files(__package__).joinpath("page.css").read_text("utf-8")
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{escape(title)}</title>\n<style>{style}</style>\n</head>",
            '<body class="prefdsl">',
            *filter(None, page.parts),
            "</body>\n</html>\n",
        ]
    )


def _add_header(page: Markup, run: Run, title: str, groups_in_full: bool) -> None:
    spec = run.spec
    criteria, alternatives, *others = sizes(spec)
    counts = [*[alternatives] * bool(spec.points.names), criteria, *others]
    page.raw("<header>")
    page.heading(1, title)
    page.blocks([Sentence(f"{listed(counts)}.", "aside"), *summary(run, groups_in_full)])
    page.blocks(map(problem, shown_diagnostics(run)))
    if not spec.models:
        page.blocks(
            [Sentence("The spec has no model. Add a line such as `model m = uta`.", "doubt")]
        )
    if not groups_in_full:
        page.blocks([Sentence("`prefdsl report --group VALUE` shows one group in full.", "aside")])
    links = [
        f'<a href="#model-{at}">{escape(each.name)}</a>' for at, each in enumerate(spec.models)
    ]
    page.raw(f'<nav>{"".join(links)}<a href="#inputs">what was given</a></nav></header>')
