"""A guarantee in words: how the method runs, what is asked of one step, and how the steps chain into a theorem."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy
from sympy import Symbol

from ...certificates.wording import first_bounded
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Chaining, Guarantee
from ...guarantees.obligations import Kind, Obligation
from ...language.declarations import Table
from ..blocks import Block, Display, paragraph
from ..printer.expressions import SCALE, to_sympy
from ..printer.formulas import Pieces, listed, relation, tex
from ..printer.names import point_tex
from ..printer.oracle import PrintedTable, PrintingOracle
from ..printer.sums import TexSum

_FIELDS = {name: Symbol(name) for name in ("gamma", "theta", "noise", "lower", "upper", "constant", "N", "T", "growth")}
_START = Symbol("start")


def assigned(moves: Mapping[str, str]) -> str:
    """All at once, so that each new value is made from the old state."""
    shape = "({})" if len(moves) > 1 else "{}"
    return r" \leftarrow ".join(shape.format(", ".join(side)) for side in (moves, moves.values()))


class Wording:
    """Of the claim's guarantee, or of a weaker one."""

    def __init__(self, claim: Claim, guarantee: Guarantee | None = None) -> None:
        self.claim, self.guarantee, self._f = claim, guarantee or claim.guarantee, PrintingOracle(claim.trace)
        self._contracts = self.guarantee.chaining is Chaining.CONTRACT
        self._averages = self.guarantee.chaining is Chaining.AVERAGE
        self._snapshot = point_tex(next(iter(claim.method.snapshots), "x"))
        # What the theorem needs a bound on, unless an obligation gives one.
        self.first_potential = "V_0" if self._contracts else "P_0" if self.guarantee.grows else None
        self.symbols = dict(_FIELDS)
        if any(operator.symbol == tex(_FIELDS["constant"]) for operator in self._f.operators):
            self.symbols["constant"] = Symbol(r"\mathrm{constant}")
        # With epochs k counts the steps of one, so those of a run need another letter.
        self.count = ("K" if self._contracts else "J") if self.guarantee.varies else "k"

    @property
    def shown(self) -> list[str]:
        """The fields of the guarantee that the theorem names."""
        noise = ["noise", "lower"] if self._contracts else ["noise"]
        return [self.guarantee.rate, *noise] if self.guarantee.noisy else [self.guarantee.rate]

    def potential(self, k: object = "k") -> str:
        index = f"_{{{str(k).replace(' ', '')}}}" if self.guarantee.varies or self.guarantee.counter else ""
        return ("R" if self.guarantee.varies else "P" if self._averages else "V") + index

    def after_a_step(self, symbol: str) -> TexSum:
        return TexSum.of(symbol + "^{+}").expected(self._f.is_random)

    def potential_blocks(self, definitions: list[Pieces], end: object = "N") -> Iterator[Block]:
        """`definitions` are those of the potential, and then of its numbers."""
        yield paragraph(f"The proof follows a potential ${self.potential()}$ and the quantity $Q$. Let")
        yield Display(listed([relation(["Q"], "=", self._f.quantity(self.claim.quantity).pieces), *definitions]))
        if measures := list(self._measures(" ".join(piece for pieces in definitions for piece in pieces))):
            yield paragraph("where")
            yield Display(measures)
        if self.guarantee.varies:
            yield paragraph(
                rf"Here $k = 0, \dots, {end}$ counts an epoch's steps, and $V$ is what $R_0$ would be if one "
                "began at this state."
            )

    def _measures(self, potential: str) -> Iterator[Pieces]:
        """The formula of each spread and variance. A spread with no point named is at the solution."""
        f, fi = self._f, self._f.component(1)
        anywhere = [TexSum.of(symbol) for symbol in "uv"[: len(f.optima)]]
        for table in (PrintedTable(f, name) for name in self.claim.method.named(Table)):
            error = table[fi] - table.entry_at(fi, *anywhere)
            yield relation(table.spread(*anywhere).pieces, "=", (error @ error).after(r"\frac{1}{n}\sum_{i}").pieces)
            at_rest = rf"\mathrm{{spread}}({', '.join(each.tex for each in (table.whole, *f.optima))})"
            yield relation(table.spread(*f.optima).pieces, "=", [at_rest])
        if r"\mathrm{Var}" in potential:
            yield [r"\mathrm{Var}_{i}(u_i) = \mathbb{E}\,\Vert u_i - \mathbb{E}\,u_i\Vert^{2}"]

    def sides(self, obligation: Obligation, whole: str = "V") -> tuple[TexSum, TexSum]:
        """The smaller and the larger side. `whole` is the potential as an epoch or a run begins."""
        numbers = self.guarantee.inequality(self.symbols, SCALE if self.guarantee.diminishing else 1)
        position = "k" if obligation.k is None else obligation.k
        k = Symbol(position) if isinstance(position, str) else position
        whole = "P" if self._averages else whole
        now, after, quantity = TexSum.of(self.potential(k)), self.after_a_step(self.potential(k + 1)), TexSum.of("Q")
        stale = self._f.gap(TexSum.of(self._snapshot))
        bounded = quantity * numbers.lower
        if self.guarantee.counter:
            is_new = self.guarantee.iterates == "new"
            bounded = TexSum.of("Q^{+}" if is_new else "Q") * self.weight(k + 1 if is_new else k)
        return {
            Kind.STEP: (
                after + self.after_a_step("Q") * numbers.ahead + quantity * numbers.now,
                now * (1 - numbers.gain) + stale * numbers.stale + TexSum.of() * numbers.noise,
            ),
            Kind.BOUND: (bounded, now),
            Kind.HANDOVER: (TexSum.of(whole), now),
            Kind.START: (TexSum.of(whole + "_0"), self._f.quantity(self.claim.start, "0") * numbers.start),
        }[obligation.kind]

    def premise(self, has_a_start: bool) -> str:
        """What the obligations are stated for, and their notation."""
        step = ", and any $k$ at which an epoch takes a step" if self.guarantee.varies else ""
        given = r", and $\mathbb{E}$ is the expectation given the present one" if self._f.is_random else ""
        first = "$P_0$ the potential as the method starts" if self._averages else "$V_0$ the potential as a run begins"
        then = f"With {first}," if has_a_start else "Then"
        return f"Take any state{step}. The mark $+$ is for the next state{given}. {then}"

    @property
    def runs(self) -> str:
        guarantee, snapshot = self.guarantee, self._snapshot
        if guarantee.grows:
            return (
                r"Epoch $s$ takes $m_s$ steps, for any $m_0$ and $m_{s+1} = \lceil\mathrm{growth}\cdot m_s\rceil$. The "
                f"snapshot ${snapshot}$ is the start at first, and after each epoch the mean of its new iterates. "
                "The next epoch goes on from the last iterate, not from the snapshot."
            )
        if self._averages:
            return (
                f"An epoch starts the method afresh from the snapshot ${snapshot}$, which is the start at first, and "
                "takes $N$ steps. The next snapshot is the mean of the $N$ new iterates."
            )
        if self.claim.method.counters:
            theta = r" Here $\theta_0 = 1$ and $\theta_{k+1} = (1 + \sqrt{1 + 4\theta_k^2})/2$."
            return r"The method takes this step for $k = 0, 1, \dots$" + (
                theta if self.claim.method.counters != ["k"] else ""
            )
        if not guarantee.has_length:
            scaled = r", with $t = t_k = 2/(2 + \gamma k)$ at step $k$" if guarantee.diminishing else ""
            return f"The method repeats this step{scaled}."
        epoch = rf"An epoch sets ${assigned(self._f.beginning(self.claim.step.renewal))}$, and then takes $N$ steps."
        restart = (
            "A restart is $T$ epochs, after which the method starts again from one of the $NT$ points at which a step "
            "began, drawn uniformly. The variant last-iterate never restarts."
        )
        return f"{epoch} {restart}" if guarantee.has_restarts else epoch

    @property
    def when(self) -> str:
        if self.guarantee.follows_a_run:
            return (
                rf"after any $k \ge {first_bounded(self.claim)}$ steps" if self.guarantee.counter else "after $K$ steps"
            )
        if not self._contracts:
            return "after $s$ epochs" if self._averages else "over any number $K$ of steps"
        steps = "after $K$ steps in all" if self.guarantee.varies else "after $k$ steps"
        return "after $J$ restarts" if self.guarantee.has_restarts else steps

    def conclusion(self, start: TexSum) -> list[Pieces]:
        """Where a `first_potential` is chained, `start` bounds it, over ℓ. Else the bound is a multiple of `start`."""
        guarantee, f, quantity = self.guarantee, self._f, self.claim.quantity
        span, k = guarantee.span(_FIELDS) or 1, self.count
        if guarantee.follows_a_run:
            error = f.quantity(quantity, "K" if guarantee.variant == "horizon" else "k").expected(f.is_random)
            error = error.after(r"\min_{k \le K}") if guarantee.variant == "best-iterate" else error
            return [relation(error.pieces, "≤", self.run_bound(start).pieces)]
        if self._averages:
            first = f.quantity(quantity, "0") + start / (_FIELDS["theta"] * Symbol("m0")) if guarantee.grows else start
            return [self._bounded(f.gap(TexSum.of(f"{{{self._snapshot}}}_{{s}}")), guarantee, Symbol("s"), first)]
        if not self._contracts:
            steps = rf"\sum_{{{k}=1}}^{{K}}" if guarantee.iterates == "new" else rf"\sum_{{{k}=0}}^{{K-1}}"
            return [
                self._bounded(f.quantity(quantity, k), guarantee, Symbol("K") / span, start, r"\frac{1}{K}" + steps)
            ]
        last = self._bounded(f.quantity(quantity, k), replace(guarantee, period="step"), Symbol(k) / span, start)
        if not guarantee.has_restarts:
            return [last]
        restarted = self._bounded(f.quantity(quantity, "J"), replace(guarantee, period="restart"), Symbol("J"), start)
        also = [[rf"\mbox{{and after }}{k}\mbox{{ steps with no restart,}}"], last]
        return [restarted, *also] if self.claim.proof.bounds_last_iterate else [restarted]

    def weight(self, count: sympy.Expr) -> sympy.Expr:
        """That of the quantity after `count` steps."""
        by_theta = Symbol(rf"\theta_{{{tex(count - 1)}}}")
        numbers = {name: to_sympy(number) for name, number in self.claim.bounds.items()}
        return self.guarantee.weight(numbers, count if self.guarantee.counter == "k" else by_theta)

    def run_bound(self, start: TexSum) -> TexSum:
        weight = self.weight(Symbol("k")) if self.guarantee.counter else 1
        return start * (self.symbols["constant"] / weight) + TexSum.of() * self.guarantee.floor(self.symbols)

    def _bounded(
        self, error: TexSum, guarantee: Guarantee, periods: sympy.Expr, start: TexSum, mean: str = ""
    ) -> Pieces:
        """The guarantee's own `bound`, on symbols. A contraction's is divided by ℓ, and so is its noise."""

        def larger(*numbers: sympy.Expr) -> Symbol:
            written = (start.tex if number == _START else tex(number) for number in numbers)
            return Symbol(rf"\max\Bigl({', '.join(written)}\Bigr)")

        def power(base: sympy.Expr, exponent: sympy.Expr) -> Symbol:
            base, exponent = (1 / base, -exponent) if base.is_Mul else (base, exponent)
            return Symbol((tex(base) if base.is_Symbol else f"({tex(base)})") + f"^{{{tex(exponent)}}}")

        noise = _FIELDS["noise"] / (_FIELDS["lower"] if self._contracts else 1) if guarantee.noisy else 0
        bound = guarantee.bound(self.symbols | {"noise": noise}, periods, _START, larger, power)
        factor, rest = bound.coeff(_START), TexSum.of() * bound.subs(_START, 0)
        error = error.expected(self._f.is_random)
        left = error.after(mean) if mean else error
        return relation(left.pieces, "≤", (start.after(tex(factor)) + rest if factor else rest).pieces)

    @property
    def chaining(self) -> str:
        """Why the theorem follows from the obligations."""
        by_chaining = {Chaining.CONTRACT: _contract, Chaining.TELESCOPE: _telescope, Chaining.AVERAGE: _average}
        if self.guarantee.counter:
            return rf"By the step, ${TexSum.of('V_k').expected(self._f.is_random).tex} \le V_0$ for every $k$."
        return by_chaining[self.guarantee.chaining](self)


