"""The problem 0 ∈ A(x) + B(x) + … + Mᵀ·C(Mx), whose parts a method names. Its assumptions are such as "A:smooth"."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from ..language.declarations import Function
from ..language.method import Method
from ..language.oracle import Operator, Role
from .setting import Assumption, ProblemClass, Setting
from .splitting_rules import of_a_linear_map, of_a_map, of_a_term

SOLVABLE, STRONG = "solvable", "strong"
# Those under which an operator has a vector at every point.
_EVERYWHERE = ("smooth", "lipschitz", "cocoercive", "bounded-subgradients", "nonexpansive", "contractive", "linear")
_STRONG = ("strongly-monotone", "strongly-convex", "contractive")


@dataclass(frozen=True)
class Splitting(ProblemClass):
    method: Method

    name = "splitting"
    blocks = ("x",)
    linear, convex, strongest, base = STRONG, SOLVABLE, STRONG, SOLVABLE
    ordered = ()

    @cached_property
    def assumptions(self) -> dict[str, Assumption]:  # type: ignore[override]
        found = {
            SOLVABLE: Assumption("base", f"there is a point x* with 0 ∈ {self._sum}"),
            STRONG: Assumption("implied", "some part is strongly monotone, or a contraction"),
        }
        for operator in (operator for operator in self.method.operators if operator.role is not Role.ADJOINT):
            A, table = operator.symbol, {Role.MAP: of_a_map, Role.LINEAR: of_a_linear_map}.get(operator.role, of_a_term)
            for word, entry in table(A).items():
                implies = *(f"{A}:{other}" for other in entry.implies), *([STRONG] if word in _STRONG else [])
                own = "".join(f", with {name} for {name.partition('_')[0]} where it is given" for name in entry.needs)
                found[f"{A}:{word}"] = replace(entry, statement=entry.statement + own, implies=implies)
        return found

    @property
    def _sum(self) -> str:
        M = next((operator.symbol for operator in self.method.operators if operator.role is Role.LINEAR), "")
        shapes = {Role.TERM: "{A}(x*)", Role.MAP: "x* − {A}(x*)", Role.INNER: "{M}ᵀ·{A}({M}·x*)"}
        names = {name: "∂" * isinstance(part, Function) + name for name, part in self.method.parts.items()}
        return " + ".join(shapes[o.role].format(A=names[o.symbol], M=M) for o in self.method.operators if o.value)

    def words(self, setting: Setting, part: str) -> set[str]:
        """All that is assumed of a part."""
        return {name.partition(":")[2] for name in setting.implied if name.startswith(f"{part}:")}

    def operators(self, setting: Setting) -> tuple[Operator, ...]:
        """One that may be empty at a point has no forward shape, so that no fact speaks of its vector there."""
        found = []
        for operator in self.method.operators:
            words = self.words(setting, operator.symbol.removesuffix(".T"))
            forward = operator.forward if words.intersection(_EVERYWHERE) else ""
            found.append(
                operator._replace(
                    forward=forward,
                    normal="indicator" in words,
                    set_valued=not forward or "bounded-subgradients" in words,
                    gapless=bool(operator.value) and "convex" not in words,
                )
            )
        return tuple(found)

    def constants_read(self, setting: Setting) -> tuple[list[str], list[str]]:
        """A part has the L and the mu of all, unless it is given its own."""
        own, optional = super().constants_read(setting)
        shared = [name.partition("_")[0] for name in own if name not in setting.constants]
        others = [name for name in dict.fromkeys(("L", *own, *optional)) if name not in (*shared, "n")]
        return list(dict.fromkeys(shared)), others

    def expand(self, setting: Setting, k: dict[str, Fraction]) -> dict[str, Fraction]:
        for name in (name for entry in setting.entries for name in entry.needs if name not in k):
            k[name] = k[name.partition("_")[0]]
        for part in self.method.parts:
            mu, L = k.setdefault(f"mu_{part}", Fraction(0)), k.setdefault(f"L_{part}", Fraction(1))
            # At μ = L the interpolation inequalities say nothing of function values; a smaller μ is still true.
            if "smooth" in self.words(setting, part) and mu == L:
                k[f"mu_{part}"] = L * Fraction(999, 1000)
        return k

    def quantities(self, setting: Setting) -> tuple[str, ...]:
        terms = [operator for operator in setting.operators if operator.value]
        has_gap = not any(term.gapless for term in terms)
        has_sum = all(operator.role is Role.TERM and not operator.set_valued for operator in setting.operators)
        defined = {"residual": True, "gap": has_gap, "gradient": has_sum, "distance": True}
        usual = "distance" if setting.linear else "gap" if has_gap and not terms[1:] else "residual"
        return usual, *(name for name, is_defined in defined.items() if is_defined and name != usual)

    def contradiction(self, setting: Setting) -> str | None:
        for part in self.method.parts:
            words, mu, L = self.words(setting, part), setting.expanded[f"mu_{part}"], setting.expanded[f"L_{part}"]
            roles = [self.assumptions[name].role for name in setting.names if name.startswith(f"{part}:")]
            if not roles or len(set(roles)) < len(roles):
                return f"{part} needs a class, with at most one word for its curvature and one for its regularity"
            if words.intersection(_EVERYWHERE) and ("indicator" in words or mu > L):
                return f"{part} is an indicator, so it has no L" if mu <= L else f"the mu of {part} is more than its L"
            if "bounded-subgradients" in words and (mu or "convex" not in words):
                return f"{part} is a Lipschitz function, so it must be convex, and cannot be strongly convex"
            if "contractive" in words and L >= 1:
                return f"{part} is contractive, so its L must be less than 1"
        return None
