"""The words for what a certificate or a theorem states, and for its cost."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import cast

from ..checker.probing import probe
from ..classes.setting import Setting
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining
from ..kernel.terms import is_fixed_point
from ..language.counters import THETA_DECIMALS
from ..language.declarations import Function, Table
from ..language.fields import Fields
from ..language.method import COSTS, Method
from ..language.numbers import Exact, Number
from ..language.oracle import COMPONENT, NODES, F, Role, Shape
from ..proofs.ranged.cost import doubling_constant, snapshot_gradients, step_vectors
from ..proofs.ranged.formulas import Formula
from ..proofs.ranged.ranges import Range
from ..proofs.ranged.statement import Statement
from ..proofs.spectral.proof import Spectral
from .formulas import extent_text, write_formula
from .numbers import shorten, write_number
from .plans import start_option
from .symbols import plain_symbols, renamed, roles, term_text

_COUNTED = {
    "communication": "these are whole vectors that each node sends, where a compressed one counts as the share "
    "1/(1 + omega) or contraction of one, a masked one as the share that the mask keeps, and a round of gossip as one",
    "prox": "a prox at every node counts as one",
}
_ENVELOPE = (
    "With K = f(x, y) + ‖x − z‖²/(2·{}), the term P(z) is min_x max_y K − min g, E(z,y) is min_x max_y K − min_x K, "
    "and D(z,y,x) is K − min_x K."
)


def quantity_name(claim: Claim, quantity: str | None = None) -> str:
    """The formula for the claim's own quantity, unless another is named."""
    method, name = claim.method, quantity or claim.quantity
    terms = [operator for operator in claim.setting.operators if operator.value]
    linear = "".join(operator.symbol for operator in claim.setting.operators if operator.role is Role.LINEAR)
    total = " + ".join(term.symbol + (f"∘{linear}" if term.role is Role.INNER else "") for term in terms)
    bracketed = f"({total})" if "+" in total else total
    rests = {piece: piece if method.parts else method.block(piece) for piece in method.leading}
    x = term_text(method, f"({method.iterates['x']})")[1:-1]
    moves = term_text(method, " + ".join(f"‖{piece} − {piece}⁺‖²" for piece in rests))
    distance = " + ".join(f"‖{piece} − {rest}*‖²" for piece, rest in rests.items())
    vectors = (f"{'∇' if isinstance(part, Function) else ''}{symbol}({x})" for symbol, part in method.parts.items())
    step = renamed("".join(method.steps), plain_symbols(method))
    return {
        "gap": "A + B" if "y" in method.iterates else f"{total} − min {bracketed}",
        "distance": _starred(claim, term_text(method, distance)),
        "gradient": f"‖{' + '.join(vectors)}‖²" if method.parts else "‖∇f‖²",
        "primal-gradient": "‖∇g‖²",
        "gradient-mapping": f"‖{x} − prox({x} − {step}·∇f({x}))‖²/{step}²",
        "residual": f"‖{x} − {total}({x})‖²" if is_fixed_point(method) else moves,
    }.get(name, f"the method's measure {name}")


def _starred(claim: Claim, text: str) -> str:
    """x* is the solution, so a piece of state called x has two stars if it rests elsewhere."""
    space = claim.trace.space if "x" in claim.method.state and claim.method.parts else None
    return re.sub(r"\bx\*", "x**", text) if space and space.rest["x"].key != space.optimum["x"].key else text


def passes_text(passes: float) -> str:
    rounded = f"{passes:.4g}"
    return "1 pass" if rounded == "1" else f"{rounded} passes"


def counting(method: Method) -> Iterator[str]:
    """How its gradients are counted, where that is not obvious."""
    if len(method.iterates) > 1:
        yield "the gradient in one of the two blocks counts a half"
    if method.parts:
        yield "each call of a function or an operator, and each prox, counts as one gradient"
    if probe(method).uses(NODES):
        yield "each node's gradient or prox counts as one, or with no n all of them together do"
    if probe(method).uses(COMPONENT):
        yield "the prox of a component counts as one of its gradients"
    if probe(method).uses(F, Shape.BACKWARD):
        yield "a backward step on f counts as one full gradient, whatever it takes to solve"


def cost_text(method: Method, cost: str, first: str | None = None, counts: str = COSTS[0]) -> str:
    """A cost, with the work that begins a run, if any, and how it is counted."""
    how = counting(method) if counts == COSTS[0] else [_COUNTED[counts]]
    return "; ".join([f"{cost}, plus {first} to begin a run" if first else cost, *how])


