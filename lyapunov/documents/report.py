"""A run's plot and verdict with the derivation of its bound: one self-contained page, or an appendix for a paper."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from ..certificates.files import PathLike, write_atomically
from ..certificates.numbers import write_number
from ..certificates.wording import passes_text
from ..methods.registry import is_built_in
from .blocks import Block, Bullets, Document, Figure, Heading, Paragraph, as_text
from .derivation.derivation import SUFFIXES, Derivation, certificate_document, require_format
from .derivation.numbers import assignments
from .formats.html import html_body
from .plots import decay_figure, figure_bytes

if TYPE_CHECKING:
    from ..runs.result import Run

MAX_COEFFICIENTS = 2000
_PAGES = (".html", ".htm")
_PLOT = "What is bounded, against passes over the data, on a log scale"


def require_report(path: PathLike) -> None:
    """Refuse a path before the run."""
    require_format(path, (*SUFFIXES, ".htm"))


def write_report(run: Run, command: str, path: PathLike) -> None:
    proof = certificate_document(run.certificate).blocks if run.certificate else ()
    if Path(path).suffix.lower() in _PAGES:
        write_atomically(path, _page(run, command, html_body(proof)))
    else:
        title = f"{as_text(run.method, 80)} on {as_text(Path(run.data['source']).name, 80)}"
        Derivation(Document(title, [*_run_section(run, command), *proof])).save(path)


def _findings(run: Run) -> Iterator[tuple[str, str]]:
    certificate = run.certificate
    yield "Work", run.plan.work
    if certificate and certificate.guarantee["cost"]:
        yield "Certified", f"{passes_text(certificate.guarantee['cost'] / run.data['rows'])} for each factor e"
    if run.observed_cost:
        yield "Observed", f"{passes_text(run.observed_cost)} for each factor e"
    if run.step_check:
        yield "One step", run.step_check.summary
    for note in (*run.plan.notes, *(certificate.notes if certificate else ())):
        yield "Note", note


def _run_section(run: Run, command: str) -> Iterator[Block]:
    yield Heading("The run")
    yield Paragraph([as_text(run.reason, 2000) + "."], [f"Verdict: {run.verdict};"])
    yield Figure(partial(figure_bytes, decay_figure(run)), _PLOT, [_PLOT + "."])
    yield Bullets([[f"{name}: {as_text(text, 2000)}"] for name, text in (*_findings(run), ("Command", command))])
    if not run.certificate:
        yield Paragraph([as_text(run.plan.refusal, 2000), " The parameters were"], ["No certificate."])
        yield assignments(run.parameters)


def _page(run: Run, command: str, derivation: str) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"number": _number, "base64": lambda content: b64encode(content).decode()}
    template = environment.from_string(files(__package__).joinpath("report.html.j2").read_text("utf-8"))
    certificate = run.certificate
    return template.render(
        run=run,
        findings=_findings(run),
        certificate=certificate,
        proof=certificate and certificate._claim.proof.title,
        derivation=derivation,
        saved=certificate and json.dumps(certificate.to_json(), indent=2, ensure_ascii=False) + "\n",
        own_method=certificate and not is_built_in(certificate._claim.method),
        plot=figure_bytes(decay_figure(run), "svg"),
        plot_description=_PLOT,
        command=command,
        most_coefficients=MAX_COEFFICIENTS,
    )


def _number(value: object) -> str:
    """Exact numbers in full, and anything rounded with ≈."""
    if isinstance(value, float):
        return f"≈ {value:.6g}"
    return str(write_number(value) if isinstance(value, Fraction) else value)
