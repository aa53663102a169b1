"""The functions of a minimisation."""

from fractions import Fraction

from ..arithmetic.matrices import Array, at_least, at_most, diagonal
from ..functions.losses import HuberSum, LogisticSum
from ..functions.piecewise import Piecewise
from ..functions.quadratic import Conditions, Quadratic
from ..functions.waves import WAVE, Wave
from .choices import Choices, between
from .function_class import FunctionClass

_SHAPES = ("nonconvex", "convex", "strongly-convex")


class Objectives(FunctionClass):
    convex_families = (Quadratic, HuberSum, LogisticSum)
    nonconvex_families = (Piecewise, Wave)
    assumptions = frozenset(
        ["smooth", "pl", "noise-at-optimum", "interpolation", *_SHAPES, *(f"{shape}-components" for shape in _SHAPES)]
    )
    wave_constants = WAVE | {"L_f": WAVE["L"]}

    @property
    def component_floors(self) -> dict[str, Fraction]:
        floors = zip(_SHAPES, (-self.k["L"], Fraction(0), self.curvatures[0]), strict=True)
        return {f"{name}-components": floor for name, floor in floors if f"{name}-components" in self.assumed}

    def conditions(self, f: Quadratic) -> Conditions:
        (mu, L_f), (lowest, highest) = self.curvatures, f.curvature_range()
        low, high = f.whole.mean(lowest), f.whole.mean(highest)
        yield "smooth", at_least(low, -L_f) and at_most(high, L_f) and f.has_minimum()
        if "convex" in self.assumed:
            yield "convex", at_least(low, 0)
        if "strongly-convex" in self.assumed:
            yield "strongly-convex", at_least(low, mu)
        elif "pl" in self.assumed:
            yield "pl", f.is_pl(mu)
        for name, floor in self.component_floors.items():
            yield name, all(at_least(h, floor) for h in lowest) and all(at_most(h, self.k["L"]) for h in highest)

    def draw_hessian(self, choices: Choices) -> tuple[int, Array]:
        size = choices.pick("sizes", [1, 1, 1, 2])
        return size, diagonal([between(choices, f"curvature{i}", *self.curvatures) for i in range(size)])

    def room(self, f: Quadratic, i: int, j: int, pattern: Array) -> Fraction:
        lowest, highest = map(f.whole.mean, f.curvature_range())
        up = self.k["L"] - max(highest[i, i], highest[j, j])
        down = min(lowest[i, i], lowest[j, j]) - max(self.component_floors.values())
        return min(up / max(pattern), down / -min(pattern))