def term_list(claim: Claim) -> str:
    terms = (term_text(claim.method, term) for term, weight in claim.weights().items() if weight)
    return _starred(claim, ", ".join(terms)) or "nothing"


def is_sum_of_gaps(claim: Claim) -> bool:
    """Whether the potential is A + λB and nothing more; with epochs, as one begins."""
    forms = claim.ledger.reset if claim.guarantee.span(claim.parameters) else claim.ledger.now
    left = {term: weight for term, weight in claim.weights().items() if weight and forms[term].terms}
    return "lam" in claim.parameters and left == {"A": 1, "B": claim.parameters["lam"]}


def potential_text(claim: Claim) -> str:
    gaps = "A = g(x) − min g, B = g(x) − f(x, y) and g = max_y f"
    if isinstance(claim.proof, Spectral):
        gap, meanings = ("A + λB", f", with {gaps}") if "lam" in claim.parameters else ("f − min f", "")
        text = f"V is a quadratic form in each singular direction of the data, V ≥ {gap}, and V_0 ≤ upper·({gap})"
        return text + meanings
    if is_sum_of_gaps(claim) and claim.quantity == "gap":
        return f"V = A + λB, {gaps}"
    lower = float(shorten(claim.lower, 4, -1))
    return f"V weighs {term_list(claim)}, and V ≥ {lower:g}·({quantity_name(claim)})"


def statement_text(claim: Claim) -> str:
    """What is proved, and what any plan is for."""
    chained = {Chaining.CONTRACT: _contraction, Chaining.TELESCOPE: _mean, Chaining.AVERAGE: _average}
    sentences = [chained.get(claim.guarantee.chaining, run_text)(claim), *meanings(claim)]
    if claim.target and not claim.guarantee.grows:
        sentences.append(_plan_text(claim))
    if claim.data:
        sentences.append("It holds given the constants, which come from the problem and are not checked here.")
    return " ".join(sentences)


def _contraction(claim: Claim) -> str:
    guarantee, where = claim.guarantee, f"where {potential_text(claim)}."
    if guarantee.diminishing:
        return f"With the steps scaled by t_k = 2/(2 + γk) at step k, E V_k ≤ t_k·max(V_0, 2·noise/γ), {where}"
    if guarantee.noisy:
        floor = f"So the floor of E({quantity_name(claim)}) is noise/(γ·lower)."
        steps = "(Nk)" if guarantee.has_length else "k"
        return f"E V_k ≤ (1 − γ)^{steps}·V_0 + noise/γ after k {guarantee.period}s, {where} {floor}"
    if guarantee.has_restarts:
        also = ", and with no restarts each epoch gives E V⁺ ≤ (1 − γ)^N·V" if claim.proof.bounds_last_iterate else ""
        return f"Each restart gives E V⁺ ≤ V/(NTγ){also}, {where}"
    if guarantee.has_length:
        return f"Each epoch gives E V⁺ ≤ (1 − γ)^N·V for the last iterate, {where}"
    return f"Each step gives E V⁺ ≤ (1 − γ)·V, {where}"


def _mean(claim: Claim) -> str:
    iterates = "x_1, …, x_K" if claim.guarantee.iterates == "new" else "x_0, …, x_(K−1)"
    return (
        f"For every K, the mean of E({quantity_name(claim)}) over the iterates {iterates} is at most constant·start/K"
        f"{' + noise' if claim.guarantee.noisy else ''}, where start is {quantity_name(claim, claim.start)} at x_0."
    )


def weight_text(claim: Claim) -> str:
    """That by which a bound for every k is divided."""
    offset, order = claim.bounds.get("offset", 0), claim.bounds["order"]
    shifted = f"(k + {write_number(offset)})" if offset else "k"
    return ("θ_(k−1)" if claim.guarantee.counter == "theta" else shifted) + ("" if order == 1 else f"^{order}")


def first_bounded(claim: Claim) -> int:
    """The fewest steps after which a bound for every k says something."""
    return 0 if claim.guarantee.iterates == "old" and claim.bounds["offset"] else 1


