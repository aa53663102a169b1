"""Says which kind of "no" a failed search is, and what to try next."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..certificates.numbers import shorten
from ..certificates.wording import quantity_name
from ..checker.check import counts_components
from ..checker.probing import probe
from ..language.errors import Rejected
from ..language.oracle import COMPONENT, F, H, Shape
from ..methods import family
from .failures import Infeasible, NotSearched, SolverFailed
from .guesses import first_guess, number_guess
from .numerics.best_number import NOISE, TOLERANCE
from .numerics.conic import ConicSolution
from .question import Question
from .sdp.goal import Goal
from .sdp.program import PointProgram
from .tuning.coordinates import Coordinates
from .tuning.plans import Parameters, SearchPlan
from .unknowns import Multiplier

# The dual is asked about numbers this many times worse than the one expected, the worst first.
WEAKENINGS = (1e6, 1e4, 1e2)
_NOISES = (
    "--assume noise-at-optimum with --sigma2 X for a variance at x* alone, or interpolation if that is zero; "
    "variance with --sigma2 X for one at every point; or strong-growth with --strong-growth X"
)
_WANTED = {"gamma": "γ > 0", "theta": "θ < 1", "constant": "a bound constant·start/K"}


def check_searchable(question: Question) -> None:
    """Raise NotSearched for a question that no terms and facts here could answer, whatever the steps."""
    setting = question.setting
    check_noise_is_bounded(question)
    if question.quantity == "distance" and not (setting.linear and setting.convex):
        raise NotSearched(
            "this kind of question is not searched: without strong convexity the optimum need not be unique, so no "
            "fact bounds the distance to one. Bound the gap or the gradient instead, with --quantity."
        )
    if question.quantity == "gap" and not (setting.linear or setting.convex):
        raise NotSearched(
            "this kind of question is not searched: with neither convexity nor a μ, a method may rest at any gap. "
            "Use --quantity gradient, or --assume pl."
        )


def check_noise_is_bounded(question: Question) -> None:
    """With no full gradient and no table, nothing cancels the noise at the optimum."""
    method, step = question.method, probe(question.method)
    if step.samples and not (question.setting.bounds_noise or counts_components(method) or step.has_nodes):
        choices = "--sigma2 X, or --assume variance" if method.minimax else _NOISES
        raise NotSearched(f"{method.name} samples, and nothing bounds its variance at the optimum. Give {choices}.")


def refusal(plan: SearchPlan, parameters: Parameters) -> Rejected:
    """`plan` is the richest that was tried, and `parameters` are the pins with the first guess at the rest."""
    question, template = plan.question, plan.template(parameters)
    guess, tuned, rate = number_guess(template.claim), Coordinates(question).names, question.guarantee.rate
    program, where = template.goal.program(guess), "any tried" if tuned else "these"
    advice = " ".join(_advice(plan))
    if program.hopeless:
        evidence = f"signs alone show that no sum of its terms both falls and bounds {quantity_name(template.claim)}"
    elif solution := clearly_outside(template.goal, program, guess, WEAKENINGS):
        facts = {column.fact for column in program.columns if isinstance(column, Multiplier)}
        evidence = ("at the first parameters tried, " if tuned else "") + (
            f"the solver's dual is a case that obeys all {len(facts)} facts, on which every sum of the "
            f"{len(template.terms)} terms fails even {rate} = {solution.number:.2g}, "
            f"with a margin of {solution.value:.2g}"
        )
    else:
        return SolverFailed(
            "the SDP solver failed: the numerics showed neither a proof nor that there is none, so nothing was learnt "
            f"about whether a proof exists. {advice}"
        )
    return Infeasible(
        f"no potential of the shape searched gives {_WANTED[rate]} at {where} parameters. "
        f"The program is infeasible: {evidence}. {advice}"
    )


def clearly_outside(goal: Goal, program: PointProgram, number: float, factors: Iterable[float]) -> ConicSolution | None:
    """A solution with a margin that is negative beyond the solver's error, with the number weakened by a factor."""
    for factor in factors:
        # At the first scale, a potential that bounds nothing can hold the margin at zero.
        for scale in None, program.anchor:
            solution = program.conic.widest(min(number / factor**goal.sign, goal.limit), TOLERANCE, scale)
            if solution and solution.value < -NOISE / 10:
                return solution
    return None


def _advice(plan: SearchPlan) -> Iterator[str]:
    question = plan.question
    if smaller := _smaller_steps(plan):
        yield f"Smaller steps seem to have one: try {', '.join(f'{n} = {float(v):g}' for n, v in smaller.items())}."
    else:
        yield "Stronger assumptions, or fewer pinned parameters, may give one."
    if question.method is family.svrg and question.setting.linear and question.setting.convex:
        yield f"Its variant {family.svrg_averaged.name} has a proof at larger steps."
    terms = "terms of your own" if question.method.potential is None else "other terms"
    # The falsifier's functions have gradients and the prox of h, and no other operator.
    step = probe(question.method)
    exotic = set(question.setting.operators) - {F, H} or step.uses(F, Shape.BACKWARD) or step.uses(COMPONENT)
    falsifiable = question.setting.linear and not exotic
    yield f"You can give {terms} with potential=" + (
        ", or look for a function on which it diverges with `falsify --claim 1`." if falsifiable else "."
    )


def _smaller_steps(plan: SearchPlan) -> Parameters | None:
    """The first shrinking of the pinned steps, each alone and then all together, that seems to have a proof."""
    question = plan.question
    steps = [name for name in question.method.steps if name in question.pins]
    choices = dict.fromkeys([*((name,) for name in steps), tuple(steps)] if steps else ())
    # With epochs, rich terms are too slow to try many times.
    quick = replace(plan, terms=0, pieces=4) if plan.pieces > 1 else plan
    for factor in (0.9, 0.5, 0.1, 0.01):
        for names in choices:
            smaller: Parameters = {name: shorten(question.pins[name] * factor, 2, -1) for name in names}
            if quick.attempt(first_guess(replace(question, pins=question.pins | smaller)), reach=100):
                return smaller
    return None
