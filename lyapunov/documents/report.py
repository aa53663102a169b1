"""A run's plot and verdict with the derivation of its bound: one self-contained page, or an appendix for a paper."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from ..certificates.accounts import Account
from ..certificates.files import PathLike, write_atomically
from ..certificates.numbers import write_number
from ..certificates.symbols import legend, plain_symbols
from ..certificates.wording import passes_text
from ..methods.registry import is_built_in
from ..runs.answer import fit_text, solution_columns
from .blocks import Block, Bullets, Command, Document, Figure, Heading, NumberTable, Paragraph, as_text
from .derivation.derivation import SUFFIXES, Derivation, document_for, require_format
from .derivation.numbers import assignments
from .formats.html import html_body
from .plots import decay_figure, figure_bytes

if TYPE_CHECKING:
    from ..runs.result import Run

MAX_COEFFICIENTS = 2000
CLASSES_ACROSS = 4
_PAGES = (".html", ".htm")
_PLOT = "What is bounded, against the work, on a log scale"


def require_report(path: PathLike) -> None:
    """Refuse a path before the run."""
    require_format(path, (*SUFFIXES, ".htm"))


def write_report(run: Run, command: str, path: PathLike) -> None:
    proof = document_for(run.certificate).blocks if run.certificate else ()
    if Path(path).suffix.lower() in _PAGES:
        write_atomically(path, _page(run, command, html_body(proof)))
    else:
        title = f"{as_text(run.method, 80)} on {as_text(Path(run.data['source']).name, 80)}"
        Derivation(Document(title, [*_run_section(run, command), *proof])).save(path)


def _headlines(run: Run) -> Iterator[tuple[str, str]]:
    """What stands beside the verdict."""
    if "doubt" in run.data:
        yield "Note", run.data["doubt"]
    if run.fit:
        yield "Fit", fit_text(run.fit)


def _solution_section(run: Run) -> Iterator[Block]:
    if not run.solution:
        return
    yield Heading("Solution")
    if len(run.solution["coefficients"]) > MAX_COEFFICIENTS:
        yield Paragraph([f"There are more than {MAX_COEFFICIENTS} coefficients; --json gives them all."])
        return
    yield Paragraph(
        [
            "The answer of the first seed at the end of the run, in the units of the data. "
            "Only the digits that it shares with the computed optimum are shown."
        ]
    )
    columns = solution_columns(run.solution, run.optimum)
    for first in range(0, len(columns), CLASSES_ACROSS):
        titles = list(columns)[first : first + CLASSES_ACROSS]
        header = ["column", *(f"class {as_text(title, 12)}" if title else "coefficient" for title in titles)]
        across = zip(*(columns[title] for title in titles), strict=True)
        rows = [[as_text(cells[0][0], 60), *(digits for _, digits in cells)] for cells in across]
        yield NumberTable([[cell] for cell in header], [[[cell] for cell in row] for row in rows])


def _findings(run: Run) -> Iterator[tuple[str, str]]:
    certificate = run.certificate
    yield "Work", run.plan.work
    if certificate and certificate.guarantee["cost"]:
        yield "Certified", f"{passes_text(Account(certificate.checked.claim).passes)} for each factor e"
    if run.observed_cost:
        yield "Observed", f"{passes_text(run.observed_cost)} for each factor e"
    if run.step_check:
        yield "One step", run.step_check.summary
    of_certificate = (*legend(certificate.checked.claim.method), *certificate.notes) if certificate else ()
    for note in (*run.plan.notes, *of_certificate):
        yield "Note", note


def _run_section(run: Run, command: str) -> Iterator[Block]:
    yield Heading("The run")
    yield Paragraph([as_text(run.reason, 2000) + "."], [f"Verdict: {run.verdict};"])
    for name, text in _headlines(run):
        yield Paragraph([text + "."], [name + ":"])
    yield Figure(partial(figure_bytes, decay_figure(run)), _PLOT, [_PLOT + "."])
    yield Bullets([[f"{name}: {as_text(text, 2000)}"] for name, text in _findings(run)])
    if not run.certificate:
        yield Paragraph([as_text(run.plan.refusal, 2000), " The parameters were"], ["No certificate."])
        yield assignments(run.parameters)
        facts = (*run.data["preprocessing"], f"objective: {run.data['objective']}")
        yield Bullets([[as_text(fact, 2000)] for fact in facts])
    yield from _solution_section(run)
    yield Heading("Reproduce it")
    yield Command(command, python=command.startswith("lyapunov.run("))


def _page(run: Run, command: str, derivation: str) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"number": _number, "base64": lambda content: b64encode(content).decode()}
    template = environment.from_string(files(__package__).joinpath("report.html.j2").read_text("utf-8"))
    certificate = run.certificate
    return template.render(
        run=run,
        headlines=_headlines(run),
        findings=_findings(run),
        solution=html_body(list(_solution_section(run))),
        certificate=certificate,
        proof=certificate and certificate.checked.claim.proof.title,
        symbols=plain_symbols(certificate.checked.claim.method) if certificate else {},
        derivation=derivation,
        saved=certificate and certificate.file_text(),
        own_method=certificate and not is_built_in(certificate.checked.claim.method),
        plot=figure_bytes(decay_figure(run), "svg"),
        plot_description=_PLOT,
        command=command,
    )


def _number(value: object) -> str:
    """Exact numbers in full, and anything rounded with ≈."""
    if isinstance(value, float):
        return f"≈ {value:.6g}"
    return str(write_number(value) if isinstance(value, Fraction) else value)
