from collections.abc import Callable

from solvers.description import require_runnable

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike
from ..checker.probing import probe
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Claim
from ..language.declarations import Given
from ..language.errors import InputError, Rejected
from ..language.numbers import read_number
from ..proofs.searched import Searched
from ..runs.experiment import Experiment
from ..runs.plan import DEFAULT_SEEDS, Plan, Wishes, make_plan
from ..runs.result import Run, carry_out
from ..search.guesses import first_guess
from ..search.question import Question
from .certify import answer, pose
from .inputs import MethodLike, load_with_recursion, refuse
from .invocation import invocation
from .outputs import is_plot, require_outputs, require_plot
from .problems import load
from .request import Request, read_count, read_workers

MAX_SEEDS = 1000


def run(
    method: MethodLike,
    data: object = None,
    *,
    seeds: int = DEFAULT_SEEDS,
    seed: int = 0,
    eps: float | str = 1e-3,
    budget: float | str | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    report: PathLike | None = None,
    progress: Callable[[Plan, float], None] | None = None,
    **options: object,
) -> Run:
    """Measure the constants of a problem, certify steps, run them, and compare the potential with its bound.

    `data` and the options are those of `certify`; with no data, a bundled set is used. The run is as long as the
    bound needs to shrink by `eps`, but at most `budget` passes for each seed. `progress(plan, share)` is called
    before the work starts, and as it goes. Pinned steps that have no certificate are run as "uncertified"; with no
    pins, Rejected is raised instead.
    """
    require_plot(plot)
    if report is not None:
        from ..documents.report import require_report

        require_report(report)
    require_outputs([out, plot, report], method, data)
    wishes, workers = _read_wishes(seeds, seed, eps, budget), read_workers(workers)
    defined, recursion = load_with_recursion(method)
    require_runnable(probe(defined), defined.name)
    refuse("a run, which follows a bound for every k", horizon=options.get("horizon"))
    if defined.parts and defined.counters:
        raise InputError(
            f"{defined.name} cannot be run: the solution of a sum is found only with steps that are all alike"
        )
    effort = {"seeds": wishes.seeds, "seed": wishes.seed, "eps": eps, "budget": budget}
    command = invocation(method, defined, data, options | effort)
    request = Request.parse(defined, data, options, bundled=True).by(recursion)
    loaded = load(defined, request)
    assert loaded is not None
    # The length of the first growing epoch belongs to the run, and to no certificate.
    pins = {name: value for name, value in request.pins.items() if name == "m0"}
    question = pose(defined, loaded, request.with_numbers(dict.fromkeys(pins)))
    if pins and not question.guarantee.grows:
        raise InputError(f"{defined.name} has no parameter m0")
    claim, certificate, refusal = _claim_to_run(question)
    experiment = Experiment(claim, loaded.problem, pins)
    plan = make_plan(experiment, wishes, loaded.description, certificate, refusal)
    tell = progress or (lambda plan, share: None)
    tell(plan, 0.0)
    result = carry_out(experiment, plan, workers, lambda share: tell(plan, share))
    _save(result, out, plot, report, command)
    return result


def _read_wishes(seeds: int, seed: int, eps: float | str, budget: float | str | None) -> Wishes:
    shrinkage = float(read_number(eps, "eps"))
    passes = None if budget is None else float(read_number(budget, "the budget"))
    if not 0 < shrinkage < 1:
        raise InputError("eps must lie between 0 and 1")
    if passes is not None and passes <= 0:
        raise InputError("the budget must be a positive number of passes")
    return Wishes(read_count(seeds, "seeds", 1, MAX_SEEDS), read_count(seed, "seed", 0, 2**64 - 1), shrinkage, passes)


def _claim_to_run(question: Question) -> tuple[Claim, Certificate | None, str | None]:
    """With its certificate or, for pinned steps that have none, the reason why."""
    method = question.method
    try:
        certificate = answer(question)
    except Rejected as refusal:
        if all(name == "batch" or name in method.named(Given) for name in question.pins):
            raise
        guarantee, reason = question.guarantee, str(refusal)
        if guarantee.diminishing or (guarantee.period == "restart" and "T" not in question.pins):
            guarantee = guarantees_of(method, question.setting)[0]
            reason += (
                f" The variant {question.guarantee.variant} needs a certified rate, so {guarantee.variant} is run."
            )
        claim = Claim(method, question.setting, first_guess(question), guarantee, Searched(), question.quantity)
        return claim, None, reason
    return certificate.checked.claim, certificate, None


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
