"""When a guarantee follows from its obligations. Every claim must pass this, whatever its numbers and its proof."""

from ..classes.setting import Setting
from ..kernel.terms import is_fixed_point
from ..language.declarations import Table
from ..language.errors import InputError
from ..language.loops import Steps
from ..language.method import QUANTITIES, Method
from ..language.oracle import H, Shape
from ..language.step import StepDescription
from .claim import Claim
from .guarantee import Chaining, Guarantee


def check_meaning(claim: Claim) -> None:
    check_quantity(claim.method, claim.setting, claim.guarantee, claim.quantity)
    for step in claim.trace.steps:  # an update may branch on its parameters
        check_operations(claim.method, claim.setting, step)
        check_step(claim, step)


def check_operations(method: Method, setting: Setting, step: StepDescription) -> None:
    """Raise InputError unless the step is one for this class of problems."""
    if method.named(Table) and not setting.uniform:
        raise InputError(f"{method.name} keeps a table, whose proof needs uniform draws; try l-svrg")
    if step.has_nodes and ("nodes" not in setting.implied or method.loop != Steps() or method.named(Table)):
        raise InputError(f"{method.name} has nodes, so it needs the assumption nodes, loop=Steps() and no Table")
    if H in setting.operators and not step.uses(H):
        raise InputError(f"{method.name} never calls f.prox, so it cannot solve a problem with an h")


def check_step(claim: Claim, step: StepDescription) -> None:
    """Raise InputError unless the guarantee and the quantity have a meaning for such a step."""
    for operator in claim.setting.operators:  # a forward call may give another subgradient than a prox found there
        has_prox = operator.set_valued and any(each.uses(operator, Shape.BACKWARD) for each in claim.trace.steps)
        if has_prox and step.uses(operator, Shape.FORWARD):
            raise InputError(
                f"{claim.method.name} takes both a subgradient and the prox of {operator.symbol}; use one of them"
            )
    name, of_the_step = claim.method.name, claim.quantity == "residual" and not is_fixed_point(claim.method)
    if (claim.guarantee.follows_a_run or of_the_step) and (step.is_random or claim.method.named(Table)):
        raise InputError(
            f"{name} is random; a residual, a horizon and a bound for every k are for methods that are not"
        )
    if (claim.guarantee.follows_a_run or of_the_step) and step.has_nodes:
        raise InputError(f"{name} has nodes; a residual, a horizon and a bound for every k are for methods with none")
    if of_the_step and (claim.method.counters or claim.lists or claim.method.loop != Steps()):
        raise InputError(f"the steps of {name} differ, so it has no one residual; use --quantity, or `measures`")


def check_quantity(method: Method, setting: Setting, guarantee: Guarantee, quantity: str) -> None:
    allowed = (*QUANTITIES, *method.measures) if guarantee.follows_a_run else QUANTITIES
    if quantity not in (allowed := ("gap",) if guarantee.chaining is Chaining.AVERAGE else allowed):
        hint = "; a measure is for --horizon, or a bound for every k" if quantity in method.measures else ""
        raise InputError(f"for this guarantee the quantity must be {' or '.join(allowed)}{hint}")
    if quantity in ("primal-gradient", "gradient-mapping") and guarantee.chaining is not Chaining.TELESCOPE:
        raise InputError(f"the {quantity} is bounded only as a mean, where there is no linear rate")
    if quantity == "gradient-mapping" and len(method.steps) != 1:
        raise InputError("the gradient-mapping is taken at the method's step, so there must be just one Step")
    defined = setting.problem_class.quantities(setting)
    for name in {quantity, guarantee.start or quantity} - {*defined, "residual", *method.measures}:
        raise InputError(f"under these assumptions the {name} need not vanish; bound the {' or '.join(defined)}")
