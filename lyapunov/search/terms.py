"""Which terms a potential is given, and how their weights may vary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from ..guarantees.claim import Claim
from ..language.declarations import Direction, Estimate, Point, Snapshot, Table
from ..language.loops import Steps
from ..language.method import Method
from ..proofs.searched import Searched


@dataclass(frozen=True)
class Freedom:
    """A `signed` weight may be negative, and a `steady` one stays the same through an epoch."""

    signed: bool = False
    steady: bool = False


def default_terms(claim: Claim) -> dict[str, Freedom]:
    if claim.method.potential is not None:
        return dict.fromkeys(claim.method.potential, Freedom(signed=True))
    return dict(_minimax(claim) if claim.method.minimax else _minimisation(claim))


def with_default_terms(claim: Claim) -> Claim:
    return replace(claim, proof=Searched.of_terms(list(default_terms(claim))))


def _lags(method: Method, block: str) -> list[str]:
    """The rest of a block's state, as vectors that vanish when the method is at rest."""
    iterate, at = method.iterates[block], ",".join(method.iterates.values())
    gradient = f"grad_{block}({at})" if method.minimax else f"grad({at})"
    ways = {Point: f"-{iterate}", Snapshot: f"-{iterate}", Direction: "", Estimate: f"-{gradient}"}
    names = [name for name in method.named(*ways) if name != iterate and method.block(name) == block]
    return [name + ways[type(method.state[name])] for name in names]


def _quadratic(vectors: Sequence[str], signed: bool) -> Iterator[tuple[str, Freedom]]:
    for name in vectors:
        yield f"|{name}|^2", Freedom(signed)
    for first, second in combinations(vectors, 2) if signed else ():
        yield f"<{first},{second}>", Freedom(signed)


def _minimax(claim: Claim) -> Iterator[tuple[str, Freedom]]:
    method = claim.method
    gaps = [f"|{name}-{block}*|^2" for block, name in method.iterates.items()] if claim.setting.convex else ["A", "B"]
    yield from ((term, Freedom(steady=True)) for term in gaps)
    for block in method.iterates:
        yield from _quadratic(_lags(method, block), signed=False)


def _minimisation(claim: Claim) -> Iterator[tuple[str, Freedom]]:
    method, setting = claim.method, claim.setting
    x, points, plain_steps = method.iterates["x"], method.named(Point, Snapshot), isinstance(method.loop, Steps)
    if plain_steps:
        # With a shift, the mean of a table does not vanish at the optimum.
        means = [f"mean({name})" for name, kind in method.state.items() if kind == Table()]
        yield from _quadratic([*[f"{x}-x*"] * setting.convex, *_lags(method, "x"), f"grad({x})", *means], signed=True)
    else:
        errors = [f"{name}-x*" for name in dict.fromkeys([x, *points]) if setting.convex]
        yield from _quadratic(errors + _lags(method, "x"), signed=False)
    for name in points:
        yield f"gap({name})", Freedom(signed=plain_steps)
        if name != x and "nonconvex-components" in setting.implied and setting.convex:
            yield f"variance({name})", Freedom()
    yield from ((f"spread({name})", Freedom()) for name in method.named(Table))
