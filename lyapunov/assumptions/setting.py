"""Assumptions together with their constants."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from types import SimpleNamespace

from ..kernel.domains import Number
from ..kernel.errors import InputError
from ..kernel.trace import Trace
from .catalogue import MINIMAX, MINIMISATION, Assumption
from .rules import Facts, Rule

BLOCK_CONSTANTS = ("mu_g", "mu_y", "L_g", "L_xx", "L_xy", "L_yy")
VARIANCE_CONSTANTS = ("v_xx", "v_xy", "v_yx", "v_yy")
NOISE_CONSTANTS = ("sigma2", "v_A", "v_B", "sigma2_y", "v_A_y", "v_B_y")
CONSTANTS = ("L", "mu", "n", "L_f", *BLOCK_CONSTANTS, *VARIANCE_CONSTANTS, *NOISE_CONSTANTS)
_ORDERED = (("mu", "L"), ("mu", "L_f"), ("L_f", "L"), ("mu_y", "L_yy"), ("mu_g", "L_g"))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def plain_form(L: Number, mu: Number) -> dict[str, Number]:
    """The ten per-block constants that L and μ imply."""
    blocks = {"mu_g": mu, "mu_y": mu, "L_g": L + L**2 / mu, "L_xx": L, "L_xy": L, "L_yy": L}
    return blocks | dict.fromkeys(VARIANCE_CONSTANTS, L**2)


@dataclass(frozen=True)
class Setting:
    """A class of problems. Call `validate` on one whose constants are numbers."""

    minimax: bool
    names: tuple[str, ...]
    constants: Mapping[str, Number]

    @property
    def catalogue(self) -> Mapping[str, Assumption]:
        return MINIMAX if self.minimax else MINIMISATION

    @property
    def per_block(self) -> bool:
        return any(name in self.constants for name in (*BLOCK_CONSTANTS, *VARIANCE_CONSTANTS))

    @cached_property
    def implied(self) -> frozenset[str]:
        found = list(self.names)
        for name in found:
            found += [other for other in self.catalogue[name].implies if other not in found]
        return frozenset(found)

    @property
    def rules(self) -> dict[str, Rule]:
        return {r.name: r for name, entry in self.catalogue.items() if name in self.implied for r in entry.rules}

    @property
    def statements(self) -> dict[str, str]:
        entries = {name: self.catalogue[name] for name in self.names}
        return {name: (self.per_block and entry.per_block) or entry.statement for name, entry in entries.items()}

    @cached_property
    def expanded(self) -> dict[str, Number]:
        """Every constant that a rule reads."""
        k = {name: Fraction(c) if isinstance(c, int) else c for name, c in self.constants.items()}
        for name in ("sigma2", "v_A", "v_B"):
            k.setdefault(f"{name}_y", k.setdefault(name, Fraction(0)))
        if self.minimax:
            return k if self.per_block else k | plain_form(k["L"], k["mu"])
        k.setdefault("L_f", k["L"])
        k["m"] = self._least_curvature("", k["L_f"])
        k["m_i"] = self._least_curvature("-components", k["L"])
        return k

    def _least_curvature(self, of: str, L: Number) -> Number:
        if "strongly-convex" + of in self.implied:
            # At μ = L the interpolation inequalities say nothing of function values; a smaller μ is still true.
            return L * Fraction(999, 1000) if self.constants["mu"] == L else self.constants["mu"]
        return 0 if "convex" + of in self.implied else -L

    def namespace(self, batch: Number = 1) -> SimpleNamespace:
        """The `k` that rules take."""
        return SimpleNamespace(**self.expanded, batch=batch)

    def facts(self, trace: Trace) -> Facts:
        return Facts(trace, self.rules, self.namespace(trace.space.batch))

    def validate(self) -> Setting:
        for name in self.names:
            if name not in self.catalogue:
                kind = "a minimax" if self.minimax else "a minimisation"
                raise InputError(
                    f"{name!r} is no assumption for {kind} method; choose from {', '.join(self.catalogue)}"
                )
        if "smooth" not in self.names:
            raise InputError("the assumptions must include smooth")
        needed, optional = self._constants_read()
        for name, value in self.constants.items():
            if name not in needed + optional:
                raise InputError(f"{flag(name)} is not a constant here; these are: {', '.join(needed + optional)}")
            may_be_zero = name in (*VARIANCE_CONSTANTS, *NOISE_CONSTANTS)
            if value < 0 or (value == 0 and not may_be_zero):
                raise InputError(f"{name} must be {'zero or more' if may_be_zero else 'positive'}")
        if missing := [flag(name) for name in needed if name not in self.constants]:
            raise InputError(f"these assumptions need {', '.join(missing)}")
        for low, high in _ORDERED:
            if low in self.constants and high in self.constants and self.constants[low] > self.constants[high]:
                raise InputError(f"{low} cannot exceed {high}: no function has such constants")
        return self

    def _constants_read(self) -> tuple[list[str], list[str]]:
        needed, optional = ["L"], ["n"]
        if self.minimax and self.per_block and "strongly-convex-strongly-concave" not in self.names:
            needed = list(BLOCK_CONSTANTS)
            (needed if "nonconvex-components" in self.names else optional).extend(VARIANCE_CONSTANTS)
        elif self.minimax or "pl" in self.implied:
            needed.append("mu")
        if not self.minimax:
            optional.append("L_f")
        if "variance" in self.names:
            needed.append("sigma2")
            optional += NOISE_CONSTANTS[1:] if self.minimax else ["v_A"]
        return needed, optional
