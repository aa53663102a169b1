from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..certificates.files import PathLike
from ..classes.catalogue import class_of
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Claim
from ..language.declarations import Given
from ..language.errors import InputError, Rejected
from ..language.loops import GrowingEpochs
from ..language.numbers import read_number
from ..proofs.searched import Searched
from ..runs.experiment import Experiment
from ..runs.plan import Plan, make_plan
from ..runs.result import Run, carry_out
from ..search.guesses import first_guess
from ..search.question import Question
from .certify import answer, pose
from .counts import read_count, read_workers
from .inputs import MethodLike, load_method
from .invocation import invocation
from .outputs import PLOT_SUFFIXES, is_plot, require_outputs
from .problems import Loaded, load, solver_errors
from .request import Request

MAX_SEEDS = 1000


def run(
    method: MethodLike,
    data: Any = None,
    *,
    seeds: int = 8,
    seed: int = 0,
    eps: float | str = 1e-3,
    budget: float | str | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    report: PathLike | None = None,
    progress: Callable[[Plan, float], None] | None = None,
    **options: Any,
) -> Run:
    """Measure the constants of a problem, certify steps, run them, and compare the potential with its bound.

    `data` and the options are those of `certify`; with no data, a bundled set is used. The run is as long as the
    bound needs to shrink by `eps`, but at most `budget` passes for each seed. `progress(plan, share)` is called
    before the work starts, and as it goes. Pinned steps that have no certificate are run as "uncertified"; with no
    pins, Rejected is raised instead.
    """
    if plot is not None and not is_plot(plot):
        raise InputError(f"the name of a plot must end in {', '.join(PLOT_SUFFIXES)}")
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise InputError("the name of a report must end in .html; for a PDF, save the plot and use `derive`")
    require_outputs([out, plot, report], method, data)
    seeds, seed = read_count(seeds, "seeds", 1, MAX_SEEDS), read_count(seed, "seed", 0, 2**64 - 1)
    workers, shrinkage = read_workers(workers), float(read_number(eps, "eps"))
    passes = None if budget is None else float(read_number(budget, "the budget"))
    if not 0 < shrinkage < 1:
        raise InputError("eps must lie between 0 and 1")
    if passes is not None and passes <= 0:
        raise InputError("the budget must be a positive number of passes")
    defined = load_method(method)
    command = invocation(method, defined, data, options | {"seeds": seeds, "seed": seed, "eps": eps, "budget": budget})
    request = Request.parse(defined, data, options, bundled=True)
    first_epoch = None
    if isinstance(defined.loop, GrowingEpochs) and "m0" in request.pins:
        first_epoch, request = int(request.pins["m0"]), request.with_numbers({"m0": None})
    loaded = load(class_of(defined), request)
    assert loaded is not None
    with solver_errors():
        experiment = _experiment(pose(defined, loaded, request), loaded, first_epoch)
        plan = make_plan(experiment, loaded.description, seeds, seed, shrinkage, passes)
        tell = progress or (lambda plan, share: None)
        tell(plan, 0.0)
        result = carry_out(experiment, plan, workers, lambda share: tell(plan, share))
    _save(result, out, plot, report, command)
    return result


def _experiment(question: Question, loaded: Loaded, first_epoch: int | None) -> Experiment:
    method = question.method
    try:
        certificate = answer(question)
    except Rejected as refusal:
        if all(name == "batch" or isinstance(method.parameters.get(name), Given) for name in question.pins):
            raise
        # T and the decay of diminishing steps follow from γ, so without one only a pinned T gives another variant.
        guarantee = question.guarantee if "T" in question.pins else guarantees_of(method, question.setting)[0]
        reason = str(refusal)
        if question.guarantee != guarantee:
            reason += (
                f" The variant {question.guarantee.variant} needs a certified rate, so {guarantee.variant} is run."
            )
        claim = Claim(method, question.setting, first_guess(question), guarantee, Searched(), question.quantity)
        return Experiment(claim, loaded.problem, None, reason, first_epoch)
    return Experiment(certificate._claim, loaded.problem, certificate, None, first_epoch)


def _save(result: Run, out: PathLike | None, plot: PathLike | None, report: PathLike | None, command: str) -> None:
    if out is not None and not is_plot(out) and result.certificate:
        result.certificate.save(out)
    for path in (out, plot):
        if path is not None and is_plot(path):
            from ..documents.plots import decay_figure, save_figure

            save_figure(decay_figure(result), path)
    if report is not None:
        from ..documents.report import write_report

        write_report(result, command, report)
