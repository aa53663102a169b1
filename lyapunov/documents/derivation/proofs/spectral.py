"""The derivation of a spectral proof: the step in one mode, the backward recursion, and the weights that obey it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import cast

import sympy
from sympy import Symbol

from ....certificates.accounts import Account
from ....certificates.numbers import shorten
from ....guarantees.claim import Checked
from ....proofs.spectral.forms import Linear, triangle
from ....proofs.spectral.mode import Channel, Mode
from ....proofs.spectral.proof import Spectral
from ....proofs.spectral.spectrum import LeastSquares, RobustLeastSquares, spectrum_of
from ....search.spectral.evaluating import FloatProof
from ...blocks import Block, Display, environment, paragraph
from ...printer.formulas import DIGITS, Pieces, equation, listed, relation, rounded, tex
from ...printer.names import name_tex, point_tex
from ...printer.sums import TexSum
from ..algorithm import printed_step
from ..numbers import tables
from .certificate import ROWS, CertificateWriter, WeightTable

_MODES_OF_A_MINIMUM = (
    "The Hessian of $f$ is the same everywhere. A mode is one of its eigenvectors, and $t$ is the eigenvalue. Each "
    "vector is measured from the optimum, and has one coordinate in each mode. Modes with $t = 0$ affect nothing."
)
_MODES_OF_A_GAME = (
    r"Let $M$ have the rows $a_i/\sqrt{n}$. A mode is a pair of singular vectors of $M$, and $t$ is the square of the "
    r"singular value. Each vector is measured from the optimum. In a mode, $x$ stands for the coordinate of $Mx$, and "
    r"$y$ for that of $y/\sqrt{n}$. The part of $y$ outside the range of $M$ has modes with $t = 0$ and $x = 0$. The "
    r"part of $x$ that $M$ does not see affects nothing."
)
_WORDS = {LeastSquares: (r"f - \min f", _MODES_OF_A_MINIMUM), RobustLeastSquares: (r"A + \lambda B", _MODES_OF_A_GAME)}


class SpectralWriter(CertificateWriter):
    def __init__(self, checked: Checked) -> None:
        super().__init__(checked)
        claim, method = self.claim, self.claim.method
        self._floats, self._has_epochs = FloatProof(claim), claim.guarantee.has_length
        spectrum = spectrum_of({name: Symbol(name) for name in claim.setting.constants})
        step = printed_step(claim, self.notation)
        self._mode = Mode(step, spectrum, list(method.iterates), Symbol("t"), self._has_epochs)
        self._gap, self._modes = _WORDS[type(spectrum)]

    def start(self) -> TexSum:
        return self.f.quantity("gap", "0") * (Account(self.claim).upper / Fraction(self.claim.lower))

    def theorem(self) -> Iterator[Block]:
        yield from super().theorem()
        if self._has_epochs:
            yield paragraph(f"Here ${self.wording.count}$ is a multiple of $N$: the bound is for the ends of epochs.")

    def weight_table(self, count: int = ROWS) -> WeightTable:
        """Of (1 − γ)^(k − N)·P_k, which shrinks by 1 − γ at every step, in the slowest mode."""
        proof, gamma = self._floats, float(self.claim.bounds["gamma"])
        bounds = [f"p_{channel.number + 1}" for channel in self._mode.channels]
        rows = []
        for k in sorted(self.steps_shown(count)):
            grown = math.exp((k - proof.steps) * math.log1p(-gamma)) if self._has_epochs else 1.0
            form = proof.at(k if self._has_epochs else 1, proof.edges[0])
            row = {"k": k, **dict(zip(self._columns, (grown * form.diagonal()).tolist(), strict=True))}
            if k < proof.steps:
                row |= {name: grown * p for name, p in zip(bounds, proof.bounds(k), strict=True)}
            rows.append(row)
        terms = {name: f"({text})² in the mode t = sigma_min" for name, text in self._columns.items()}
        for name, channel in zip(bounds, self._mode.channels, strict=True):
            terms[name] = f"the noise of draw {channel.draw} in {channel.block}, in every mode at most"
        return WeightTable(rows, terms, [*self._columns, *bounds])

    @cached_property
    def _columns(self) -> dict[str, str]:
        """The coordinate that each column weighs: c_k and d_k those of the snapshots, and a1, a2, … the rest."""
        mode, columns = self._mode, {}
        for index, name in enumerate(mode.names, 1):
            slot = mode.state[name]
            is_snapshot = slot.source == mode.iterates[slot.block]
            label = {"x": "c_k", "y": "d_k"}[slot.block] if is_snapshot else ""
            origin = slot.source or (mode.iterates[slot.block] if slot.is_position else f"grad_{slot.block}")
            is_difference = name != origin and (slot.is_position or name in self.claim.step.renewal.result)
            columns[label if label and label not in columns else f"a{index}"] = (
                f"{name}-{origin}" if is_difference else name
            )
        return columns

    def _linear(self, form: Linear, channels: list[Channel]) -> Pieces:
        names = {index: f"z_{index + 1}" for index in range(self._mode.size)}
        names |= {channel.coordinate: f"xi_{channel.number + 1}" for channel in channels}
        return sum((TexSum.of(name_tex(names[i])) * sympy.factor(form[i]) for i in sorted(form)), TexSum()).pieces

    def potential(self) -> Iterator[Block]:
        mode, step = self._mode, self.claim.step
        origins = self.f.beginning(step.start) | self.f.beginning(step.renewal)
        less = {piece: f"{piece} - {origin}" for piece, origin in origins.items() if origin != "0"}
        yield paragraph(f"{self._modes} The state of one mode is the vector $z$, with")
        pieces = enumerate(map(point_tex, mode.names), 1)
        yield Display(listed([[f"z_{{{index}}} = {less.get(piece, piece)}"] for index, piece in pieces]))
        within = r"Here $k = 0, \dots, N$ counts the steps of an epoch." if self._has_epochs else "Here $N = 1$."
        yield paragraph(
            rf"The proof follows $R_k$, the sum over the modes of $z^{{\top}} P_k(t) z$. {within} The potential $V$ is "
            r"$R_N$. These are the entries of $P_N$, rounded, at the edges of the bands that cut the range of $t$:"
        )
        entries = {f"P_{{{j + 1},{i + 1}}}": (i, j) for i, j in triangle(mode.carried)}
        forms = {float(t): self._floats.at(self._floats.steps, t) for t in self._floats.edges}
        rows = [{"t": t} | {name: float(form[at]) for name, at in entries.items()} for t, form in forms.items()]
        yield from tables(rows)

    def proof(self) -> Iterator[Block]:
        yield from self.potential()
        yield from environment("proof", [*self._step(), *self._recursion(), *self._ends(), *self._check()])

    def _step(self) -> Iterator[Block]:
        yield paragraph("Each gradient is linear, so in one mode a step gives", "The step.")
        for branch in self._mode.branches:
            if self._mode.branches[1:]:
                yield paragraph(f"with probability ${tex(sympy.expand(branch.probability))}$,")
            after = [self._linear(form, branch.channels) for form in branch.after]
            yield Display([relation([f"z_{{{i}}}^{{+}}"], "=", pieces) for i, pieces in enumerate(after, 1)])
            if branch.channels:
                yield paragraph(
                    r"Each $\xi$ is the mode's coordinate of $G - \mathbb{E}G$, where $G$ is the random part of the "
                    r"difference of two gradients at one draw. The coordinate of $\mathbb{E}G$ is $m r$, and "
                    r"$\mathbb{E}\Vert G\Vert^2$ is at most the sum over the modes of $v r^2$. A squared coordinate is "
                    r"$w$ times the squared length in the mode. In turn,"
                )
            for channel in branch.channels:
                gradient, c = self._mode.gradients[channel.block], channel.number + 1
                numbers = {"m": gradient.mean, "v": gradient.moment, "w": gradient.stretch}
                named = [equation(f"{n}_{c}", sympy.expand(x)) for n, x in numbers.items()]
                residual = relation([f"r_{{{c}}}"], "=", self._linear(channel.residual, branch.channels))
                yield Display(listed([residual, *named]))

    def _recursion(self) -> Iterator[Block]:
        if self._mode.channels:
            yield paragraph(
                r"Put the step into $z^{\top} P_{k+1} z$, and take expectations, the last draw first. Each $\xi$ has "
                r"mean zero given the past, so its products with all that came before vanish. What is left is "
                r"$W\xi^2$, for a weight $W$ that depends on the mode. If $wW \le p$ in every mode, for a number "
                r"$p \ge 0$ that depends only on $k$, then with a mini-batch of $b$",
                "The recursion.",
            )
            yield Display([[r"\mathbb{E}\sum W\xi^2 \le \frac{1}{b}\sum (p\,v - W m^2)\,r^2."]])
            yield paragraph(
                r"Where one draw has several $\xi$, $W$ is a matrix, which must be below the diagonal one of the $p/w$."
            )
        yield paragraph(
            r"So $\mathbb{E}R_{k+1}$ is at most a sum over the modes of a form in $z$ alone. The weights are chosen "
            r"with $P_k(t)$ above that form, which gives $\mathbb{E}R_{k+1} \le R_k$. Every step is the same map, so "
            r"after $j$ steps from any state, $\mathbb{E}V \le R_{N-j}$."
        )

    def _ends(self) -> Iterator[Block]:
        claim, start = self.claim, " at the start of an epoch" if self._has_epochs else ""
        yield paragraph(f"In every mode{start}, the weights also give", "The rate.")
        bounds = [[r"R_0 \le (1 - \gamma)^N V"], [rf"{self._gap} \le V"]]
        ceiling = rf"V \le {rounded(shorten(claim.bounds['upper'], DIGITS, 1))}\,({self._gap})"
        meaning = f"The first is the rate, and the second carries it to the gap. As a run begins, ${ceiling}$."
        if claim.guarantee.has_restarts:
            bounds.append([r"R_0 + \gamma(R_1 + \dots + R_N) \le V"])
            meaning += (
                r" The third says that $\gamma$ times the sum of $\mathbb{E}V$ over an epoch's $N$ points is at most "
                r"what the epoch takes off $\mathbb{E}V$. Over $T$ epochs that telescopes, so a uniform draw from the "
                r"$NT$ points gives $\mathbb{E}V \le V_0/(NT\gamma)$."
            )
        yield Display(listed(bounds))
        yield paragraph(meaning)

    def _check(self) -> Iterator[Block]:
        witness = cast(Spectral, self.claim.proof).numbers
        knots = ", ".join(map(str, witness.schedule.knots))
        pieces = f" and in $k$ between the knots ${knots}$" if self._has_epochs else ""
        yield paragraph(
            f"On each band, $P_k(t)$ is a polynomial in $t${pieces}. The certificate lists its coefficients. Each "
            "condition above is then a matrix of polynomials, and the checker shows in exact fractions that each of "
            "its Bernstein coefficients is semidefinite. That covers every $t$ and every $k$.",
            "The check, which is computer-assisted.",
        )
        if self._has_epochs:
            table = self.weight_table(6)
            diagonal = ", ".join(f"${name_tex(name)}$" for name in self._columns)
            yield paragraph(
                rf"The sum $(1 - \gamma)^{{k-N}} R_k$ shrinks at the rate $m_k = \gamma$ in every step. In the slowest "
                rf"mode its matrix has the diagonal {diagonal}. These, and the $p$ on the same scale, are rounded:"
            )
            yield from tables(table.rows)
            yield self.figure("They are those of the slowest mode.")
