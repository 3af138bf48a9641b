"""The report as a whole: the summary, a section for each model, what was given, and the method."""

from html import escape
from importlib.resources import files
from pathlib import PurePath

from prefdsl.compiler.models.base import Model
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.wording import counted, listed
from prefdsl.render.blocks import Sentence
from prefdsl.render.exclusions import exclusion_blocks
from prefdsl.render.html import STYLE
from prefdsl.render.run import GROUPS_IN_FULL
from prefdsl.report.across import add_poll, add_questions
from prefdsl.report.inputs import add_inputs
from prefdsl.report.markup import Markup
from prefdsl.report.methods import add_methods
from prefdsl.report.sections import add_model, add_result
from prefdsl.report.study import Study
from prefdsl.report.summary.parts import Summary
from prefdsl.report.summary.whole import summary_of
from prefdsl.report.views import gives_chances
from prefdsl.results.base import excluded_from
from prefdsl.results.run import Result, Run

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def report_html(study: Study, run: Run) -> str:
    """The page loads nothing and runs no script. The same run gives the same text."""
    spec = study.spec
    job = "Survey" if study.polls else "Sorting" if study.sorts else "Decision"
    title = spec.title or f"{job} report"
    page = Markup()
    page.raw("<header>")
    page.heading(1, title)
    page.blocks([Sentence(_scope(study), "aside")])
    page.raw("</header>")
    _add_summary(page, summary_of(study, run))
    links = {f"model-{at}": f"model “{each.name}”" for at, each in enumerate(spec.models)}
    links |= {"added": "what is left open"} if study.added else {}
    links |= {"inputs": "what was given", "method": "method"}
    anchors = "".join(f'<a href="#{key}">{escape(text)}</a>' for key, text in links.items())
    page.raw(f"<nav>{anchors}</nav>")
    for index, declaration in enumerate(spec.models):
        page.raw(f'<section id="model-{index}">')
        page.heading(2, _plain_name(declaration), f"model “{declaration.name}”")
        page.blocks(exclusion_blocks(None if index else excluded_from(spec)))
        _add_parts(page, study, declaration.name)
        page.raw("</section>")
    if study.added:
        page.raw('<section id="added">')
        page.heading(2, _plain_name(study.added.model.declaration), "added, to show what is open")
        add_model(page, study.added, sorts=study.sorts)
        page.raw("</section>")
    add_inputs(page, spec)
    add_methods(page, study, run)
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


def _scope(study: Study) -> str:
    spec, people = study.spec, study.people
    counts = [counted(len(spec.points.names), "alternative")] * bool(spec.points.names)
    counts.append(counted(len(spec.criteria), "criterion", "criteria"))
    counts.append(counted(len(spec.statements), "statement"))
    counts += [counted(len(spec.groups), "person", "people")] * bool(people)
    some = f" This page is for {listed(people)} alone." if len(people) == 1 else ""
    if 1 < len(people) < len(spec.groups):
        some = f" This page is for {len(people):,} of them."
    return f"{listed(counts)}, from {PurePath(spec.file).name}.{some}"


def _plain_name(declaration: ModelDeclaration) -> str:
    if MODEL_KINDS[declaration.kind].single_function:
        return "The likely scorings" if gives_chances(declaration) else "One fitted scoring"
    if declaration.kind == "rescale":
        return "The scorings of maximum margin, in any units"
    return "Every scoring that agrees with the statements"


def _add_summary(page: Markup, summary: Summary) -> None:
    page.raw(f'<section id="summary" class="is-{summary.tone}">')
    page.heading(2, summary.headline)
    if summary.bars:
        rows = "".join(
            f'<span>{escape(name)}</span><div><div style="width: {length:.1%}"></div></div>'
            f"<span>{escape(text)}</span>"
            for name, length, text in summary.bars
        )
        page.raw(f'<p class="caption">{escape(summary.caption)}</p><div class="bars">{rows}</div>')
    page.raw("<dl>")
    for label, sentences in summary.rows.items():
        page.raw(f"<dt>{escape(label)}</dt><dd>")
        page.blocks(sentences)
        page.raw("</dd>")
    page.raw("</dl></section>")


def _add_parts(page: Markup, study: Study, name: str) -> None:
    """What speaks for all the people, and then for each one that is shown in full."""
    poll, people = study.polls.get(name), study.people
    across = [one for one in study.asked if people and one.model == name and one.group is None]
    if poll:
        add_poll(page, poll)
        if poll.consensus and all(one.answer is not poll.consensus for one in across):
            across.append(Result("consensus", name, 0, poll.consensus))
    compiled = (study.model(name, person) for person in people or (None,))
    anyone = next((model for model in compiled if isinstance(model, Model)), None)
    if anyone is None:
        page.blocks([Sentence("This model has an error, which the last section gives.", "bad")])
        return
    for result in across:
        add_result(page, result, anyone, set())
    if poll:
        add_questions(page, poll, in_full=len(people) <= GROUPS_IN_FULL)
    for (model, group), found in study.findings.items():
        if model == name:
            if poll:
                whose = "a new person" if group is None else group
                page.raw(f'<h2 class="group">For {escape(whose)}</h2>')
            add_model(page, found, sorts=study.sorts)
