"""A problem on which a method nearly attains the bound of a horizon. It is checked in fractions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from operator import mul
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ...certificates.numbers import shorten
from ...certificates.writing import Json, as_text
from ...classes.minimisation import MINIMISATION
from ...classes.setting import Setting
from ...classes.splitting import Splitting
from ...guarantees.claim import Claim
from ...kernel.algebra import ONE, Form, Value, Vector
from ...kernel.space import Space
from ...language.errors import Rejected
from ...language.oracle import Operator, Role
from ..classes.visits import Item
from ..numerics.rounding import from_flint, to_flint
from ..numerics.solver import Floats
from .coordinates import Converted
from .horizon import RunProgram

GAPS, DIGITS = (1e-5, 1e-4, 1e-3), 15
# Any points that obey the facts of one of these classes lie on a function, or an operator, of that class.
_INTERPOLABLE = [
    *({"convex", *strong, *regular} for strong in ((), ["strongly-convex"]) for regular in ((), ["smooth"])),
    *({"monotone"}, {"monotone", "strongly-monotone"}, {"convex", "bounded-subgradients"}),
    *({word, *also} for word, also in (("cocoercive", ()), ("cocoercive", ["monotone"]))),
    *({word} for word in ("lipschitz", "nonexpansive", "contractive")),
]


class Sample(NamedTuple):
    """A point, the gradient or the operator's vector there and, for a function, its value less that at the solution."""

    x: list[Fraction]
    vector: list[Fraction]
    value: Fraction | None


@dataclass(frozen=True)
class WorstCase:
    """From `x0`, where the start is `start`, the run ends with `quantity`. `samples` has each function's points."""

    x0: list[Fraction]
    start: Fraction
    quantity: Fraction
    samples: dict[str, list[Sample]]

    def to_json(self) -> Json:
        samples = {name: [sample._asdict() for sample in each] for name, each in self.samples.items()}
        return as_text({**vars(self), "samples": samples})


def obstacle(setting: Setting) -> str | None:
    """Why points that obey the facts need not lie on a problem of this class."""
    kind, k = setting.problem_class, setting.expanded
    if isinstance(kind, Splitting):
        known = all(kind.words(setting, part) - {"nonsmooth"} in _INTERPOLABLE for part in kind.method.parts)
        given = {part: setting.constants.get(f"mu_{part}", setting.constants.get("mu")) for part in kind.method.parts}
        known = known and all(k[f"mu_{part}"] in (0, mu) for part, mu in given.items())
    else:
        plain = {"smooth", "convex", "strongly-convex", "composite"}.issuperset(setting.names)
        known = kind == MINIMISATION and plain and setting.convex and k["least_curvature"] == k.get("mu", 0)
    return None if known else "the facts of this class are not known to describe it exactly"


def worst_case(claim: Claim) -> WorstCase:
    """Raises Rejected if none is found. With noise, its start is just under 1."""
    if reason := obstacle(claim.setting):
        raise Rejected(f"no worst case is given, since {reason}")
    run = RunProgram(replace(claim, traces={}))
    for gap in GAPS:
        *_, (kept, solved) = run.rounds(gap, 0.0)
        if solved and (found := _checked(run, *run.worst_case(kept, solved[-1]))):
            return found
    raise Rejected("no worst case was found that passes the exact check")


def _checked(run: RunProgram, gram: Floats, floats: Floats) -> WorstCase | None:
    sizes, axes = np.linalg.eigh(gram)
    rows = (axes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1][:, : np.count_nonzero(gram.diagonal())]
    trace, space, zero = run.claim.trace, run.claim.trace.space, np.full(rows.shape[1], fmpq(0))
    constrained = {label for fact in run.facts for label in fact.at}

    def exact(item: Item, size: float) -> fmpq:
        return to_flint(shorten(size * run.unit(item), DIGITS))

    atoms = {atom: np.array([exact(atom, x) for x in row]) for atom, row in zip(run.atoms, rows, strict=True)}
    values = {value: exact(value, x) for value, x in zip(run.values, floats, strict=True)} | {ONE: fmpq(1)}

    def vector(of: Vector) -> np.ndarray:
        return sum((atoms[atom] * to_flint(c) for atom, c in of.terms.items()), zero)

    def number(form: Form) -> fmpq:
        items = (values[key] if isinstance(key, Value) else atoms[key[0]] @ atoms[key[1]] for key in form.terms)
        return sum(map(mul, items, map(to_flint, form.terms.values())), fmpq(0))

    def listed(of: Vector) -> list[Fraction]:
        return list(map(from_flint, vector(of)))

    def samples(operator: Operator) -> list[Sample]:
        is_function = any(_term_of(space, value) == operator for value in run.values if value.at)
        # The trace may hold a gradient that the run never uses, and that no fact constrains.
        called = (atom.at[0] for atom in run.atoms if atom.kind == operator.forward)
        points = [space.home(operator), *(point for point in called if trace.label(point) in constrained)]
        points += [pair.result for pair in space.pairs.values() if pair.operator == operator]
        vectors = [space.forward(operator, "x", (x,)) for x in points]
        vectors = [x - u for x, u in zip(points, vectors, strict=True)] if operator.role is Role.MAP else vectors
        heights = [from_flint(number(space.height(operator, x))) if is_function else None for x in points]
        return list(map(Sample, map(listed, points), map(listed, vectors), heights))

    f = Converted(run.claim, vector, number, to_flint)
    # A value at a point with no subgradient is bounded only from below, so no function need take it.
    has_vectors = all(_has_vector(space, value) for value in run.values if value.at and values[value])
    is_signed = min(values.values()) >= 0 and number(run.start) > 0
    if not (is_signed and has_vectors and all(f.slack(fact) >= 0 for fact in run.facts)):
        return None
    start, least = from_flint(number(run.start)), min(from_flint(number(form)) for form in run.bounded.values())
    x0 = listed(trace.points[trace.method.iterates["x"]])
    return WorstCase(x0, start, least, {operator.symbol: samples(operator) for operator in space.objective})


def _term_of(space: Space, value: Value) -> Operator:
    """The term of the objective whose gap it is."""
    return next((term for term in space.objective if term.value == value.kind), space.objective[0])


def _has_vector(space: Space, value: Value) -> bool:
    operator, pair = _term_of(space, value), space.pairs.get(value.at[0].key)
    return bool(operator.forward or (pair and pair.operator == operator))