def run_text(claim: Claim, constant: str = "constant", noise: str = "noise") -> str:
    guarantee, bounded, K = claim.guarantee, quantity_name(claim), claim.parameters.get("horizon")
    bound = f"{constant}·start + {noise}" if guarantee.noisy else f"{constant}·start"
    if guarantee.counter:
        subject = f"After any k ≥ {first_bounded(claim)} steps, {bounded}"
        bound = f"{constant}·start/{weight_text(claim)}"
    elif guarantee.variant == "best-iterate":
        subject = f"The least value of {bounded} over x_0, …, x_{K}"
    else:
        subject = f"After exactly {K} steps, {bounded}"
    sentences = [f"{subject} is at most {bound}, where start is {quantity_name(claim, claim.start)} at x_0."]
    if set(claim.method.counters) - {"k"}:
        rounded = "" if guarantee.counter else f", each rounded down to {THETA_DECIMALS} decimals"
        sentences.append(f"Here θ_0 = 1 and θ_(k+1) = (1 + √(1 + 4θ_k²))/2{rounded}.")
    return " ".join(sentences)


def meanings(claim: Claim) -> list[str]:
    """Of the marks in the names of its quantities."""
    names, found = (claim.quantity, claim.start), []
    if swapped := roles(claim.method):
        found.append(f"In a gap, in a gradient and with a subscript, {swapped}.")
    if claim.method.parts and "distance" in names:
        found.append("A star marks the value at which a piece of the state comes to rest, at a solution.")
        if "x**" in quantity_name(claim, "distance"):
            found.append("That of x is x**, since x* is the solution.")
    if claim.step.has_nodes and claim.method.iterates["x"] in claim.method.families:
        found.append("A squared norm is a mean over the nodes, and f and its gradient are taken at their mean point.")
    if claim.method.smoothing:
        found.append(_ENVELOPE.format(renamed(claim.method.smoothing, plain_symbols(claim.method))))
    if claim.method.named(Table) and claim.parameters.get("batch", 1) != 1:
        found.append("The components of a mini-batch are distinct, and the table stores the gradient of each.")
    if "residual" in names and not is_fixed_point(claim.method):
        found.append("A plus marks the state after one more step.")
    return found


def _average(claim: Claim) -> str:
    gap = f"{quantity_name(claim)} at the snapshot"
    if not claim.guarantee.grows:
        return f"Each epoch gives E V⁺ ≤ (1 − γ)·V, where V is {gap}, the mean of the last N iterates."
    return (
        f"Each epoch gives E V⁺ ≤ max(θ, 1/growth)·V, where V is {gap}, plus P/(θm) for an epoch of m steps, "
        f"and P ≥ 0 weighs {term_list(claim)}."
    )


def _plan_text(claim: Claim) -> str:
    option = start_option(claim.start)
    apart = ", apart from the floor, which remains" if claim.guarantee.noisy and not claim.guarantee.diminishing else ""
    if claim.plans_potential and claim.guarantee.chaining is Chaining.CONTRACT:
        return f"The plan shrinks the bound on V by the factor eps{apart}; the {claim.quantity} may shrink by less."
    bounded = "that mean" if claim.guarantee.chaining is Chaining.TELESCOPE else f"E({quantity_name(claim)})"
    start = f"{quantity_name(claim, claim.start)} at x_0"
    if option not in claim.target:
        return f"The plan brings {bounded} down to eps times {start}{apart}."
    beside = apart if claim.plans_potential else ""
    return f"If {start} is at most {option}, the plan brings {bounded} down to eps{beside}."


def in_words(statement: Statement, formula: Number | str) -> str:
    """A theorem's formula as it stands in a sentence. The only parameters in it are those that have a range."""
    symbols = {name: symbol for name, symbol in plain_symbols(statement.method).items() if name in statement.range.free}
    text = (
        formula if isinstance(formula, str) else write_formula(statement.range.region.formula(formula), statement.range)
    )
    return renamed(text, symbols)


def vanishing_constants(setting: Setting) -> list[str]:
    """Those that its assumption on the variance names, and that are zero since they were not given."""
    takes = setting.problem_class.assumptions["variance"].takes if "variance" in setting.names else ()
    return [name for name in takes if not name.endswith("_y") and name not in setting.constants]


def stated_constants(setting: Setting) -> dict[str, Exact]:
    return {**setting.constants, **dict.fromkeys(vanishing_constants(setting), 0)}


def range_texts(statement: Statement, scope: Range) -> list[str]:
    found = ["L > 0", *(extent_text(scope, name) for name in scope.sizes), *(["sigma2 ≥ 0"] if scope.noisy else [])]
    found += [f"{name} = 0" for name in vanishing_constants(statement.setting)]
    found += [f"0 {'≤' if with_zero else '<'} {name} ≤ {most}" for name, (most, with_zero) in scope.free.items()]
    return [in_words(statement, text) for text in found]


