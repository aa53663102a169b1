"""A certificate has format 1 if a reader of that format can check it, and otherwise format 2.

This is the vocabulary of format 1. It is closed: nothing is ever added to it.
"""

from collections.abc import Iterator
from itertools import combinations

from ..checker.probing import probe
from ..guarantees.claim import Claim
from ..language.declarations import Direction, Estimate, Point, Snapshot, Table
from ..language.loops import Steps
from ..methods.registry import is_built_in
from ..proofs.searched import Searched

_METHODS = ("vr-agda", "svrg++", "agda", "stochastic-agda", "svrg", "l-svrg", "saga", "gd", "heavy-ball")
_PROOFS = ("recursion", "sdp")
_RATES = ("gamma", "theta")
_VARIANTS = ("last-iterate", "restart", "constant", "diminishing", "average")
_ASSUMPTIONS = frozenset(
    """smooth convex strongly-convex pl nonconvex-components convex-components strongly-convex-components variance
    two-sided-pl strongly-convex-strongly-concave""".split()  # noqa: SIM905
)
_RULES = frozenset(
    """descent gradient-bound interpolation convexity pl component-interpolation noise primal-descent x-smooth y-smooth
    y-pl primal-pl growth lipschitz-xx lipschitz-xy lipschitz-yx lipschitz-yy x-variance y-variance x-noise y-noise
    monotone lipschitz primal-height""".split()  # noqa: SIM905
)


def format_of(claim: Claim) -> int:
    method, guarantee = claim.method, claim.guarantee
    in_vocabulary = (
        claim.proof.name in _PROOFS
        and guarantee.variant in _VARIANTS
        and guarantee.rate in _RATES
        and set(claim.setting.names) <= _ASSUMPTIONS
        and claim.quantity == method.quantity != "gradient"
        and (method.name in _METHODS if is_built_in(method) else _is_written_in_format_1(claim))
    )
    return (
        1
        if in_vocabulary and (not isinstance(claim.proof, Searched) or _is_proved_in_format_1(claim, claim.proof))
        else 2
    )


def _is_written_in_format_1(claim: Claim) -> bool:
    method = claim.method
    newer = method.constants or method.named(Estimate) or (method.minimax and method.named(Table))
    return not newer and not probe(method).uses("prox")


def _is_proved_in_format_1(claim: Claim, proof: Searched) -> bool:
    facts = [fact.rpartition(" ")[2] for multipliers in proof.multipliers.values() for fact in multipliers]
    rules = {fact.partition("(")[0].partition("[")[0] for fact in facts}
    terms = claim.method.potential or list(_terms(claim))
    return rules <= _RULES and not any("@" in fact for fact in facts) and set(proof.terms) <= set(terms)


def _terms(claim: Claim) -> Iterator[str]:
    method, setting = claim.method, claim.setting
    points = method.named(Point, Snapshot)
    lags = []
    for name in method.named(Point, Snapshot, Direction):
        if name != (iterate := method.iterates[method.block(name)]):
            lags.append(f"{name}-{iterate}" if name in points else name)
    if method.minimax:
        yield from (f"|{name}-{block}*|^2" for block, name in method.iterates.items()) if setting.convex else "AB"
        yield from (f"|{lag}|^2" for lag in lags)
        return
    x = method.iterates["x"]
    if isinstance(method.loop, Steps):
        means = [f"mean({name})" for name, kind in method.state.items() if kind == Table()]
        vectors = [*[f"{x}-x*"] * setting.convex, *lags, f"grad({x})", *means]
        yield from (f"<{first},{second}>" for first, second in combinations(vectors, 2))
    else:
        vectors = [*(f"{name}-x*" for name in points if setting.convex), *lags]
    yield from (f"|{vector}|^2" for vector in vectors)
    yield from (f"gap({name})" for name in points)
    if setting.convex and "nonconvex-components" in setting.implied:
        yield from (f"variance({name})" for name in points if name != x)
    yield from (f"spread({name})" for name in method.named(Table))