def _contract(wording: Wording) -> str:
    guarantee = wording.guarantee
    if guarantee.diminishing:
        level = r"\max(V_0, 2\,\mathrm{noise}/\gamma)" if guarantee.noisy else "V_0"
        return (
            rf"Let $M = {level}$. If $\mathbb{{E}}V_k \le t_k M$, the step gives "
            r"$\mathbb{E}V_{k+1} \le t_k (1 - \gamma t_k/2) M$, which is at most $t_{k+1} M$."
        )
    steps = r"Apply the step $k$ times, and then bound $Q$ by the potential."
    if guarantee.varies:
        steps = (
            r"An epoch begins with $R_0 = V$, each of its steps shrinks $\mathbb{E}R_k$ by $1 - \gamma$, and "
            r"$V \le R_N$ hands the result to the next epoch. At every step the potential bounds $Q$."
        )
    if guarantee.noisy:
        return steps + r" The noise that each step adds sums to a geometric series with ratio $1 - \gamma$."
    if not guarantee.has_restarts:
        return steps
    restarts = (
        r"Add $\mathbb{E}R_{k+1} \le \mathbb{E}R_k - \gamma\,\mathbb{E}V$ over the $NT$ steps of a restart. The "
        r"sum telescopes, since an epoch begins with $R_0 = V$ and ends with $R_N \ge V \ge 0$. So the values of "
        r"$\mathbb{E}V$ at the $NT$ points add up to at most $V_0/\gamma$. A uniform draw takes their mean, which "
        r"gives $\mathbb{E}V \le V_0/(NT\gamma)$."
    )
    both = rf"{steps} For restarts, $V \le R_k$ weakens the step. {restarts}"
    return both if wording.claim.proof.bounds_last_iterate else restarts