def theorem_text(statement: Statement) -> str:
    bounds = {name: in_words(statement, formula) for name, formula in statement.bounds.items()}
    claim, guarantee, quantity = statement.claim, statement.guarantee, quantity_name(statement.claim)
    rates = [in_words(statement, part.rate) for part in statement.parts if part.rate]
    gamma = f"min({', '.join(rates)})" if rates[1:] else "".join(rates)
    if guarantee.grows:
        text = (
            f"After s epochs, of which the first has m_0 steps, the snapshot has E Q ≤ (Q_0 + P_0/(θ·m_0))/2^s, where "
            f"Q = {quantity}, θ = {bounds['theta']}, and P_0 ≤ ({bounds['upper']})·(Q_0 + L·‖x_0 − x*‖²)."
        )
    elif guarantee.chaining is Chaining.AVERAGE:
        text = (
            f"After s epochs of ⌈N⌉ steps, the snapshot has E Q ≤ (1 − γ)^s·Q_0, with γ = {gamma} and Q = {quantity}."
        )
    elif guarantee.chaining is Chaining.TELESCOPE:
        mean = f"The mean of E Q over the {guarantee.iterates} iterates of K steps is at most C·S/K"
        mean += f" + {bounds['noise']}" if guarantee.noisy else ""
        first = quantity_name(claim, claim.start)
        text = f"{mean}, where Q = {quantity}, S is {first} at the start, and C = {bounds['constant']}."
    else:
        start = f", and V_0 ≤ ({bounds['upper']})·Q_0" if "upper" in bounds else ""
        lower = f"For Q = {quantity}, V ≥ ({bounds['lower']})·Q{start}."
        floor = f" + ({bounds['noise']})/γ" if guarantee.noisy else ""
        text = f"After k steps E V ≤ (1 − γ)^k·V_0{floor}, with γ = {gamma}. {lower}"
    rounding = "An epoch has ⌈N⌉ steps, and in its weights k starts at N + 1 − ⌈N⌉."
    return " ".join([text, *([rounding] if statement.skips_steps else []), *meanings(claim)])


def last_epoch(statement: Statement) -> str:
    """A mean is bounded only where an epoch ends."""
    return ", and one epoch more" if statement.guarantee.chaining is Chaining.AVERAGE else ""


def theorem_cost_text(statement: Statement, cost: Formula) -> str:
    growing = in_words(statement, write_formula(cost, statement.range, expanded=True))
    first = in_words(statement, begun) if (begun := snapshot_gradients(statement.claim)) else None
    above = " above the noise" if statement.guarantee.noisy else ""
    if statement.guarantee.grows:
        snapshots = f"{first}·⌈log₂(({in_words(statement, doubling_constant(statement))})·Δ/ε)⌉ + " if first else ""
        text = f"at most {snapshots}({growing})·(Δ + LΘ)/ε gradients to reach ε ≤ Δ, if Q_0 ≤ Δ, ‖x_0 − x*‖² ≤ Θ"
        return cost_text(statement.method, f"{text} and m_0 = ⌈LΘ/Δ⌉")
    if statement.setting.linear:
        text = f"at most {growing} gradients for each factor e{above}{last_epoch(statement)}"
        return cost_text(statement.method, text, first) + sent_text(statement, partial(in_words, statement))
    total = " + ".join(filter(None, [first, f"({growing})·S/ε"]))
    return cost_text(statement.method, f"at most {total} gradients, and one step more, to reach a mean of ε{above}")


def sent_text(statement: Statement, written: Callable[[Number], str]) -> str:
    """It follows a cost. Another compressor with the same constant may send more."""
    if statement.method.cost != "communication":
        return ""
    compresses = statement.range.constants.keys() & {"omega", "contraction"}
    how = ", if it compresses by rand-k or top-k" if compresses else ""
    return f"; in a step a node sends {written(step_vectors(statement.claim))} whole vectors, on average{how}"


def wording_notes(document: Fields, own: Collection[str]) -> tuple[str, ...]:
    """A file's statements are not a reason to reject it, since a later release may word the same claim differently."""
    stated = [cast(dict, part.content).get("statement") for part in (document, *document.parts("assumptions"))]
    if all(str(text) in own for text in stated if text):
        return ()
    return ("the file words its claim differently; what was verified is the wording given here",)
