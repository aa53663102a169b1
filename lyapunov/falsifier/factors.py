"""A factor that a user claims for a method, at steps and a period of their own."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ..certificates.certificate import Certificate
from ..checker.check import check_ranges
from ..checker.probing import fingerprint
from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..language.errors import InputError, flag
from ..language.method import Method
from ..language.numbers import read_input, read_number
from ..methods.registry import is_built_in
from .bounds import Bound
from .cases import as_json, part_of
from .claims import LEAST_RATE, Contraction, LongEpoch, LongRun, Subject, power
from .finding import Finding, investigate
from .intervals import DOWN, Interval, Real, enclose
from .layout import layout_of

DIVERGES = "The method diverges on this function: its expected error grows exponentially."


def periods_of(method: Method) -> tuple[str, ...]:
    layout = layout_of(method)
    return {"steps": ("step",), "epochs": ("epoch", "step", *["restart"] * layout.restart)}.get(layout.loop, ("epoch",))


@dataclass(frozen=True)
class ClaimedFactor:
    subject: Subject
    factor: Fraction
    per: str

    def __post_init__(self) -> None:
        method = self.subject.method
        if not (0 < self.factor <= 1 - LEAST_RATE or self.factor == 1):
            raise InputError(
                f"--claim must be a factor between 0 and 1 − {float(LEAST_RATE):g}, or 1 to ask about divergence"
            )
        if self.per not in periods_of(method):
            raise InputError(f"for {method.name}, --per must be {' or '.join(periods_of(method))}")
        needed = [*method.parameters, *["N"] * self._has_epochs, *["T"] * (self.per == "restart")]
        if missing := [flag(name) for name in needed if name not in self.subject.parameters]:
            raise InputError(f"a claim is about steps and a period of your own; give {', '.join(missing)}")

    @property
    def _has_epochs(self) -> bool:
        return layout_of(self.subject.method).loop == "epochs"

    @property
    def _repeats(self) -> int:
        """A factor per step of an epoch is tested over the whole epoch."""
        return self.subject.parameters["N"] if self._has_epochs and self.per == "step" else 1

    def __str__(self) -> str:
        return f"{self.subject.method.name} with a factor of {as_json(self.factor)} per {self.per}"

    def bounds(self) -> list[Bound]:
        """The claim for the potential that is pinned or, with none pinned, for the long run."""
        method, setting = self.subject.method, self.subject.setting
        # With noise the factor is that of the way down to the floor, which the functions with σ² = 0 show.
        quiet = {name: 0 * value if name.startswith("sigma2") else value for name, value in setting.constants.items()}
        subject = replace(self.subject, setting=replace(setting, constants=quiet))
        if layout_of(method).loop == "growing-epochs":
            return [LongEpoch(subject)]
        period, factor = (
            "epoch" if self._has_epochs and self.per == "step" else self.per,
            power(self.factor, self._repeats),
        )
        name = "claim" if period == self.per else "claim^N"
        single = dict.fromkeys(method.potential, 1) if method.potential and len(method.potential) == 1 else None
        if weights := subject.gap_weights or single:
            return [Contraction(subject, subject.potential(weights), period, factor, name)]
        return [LongRun(subject, period, factor, name)]

    def proved_by(self, certificate: Certificate) -> Real:
        """The least factor for this period that the certificate gives."""
        guarantee = certificate.guarantee
        if self.per == "restart" or "gamma" not in guarantee:
            return guarantee["factor"]
        return power(1 - guarantee["gamma"], certificate.parameters["N"] if self.per == "epoch" else 1)

    def decide(self, certificate: Certificate | None, cases: int, seed: int) -> Finding:
        proved = self.proved_by(certificate) if certificate else None
        # An interval must lie wholly on the right side of the claim.
        if proved is not None and (proved < self.factor or proved == self.factor):
            return Finding("proved", str(self), certificate=certificate, best_proved=proved)
        (bound,) = self.bounds()
        finding = investigate(str(self), self.to_json(), [bound], cases, seed)
        if found := finding.counterexample:
            diverges = isinstance(bound, LongRun | LongEpoch) and found.sides.smaller > 1
            return replace(finding, notes=(DIVERGES,)) if diverges else finding
        notes = ["No proof reaches the claim, and no counterexample was found."]
        if isinstance(bound, LongEpoch):
            notes.append("Where epochs grow, only divergence refutes a claim.")
        attained = None if isinstance(bound, LongEpoch) else self._attained(finding)
        return replace(
            finding,
            status="undecided",
            certificate=certificate,
            best_proved=proved,
            worst_attained=attained,
            notes=tuple(notes),
        )

    def _attained(self, finding: Finding) -> Real | None:
        for sides in (search.worst.sides for search in finding.searches if search.worst):
            if sides.larger > 0 and not sides.smaller < 0:
                share = abs(enclose(sides.smaller / sides.larger)).middle
                root = DOWN.power(share, DOWN.divide(1, self._repeats))
                return Interval(root, root) * self.factor
        return None

    def to_json(self) -> dict[str, Any]:
        method, setting = self.subject.method, self.subject.setting
        return as_json(
            {"method": method.name}
            | ({} if is_built_in(method) else {"update": fingerprint(method)})
            | {"assumptions": setting.names, "constants": setting.constants, "parameters": self.subject.parameters}
            | {"claim": self.factor, "per": self.per}
        )

    @staticmethod
    def from_json(document: dict[str, Any], method: Method) -> ClaimedFactor:
        constants, parameters = (
            {name: read_input(value, name) for name, value in part_of(document, part, dict).items()}
            for part in ("constants", "parameters")
        )
        names = tuple(map(str, part_of(document, "assumptions", list)))
        check_ranges(method, parameters)
        subject = Subject(method, Setting(class_of(method), names, constants).validate(), parameters)
        return ClaimedFactor(subject, read_number(document["claim"], "the claim"), part_of(document, "per", str))