def _telescope(wording: Wording) -> str:
    steps = "Add the step $K$ times. The potential telescopes, and is not negative at the end. Divide by $K$."
    epochs = r" A new epoch does not break the sum, since it begins with $R_0 = V \le R_N$."
    return steps + epochs if wording.guarantee.varies else steps


def _average(wording: Wording) -> str:
    jensen = (
        r"Add the step over epoch $s$, so that $P$ telescopes, and divide by the number of steps. Since $\Delta$ is "
        r"convex, Jensen's inequality puts the gap of the next snapshot below the mean of the gaps. "
    )
    if not wording.guarantee.grows:
        return jensen + (
            r"With $P \ge 0$ at the end, that gap is at most $\theta Q_0 + P_0/N \le (1 - \gamma) Q_0$ in expectation, "
            "where $Q_0$ is the gap as the epoch begins."
        )
    snapshot = point_tex(*wording.claim.method.snapshots)
    return jensen + (
        rf"Let $V_s = \Delta({{{snapshot}}}_s) + P_s/(\theta m_s)$ as epoch $s$ begins. Then "
        rf"$\Delta({{{snapshot}}}_{{s+1}}) + P_{{s+1}}/m_s$ is at most $\theta V_s$ in expectation. In "
        r"$V_{s+1}$ the weight of $P_{s+1}$ is $m_s/(\theta m_{s+1})$ times what it is here, so "
        r"$\mathbb{E}V_{s+1} \le \max(\theta, m_s/m_{s+1})\,V_s$."
    )
