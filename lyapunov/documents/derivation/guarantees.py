"""Each guarantee in words: how the method runs, what is asked of one step, and how the steps chain into a theorem."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from sympy import Symbol

from ...guarantees.catalogue import (
    AVERAGED,
    CONSTANT_NOISE,
    DIMINISHING,
    GROWING,
    MEAN_OVER_EPOCHS,
    MEAN_OVER_STEPS,
    PER_EPOCH,
    PER_RESTART,
    PER_STEP,
    RESTARTABLE,
    row_of,
)
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Guarantee
from ...guarantees.obligations import Kind, Obligation
from ...language.declarations import Estimate
from ..printer.formulas import Pieces, relation
from ..printer.names import point_tex
from ..printer.oracle import PrintingOracle
from ..printer.sums import Sum

Sides = dict[Kind, tuple[str, str]]


def assigned(moves: Mapping[str, str]) -> str:
    """All at once, so that each new value is made from the old state."""
    shape = "({})" if len(moves) > 1 else "{}"
    return r" \leftarrow ".join(shape.format(", ".join(side)) for side in (moves, moves.values()))


class Wording:
    """That of a linear rate for each step. The others override what differs."""

    potential: ClassVar[str] = "V"
    first_potential: ClassVar[str | None] = "V_0"  # what the theorem needs a bound on, unless an obligation gives one
    scalable: ClassVar[bool] = True  # whether any multiple of the potential proves the same
    shown: ClassVar[tuple[str, ...]] = ("gamma",)  # the fields of the guarantee that the theorem names
    when: ClassVar[str] = "after $k$ steps"

    def __init__(self, claim: Claim) -> None:
        self.claim, self._f = claim, PrintingOracle(claim.trace)

    @property
    def runs(self) -> str:
        return "The method repeats this step."

    @property
    def chaining(self) -> str:
        return r"Apply the step $k$ times, and then bound $Q$ by the potential."

    def _sides(self, k: str, following: str) -> Sides:
        return {Kind.STEP: ("V^{+}", r"(1 - \gamma) V"), Kind.BOUND: (r"\ell Q", "V")}

    def sides(self, obligation: Obligation) -> tuple[str, str]:
        """The smaller and the larger side."""
        k = obligation.k
        return self._sides(f"{k}", f"{k + 1}" if isinstance(k, int) else f"{k}+1")[obligation.kind]

    def conclusion(self, start: Sum) -> list[Pieces]:
        """`start` bounds V_0/ℓ."""
        return [self._bounded("k", start.after(r"(1 - \gamma)^{k}"))]

    def _expected(self, quantity: Sum) -> Sum:
        step = self.claim.step
        return quantity.after(r"\mathbb{E}") if step.samples or step.paths[1:] else quantity

    def _bounded(self, index: str, bound: Sum) -> Pieces:
        return relation(self._expected(self._f.quantity(self.claim.quantity, index)).pieces, "≤", bound.pieces)


_FLOOR = r"\frac{\mathrm{noise}}{\gamma\ell}"


class _ConstantNoise(Wording):
    scalable = False
    shown = ("gamma", "noise", "lower")

    @property
    def chaining(self) -> str:
        return super().chaining + r" The noise adds up as a geometric series with ratio $1 - \gamma$."

    def _sides(self, k: str, following: str) -> Sides:
        return super()._sides(k, following) | {Kind.STEP: ("V^{+}", r"(1 - \gamma) V + \mathrm{noise}")}

    def conclusion(self, start: Sum) -> list[Pieces]:
        return [self._bounded("k", start.after(r"(1 - \gamma)^{k}") + Sum.of(_FLOOR))]


class _Diminishing(_ConstantNoise):
    @property
    def runs(self) -> str:
        return r"The method repeats this step, with $t = t_k = 2/(2 + \gamma k)$ at step $k$."

    @property
    def chaining(self) -> str:
        return (
            r"Let $M = \max(V_0, 2\,\mathrm{noise}/\gamma)$. If $\mathbb{E}V_k \le t_k M$, the step gives "
            r"$\mathbb{E}V_{k+1} \le t_k (1 - \gamma t_k/2) M$, which is at most $t_{k+1} M$."
        )

    def _sides(self, k: str, following: str) -> Sides:
        return super()._sides(k, following) | {Kind.STEP: ("V^{+}", r"(1 - \gamma t) V + t^2\,\mathrm{noise}")}

    def conclusion(self, start: Sum) -> list[Pieces]:
        *first, last = start.pieces
        larger = Sum.of(*first, last + ",", rf"2{_FLOOR}\Bigr)")
        return [self._bounded("k", larger.after(r"\frac{2}{2 + \gamma k}\max\Bigl("))]


class _PerEpoch(Wording):
    potential = "R_k"
    when = "after $k$ steps in all"

    @property
    def runs(self) -> str:
        method, f = self.claim.method, self._f
        iterates = tuple(map(f.point, method.iterates.values()))
        moves = {point_tex(name): point_tex(source) for name, source in method.snapshots.items()}
        moves |= {point_tex(name): f.gradient(method.block(name), iterates).tex for name in method.named(Estimate)}
        return rf"An epoch sets ${assigned(moves)}$, and then takes $N$ steps."

    @property
    def chaining(self) -> str:
        return (
            r"An epoch begins with $R_0 = V$, each of its steps shrinks $\mathbb{E}R_k$ by $1 - \gamma$, and "
            r"$V \le R_N$ hands the result to the next epoch. At every step the potential bounds $Q$."
        )

    def _sides(self, k: str, following: str) -> Sides:
        now = f"R_{{{k}}}"
        step = (f"R_{{{following}}}", rf"(1 - \gamma) {now}")
        return {Kind.STEP: step, Kind.BOUND: (r"\ell Q", now), Kind.HANDOVER: ("V", now)}


class _Restarts(_PerEpoch):
    """A proof that bounds the last iterate shows both variants."""

    when = "after $J$ restarts"

    @property
    def runs(self) -> str:
        restart = (
            " A restart is $T$ epochs, after which the method starts again from one of the $NT$ points at which a step "
            "began, drawn uniformly."
        )
        return super().runs + restart + " The variant last-iterate never restarts." * self._bounds_last_iterate

    @property
    def _bounds_last_iterate(self) -> bool:
        return self.claim.proof.bounds_last_iterate

    @property
    def chaining(self) -> str:
        last_iterate = super().chaining + r" For restarts, $V \le R_k$ weakens the step. "
        return last_iterate * self._bounds_last_iterate + (
            r"Add $\mathbb{E}R_{k+1} \le \mathbb{E}R_k - \gamma\,\mathbb{E}V$ over the $NT$ steps of a restart. The "
            r"sum telescopes, since an epoch begins with $R_0 = V$ and ends with $R_N \ge V \ge 0$. So the values of "
            r"$\mathbb{E}V$ at the $NT$ points add up to at most $V_0/\gamma$. A uniform draw takes their mean, which "
            r"gives $\mathbb{E}V \le V_0/(NT\gamma)$."
        )

    def conclusion(self, start: Sum) -> list[Pieces]:
        restarted = self._bounded("J", start.after(r"(NT\gamma)^{-J}"))
        if not self._bounds_last_iterate:
            return [restarted]
        return [restarted, [r"\mbox{and after }k\mbox{ steps with no restart,}"], *super().conclusion(start)]


class _MeanSnapshot(Wording):
    potential = "P"
    scalable = False
    when = "after $s$ epochs"
    _JENSEN = (
        r"Add the step over epoch $s$, so that $P$ telescopes, and divide by the number of steps. Since $\Delta$ is "
        r"convex, Jensen's inequality puts the gap of the next snapshot below the mean of the gaps. "
    )

    @property
    def _snapshot(self) -> str:
        return point_tex(next(iter(self.claim.method.snapshots)))

    def _sides(self, k: str, following: str) -> Sides:
        stale = rf"\Delta({self._snapshot})"
        step = ("P^{+} + Q^{+}", rf"P + \theta {stale}")
        return {Kind.STEP: step, Kind.BOUND: ("0", "P"), Kind.START: ("P_0", r"N (1 - \gamma - \theta) Q_0")}

    def _snapshot_bounded(self, bound: Sum) -> list[Pieces]:
        return [relation([rf"\mathbb{{E}}\,\Delta({{{self._snapshot}}}_{{s}})"], "≤", bound.pieces)]


class _Growing(_MeanSnapshot):
    first_potential = "P_0"
    shown = ("theta",)

    @property
    def runs(self) -> str:
        return (
            r"Epoch $s$ takes $m_s$ steps, for any $m_0$ and $m_{s+1} = \lceil\mathrm{growth}\cdot m_s\rceil$. The "
            f"snapshot ${self._snapshot}$ is the start at first, and after each epoch the mean of its new iterates. "
            "The next epoch goes on from the last iterate, not from the snapshot."
        )

    @property
    def chaining(self) -> str:
        return self._JENSEN + (
            rf"Let $V_s = \Delta({{{self._snapshot}}}_s) + P_s/(\theta m_s)$ as epoch $s$ begins. Then "
            rf"$\Delta({{{self._snapshot}}}_{{s+1}}) + P_{{s+1}}/m_s$ is at most $\theta V_s$ in expectation. In "
            r"$V_{s+1}$ the weight of $P_{s+1}$ is $m_s/(\theta m_{s+1})$ times what it is here, so "
            r"$\mathbb{E}V_{s+1} \le \max(\theta, m_s/m_{s+1})\,V_s$."
        )

    def conclusion(self, start: Sum) -> list[Pieces]:
        first = self._f.quantity("gap", "0") + start / (Symbol("theta") * Symbol("m0"))
        return self._snapshot_bounded(first.after(r"\max(\theta, 1/\mathrm{growth})^{s}"))


class _Averaged(_MeanSnapshot):
    first_potential = None

    @property
    def runs(self) -> str:
        return (
            f"An epoch starts the method afresh from the snapshot ${self._snapshot}$, which is the start at first, and "
            "takes $N$ steps. The next snapshot is the mean of the $N$ new iterates."
        )

    @property
    def chaining(self) -> str:
        return self._JENSEN + (
            r"With $P \ge 0$ at the end, that gap is at most $\theta Q_0 + P_0/N \le (1 - \gamma) Q_0$ in expectation, "
            "where $Q_0$ is the gap as the epoch begins."
        )

    def conclusion(self, start: Sum) -> list[Pieces]:
        return self._snapshot_bounded(self._f.quantity("gap", "0").after(r"(1 - \gamma)^{s}"))


class _MeanOverSteps(Wording):
    first_potential = None
    scalable = False
    shown = ("constant", "noise")
    when = "over any number $K$ of steps"

    @property
    def chaining(self) -> str:
        return r"Add the step $K$ times. The potential telescopes, and is not negative at the end. Divide by $K$."

    @property
    def _start(self) -> Sum:
        return self._f.quantity(self.claim.guarantee.labels["start"], "0")

    @property
    def _at_new_iterates(self) -> bool:
        return self.claim.guarantee.labels["iterates"] == "new"

    @property
    def _noise(self) -> Sum:
        return Sum.of(r"\mathrm{noise}") * int("noise" in self.claim.guarantee.searched)

    def _sides(self, k: str, following: str) -> Sides:
        return self._mean_sides("V", "V^{+}")

    def _mean_sides(self, now: str, following: str) -> Sides:
        step = (following + (" + Q^{+}" if self._at_new_iterates else " + Q"), (Sum.of(now) + self._noise).tex)
        start = ("V_0", self._start.after("C").tex)
        return {Kind.STEP: step, Kind.BOUND: ("0", now), Kind.HANDOVER: ("V", now), Kind.START: start}

    def conclusion(self, start: Sum) -> list[Pieces]:
        steps = r"\sum_{k=1}^{K}" if self._at_new_iterates else r"\sum_{k=0}^{K-1}"
        mean = self._expected(self._f.quantity(self.claim.quantity, "k")).after(r"\frac{1}{K}" + steps)
        return [relation(mean.pieces, "≤", (self._start.after(r"\frac{C}{K}") + self._noise).pieces)]


class _MeanOverEpochs(_MeanOverSteps, _PerEpoch):
    @property
    def chaining(self) -> str:
        return super().chaining + r" A new epoch does not break the sum, since it begins with $R_0 = V \le R_N$."

    def _sides(self, k: str, following: str) -> Sides:
        return self._mean_sides(f"R_{{{k}}}", f"R_{{{following}}}")


WORDINGS: dict[Guarantee, type[Wording]] = {
    PER_STEP: Wording,
    CONSTANT_NOISE: _ConstantNoise,
    DIMINISHING: _Diminishing,
    PER_EPOCH: _PerEpoch,
    RESTARTABLE: _Restarts,
    PER_RESTART: _Restarts,
    GROWING: _Growing,
    AVERAGED: _Averaged,
    MEAN_OVER_STEPS: _MeanOverSteps,
    MEAN_OVER_EPOCHS: _MeanOverEpochs,
}


def wording_of(claim: Claim) -> Wording:
    return WORDINGS[row_of(claim.guarantee)](claim)
