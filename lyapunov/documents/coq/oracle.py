"""The function as Coq sees it. The product's own steps, terms and rules run on this, as they do on the kernel's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ...language.oracle import Gradients, Proximal
from .syntax import Coefficient, Form, Phrase, Scalar, Vector, Written, call, compose, settled, spelled, standing_for
from .unknowns import Unknowns

Points = tuple[Vector, ...]


class OutsideDomainError(Exception):
    """The proof reads h at a point that is not known to lie in its domain."""


@dataclass(frozen=True)
class Dialect:
    """What decides how a call is spelled. A `finite` h has no constraint, so every point is in its domain.

    A `paired` draw gives each block its own row.
    """

    blocks: tuple[str, ...]
    batch: int = 1
    composite: bool = False
    finite: bool = False
    paired: bool = False

    def name(self, word: str, block: str) -> str:
        return f"{word}_{block}" if len(self.blocks) > 1 else word

    def row(self, block: str, draw: str) -> str:
        return f"(row_{block} pairing {draw})" if self.paired else draw


@dataclass(frozen=True)
class ProximalStep:
    """`result` is prox(step, argument), and (argument − result)/step is a subgradient of h there."""

    step: Coefficient
    argument: Vector
    result: Vector

    @property
    def subgradient(self) -> Vector:
        return (self.argument - self.result) / self.step


def drawn(time: int) -> str:
    return f"(w {time - 1}%nat)"


class Function(Proximal[Vector]):
    """`sample_name` spells the sample of each draw."""

    def __init__(self, dialect: Dialect, sample_name: Callable[[int], str] = drawn) -> None:
        self.dialect, self.sample_name = dialect, sample_name
        self.unknowns = Unknowns()
        self.draws = 0
        self.optima = tuple(self.unknowns.vector(spelled(b.upper(), Phrase(f"{b}_star"))) for b in dialect.blocks)
        self.optimum = self.optima[0] if len(self.optima) == 1 else self.optima
        self.one = Form.constant(1)
        self.proximal_steps: dict[str, ProximalStep] = {}
        self._feasible = {star.key: f"(proj1 {dialect.name('optimal', star.block)})" for star in self.optima}

    def optimum_of(self, block: str) -> Vector:
        return self.optima[self.dialect.blocks.index(block)]

    def applied(self, sort: str, function: str, at: Points) -> Written:
        return compose(sort, lambda *points: call(function, *points), *map(self.unknowns.point, at))

    def _is_optimum(self, at: Points) -> bool:
        return all(point.parts == self.optimum_of(point.block).parts for point in at)

    def gradient(self, block: str, at: Points) -> Vector:
        term = self.applied(block.upper(), self.dialect.name("grad", block), at)
        if not self._is_optimum(at):
            origin = self.gradient(block, self.optima) if self.dialect.composite else None
            return self.unknowns.vector(term, max(point.time for point in at), origin)
        if self.dialect.composite:
            return self.unknowns.vector(term)
        return standing_for(term, Vector.zero(block), self.dialect.name("flat", block))

    def primal_grad(self, x: Vector) -> Vector:
        return self.unknowns.vector(self.applied("X", "primal_grad", (x,)), x.time)

    def component(self, time: int) -> Sample:
        self.draws = max(self.draws, time)
        return Sample(self, time, self.sample_name(time))

    def family(self, block: str, at: Points) -> str:
        """The gradients of all the components at a point."""
        return f"(fun i => {self.applied(block.upper(), self.dialect.name('grad', block) + '_ i', at).text.source})"

    def variance(self, a: Vector, b: Vector) -> Form:
        a, b = self.unknowns.point(a), self.unknowns.point(b)
        term = compose("R", lambda first, second: call("variance_of_change", first, second), a, b)
        a, b = settled(a), settled(b)
        fi = self.component(max(a.time, b.time) + 1)
        change = fi.grad(a) - self.grad(a) - (fi.grad(b) - self.grad(b))
        reason = f"sample_variance_between sampler {self.family('x', (a,))} {self.family('x', (b,))}"
        return self.unknowns.mean(term, self.dialect.batch * (change @ change), reason, fi.time)

    def _value(self, name: str, at: Points, *premises: Callable[[], str]) -> Form:
        """A gap: zero at the optimum, and never negative."""
        term = self.applied("R", name, at)
        if self._is_optimum(at):
            return standing_for(term, Form.constant(0), f"{name}_zero")
        points = [self.unknowns.point(point).text for point in at]
        return self.unknowns.value(term, call(f"{name}_nonneg", *points, *(premise() for premise in premises)).source)

    def gap(self, x: Vector) -> Form:
        if not self.dialect.composite:
            return self._value("gap", (x,))
        point = settled(self.unknowns.point(x))
        parts = self.smooth_gap(point) + self.penalty_gap(point)
        return standing_for(self.applied("R", "gap", (x,)), parts, f"(gap_parts {point.text})")

    def smooth_gap(self, x: Vector) -> Form:
        return self._value("smooth_gap" if self.dialect.composite else "gap", (x,))

    def primal_gap(self, x: Vector) -> Form:
        return self._value("primal_gap", (x,))

    def dual_gap(self, x: Vector, y: Vector) -> Form:
        return self._value("dual_gap", (x, y))

    def smooth_value(self, x: Vector) -> Form:
        if not self.dialect.composite:
            return self.gap(x)
        return self.smooth_gap(x) + self.gradient("x", self.optima) @ (x - self.optima[0])

    def penalty_gap(self, point: Vector) -> Form:
        if not self.dialect.composite:
            return Form.constant(0)
        return self._value(self.dialect.name("penalty_gap", point.block), (point,), lambda: self.feasible(point))

    def penalty_value(self, point: Vector) -> Form:
        return self.penalty_gap(point) + self._optimal_subgradient(point.block) @ (point - self.optimum_of(point.block))

    def _optimal_subgradient(self, block: str) -> Vector:
        gradient = self.gradient(block, self.optima)
        return -gradient if block == "x" else gradient

    def proximal(self, block: str, point: Vector, step: Scalar) -> Vector:
        if not self.dialect.composite:
            return point
        argument, size = self.unknowns.point(point), Coefficient.of(step)
        same = (
            p.step for p in self.proximal_steps.values() if (p.argument.key, p.step.value) == (argument.key, size.value)
        )
        known = next(same, size)
        prox = self.dialect.name("prox", block)
        sizes = spelled("R", size.text)
        if known.text != size.text:
            sizes = Written("R", size.text, known.text, f"(ltac:(arithmetic) : {size.text} = {known.text})")
        term = compose(argument.sort, lambda eta, v: call(prox, eta, v), sizes, argument)
        argument = settled(argument)
        result = self.unknowns.vector(term, argument.time, argument - self._optimal_subgradient(block) * known)
        self.proximal_steps[result.key] = ProximalStep(known, argument, settled(result))
        lemma = f"prox_feasible {self.dialect.name('is_prox', block)} {known.text} {argument.text} ltac:(arithmetic)"
        self._feasible[result.key] = f"({lemma})"
        return result

    def subgradient(self, point: Vector) -> Vector:
        return self.proximal_steps[self.unknowns.point(point).key].subgradient

    def assume_feasible(self, point: Vector, reason: str) -> None:
        self._feasible[point.key] = reason

    def feasible(self, point: Vector) -> str:
        """A proof that the point is in the domain of h."""
        if self.dialect.finite:
            return "I"
        if reason := self._feasible.get(self.unknowns.point(point).key):
            return reason
        raise OutsideDomainError


class Sample(Gradients[Vector]):
    def __init__(self, f: Function, time: int, name: str) -> None:
        self.f, self.time, self.name = f, time, name

    def gradient(self, block: str, at: Points) -> Vector:
        f, dialect = self.f, self.f.dialect
        grad, sampler = dialect.name("grad", block) + "_", dialect.name("sampler", block)

        def phrase_at(*points: Phrase) -> Phrase:
            if dialect.batch == 1:
                return call(grad, dialect.row(block, self.name), *points)
            return call("average", self.name, f"(fun i => {call(grad, dialect.row(block, 'i'), *points).source})")

        term = compose(block.upper(), phrase_at, *map(f.unknowns.point, at))
        mean = f.gradient(block, tuple(settled(f.unknowns.point(point)) for point in at))
        return f.unknowns.vector(term, self.time, mean, f"unbiased {sampler} {f.family(block, at)}")
