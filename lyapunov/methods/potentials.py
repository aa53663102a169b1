"""The named terms from which potentials are made. Each is a function of (f, state), symbolic or on arrays.

Certificates store these names, so a name keeps its meaning for good.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

from ..assumptions.setting import Setting
from ..kernel.algebra import squared
from ..kernel.method import Direction, Method, Steps, Table
from ..kernel.trace import call

State = Mapping[str, Any]
Evaluate = Callable[[Any, State], Any]


@dataclass(frozen=True)
class Term:
    """The search lets a `signed` weight be negative, and keeps a `steady` one the same through an epoch."""

    evaluate: Evaluate
    signed: bool = False
    steady: bool = False


def quantity(method: Method) -> Evaluate:
    """What the potential bounds: f − min f, or A + B, or the squared distance to the optimum."""
    if method.quantity == "distance":
        return lambda f, s: sum(squared(_error(method, name, f, s)) for name in method.iterates.values())
    if method.minimax:
        return lambda f, s: _primal_gap(method, f, s) + _dual_gap(method, f, s)
    return partial(_gap, method.iterates["x"])


def quantity_name(method: Method) -> str:
    if method.quantity == "distance":
        return " + ".join(f"‖{name} − {block}*‖²" for block, name in method.iterates.items())
    return "A + B" if method.minimax else "f − min f"


def terms(method: Method, setting: Setting) -> dict[str, Term]:
    """Every term that a certificate for this method may weigh."""
    if method.potential is not None:
        return {name: Term(partial(_users, term), signed=True) for name, term in method.potential.items()}
    return dict(_minimax(method, setting) if method.minimax else _minimisation(method, setting))


def _users(term: Callable[..., Any], f: Any, state: State) -> Any:
    wanted = list(inspect.signature(term).parameters)[1:]
    return call(term, f, **{name: state[name] for name in wanted if name in state})


def _gap(name: str, f: Any, s: State) -> Any:
    return f.gap(s[name])


def _primal_gap(method: Method, f: Any, s: State) -> Any:
    return f.primal_gap(s[method.iterates["x"]])


def _dual_gap(method: Method, f: Any, s: State) -> Any:
    return f.dual_gap(s[method.iterates["x"]], s[method.iterates["y"]])


def _error(method: Method, name: str, f: Any, s: State) -> Any:
    return s[name] - (f.optimum["xy".index(method.block(name))] if method.minimax else f.optimum)


def _lags(method: Method, block: str) -> dict[str, Evaluate]:
    """The rest of a block's state, as vectors that vanish when the method is at rest."""
    iterate, lags = method.iterates[block], {}
    for name, kind in method.state.items():
        if name != iterate and method.block(name) == block and not isinstance(kind, Table):
            if isinstance(kind, Direction):
                lags[name] = partial(lambda a, f, s: s[a], name)
            else:
                lags[f"{name}-{iterate}"] = partial(lambda a, f, s: s[a] - s[iterate], name)
    return dict(lags)


def _quadratic(vectors: Mapping[str, Evaluate], signed: bool) -> Iterator[tuple[str, Term]]:
    for name, vector in vectors.items():
        yield f"|{name}|^2", Term(partial(lambda v, f, s: squared(v(f, s)), vector), signed)
    if signed:
        for (first, u), (second, v) in combinations(vectors.items(), 2):
            yield f"<{first},{second}>", Term(partial(lambda u, v, f, s: u(f, s) @ v(f, s), u, v), signed)


def _minimax(method: Method, setting: Setting) -> Iterator[tuple[str, Term]]:
    if "strongly-convex-strongly-concave" in setting.names:
        for block, name in method.iterates.items():
            distance = partial(lambda a, f, s: squared(_error(method, a, f, s)), name)
            yield f"|{name}-{block}*|^2", Term(distance, steady=True)
    else:
        yield "A", Term(partial(_primal_gap, method), steady=True)
        yield "B", Term(partial(_dual_gap, method), steady=True)
    for block in method.iterates:
        yield from _quadratic(_lags(method, block), signed=False)


def _minimisation(method: Method, setting: Setting) -> Iterator[tuple[str, Term]]:
    x = method.iterates["x"]
    errors: dict[str, Evaluate] = {f"{x}-x*": partial(_error, method, x)} if "convex" in setting.implied else {}
    points = [name for name, kind in method.state.items() if not isinstance(kind, Direction | Table)]
    if isinstance(method.loop, Steps):
        gradient: dict[str, Evaluate] = {f"grad({x})": lambda f, s: f.grad(s[x])}
        # With a shift, the mean of a table does not vanish at the optimum.
        plain_tables = [name for name, kind in method.state.items() if kind == Table()]
        gradient |= {f"mean({name})": partial(lambda a, f, s: s[a].mean(), name) for name in plain_tables}
        yield from _quadratic(errors | _lags(method, "x") | gradient, signed=True)
    else:
        if errors:
            errors |= {f"{name}-x*": partial(_error, method, name) for name in points}
        yield from _quadratic(errors | _lags(method, "x"), signed=False)
    for name in points:
        yield f"gap({name})", Term(partial(_gap, name), signed=isinstance(method.loop, Steps))
        if name != x and "nonconvex-components" in setting.implied and errors:
            yield f"variance({name})", Term(partial(lambda a, f, s: f.variance(s[a], f.optimum), name))
    for name, kind in method.state.items():
        if isinstance(kind, Table):
            yield f"spread({name})", Term(partial(lambda a, f, s: s[a].spread(), name))
