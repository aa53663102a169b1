"""One step, and the epoch that sums it."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace

from ...guarantees.obligations import BOUND, STEP, Schedule
from ...kernel.algebra import Vector, squared
from ...kernel.space import Analysis
from ...language.errors import Rejected
from ...language.numbers import Exact, Number
from ...methods.svrg_plus import FORMULAS
from ...proofs.recursion import Formulas, evaluate
from ..argument import Chain, Lemma, Let, ProofStep, Record
from ..domain import Symbols


def lemmas(domain: Symbols, formulas: Formulas) -> Iterator[Lemma]:
    v = domain.names
    slack, room = 1 - v.eta * v.L * (v.batch + 4) / v.batch, 1 - v.eta * v.L
    yield Lemma(
        "The weights are positive",
        r"The limit on $\eta$ keeps both denominators positive, and makes $q \le 1/2$.",
        [
            Chain(0, slack, room, last="<"),
            Chain(0, slack / room, 1 - 2 * v.q, last="="),
            Chain(0, 1 - 2 * v.q, 1 - v.q, last="<"),
            *(Chain(0, weight, last="<") for weight in (v.theta, v.w)),
        ],
    )


def hypotheses(v: SimpleNamespace) -> list[Number]:
    """`verify` checks both: the mean is no rougher than its components, and a certificate may round θ up."""
    return [v.L - v.L_f, v.theta_bar - v.theta]


def steps(f: Analysis, v: SimpleNamespace, points: Mapping[str, Vector], let: Let) -> Iterator[ProofStep]:
    x, x_snap, x_next, best = (points[name] for name in ("x", "x_snap", "x+", "x*"))
    fi, eta, room = f.component(1), v.eta, 1 - v.eta * v.L

    u = let("u", f.grad(x))
    move = let("p", x_next - x)
    noise = let(r"\xi_1", fi.grad(x) - fi.grad(best) - u)
    noise_snap = let(r"\xi_2", fi.grad(x_snap) - fi.grad(best) - f.grad(x_snap))
    xi = let(r"\xi", noise - noise_snap)
    gap, gap_snap, gap_next = f.gap(x), f.gap(x_snap), f.gap(x_next)
    D, D_next = let("D", squared(x - best)), let("D^+", squared(x_next - best))
    P, P_next = let("P", v.theta * gap + v.w * D), let("P^+", v.theta * gap_next + v.w * D_next)

    yield ProofStep(
        "Smoothness",
        r"The step is $p = -\eta(u + \xi)$, where the noise $\xi$ has mean zero. Bound $f$ at its end.",
        gap_next,
        gap + u @ move + v.L / 2 * squared(move),
        {"descent(x+,x)": 1},
        [((v.L - v.L_f) / 2, move)],
    )
    yield ProofStep(
        "Convexity",
        r"The tangent at $x$ lies below $f$ at $x^*$, which removes $\Delta(x)$.",
        gap_next,
        u @ (x_next - best) + v.L / 2 * squared(move),
        {"Smoothness": 1, "convexity(x*,x)": 1},
    )
    ahead = gap_next + D_next / (2 * eta)
    yield ProofStep(
        "The three-point identity",
        r"Put $u = -p/\eta - \xi$ and use $2\langle p, x^+ - x^*\rangle = D^+ - D + \|p\|^2$. The noise is orthogonal "
        r"to $x - x^*$, but not to $p$, which was computed from it.",
        ahead,
        D / (2 * eta) - xi @ move - room / (2 * eta) * squared(move),
        {"Convexity": 1},
    )
    yield ProofStep(
        "Young's inequality",
        r"Complete the square in $p$.",
        ahead,
        D / (2 * eta) + eta / room / 2 * squared(xi),
        {"The three-point identity": 1},
        [(room / (2 * eta), move + eta / room * xi)],
    )
    yield ProofStep(
        "The variance",
        r"Each half of the noise is bounded by a gap, because each component is convex and smooth.",
        v.batch * squared(xi),
        4 * v.L * (gap + gap_snap),
        {"component-interpolation[i](x,x*)": 2, "component-interpolation[i](x_snap,x*)": 2},
        [(v.batch, noise + noise_snap), (2, u), (2, f.grad(x_snap))],
    )
    yield ProofStep(
        "Remove the noise",
        r"The weight that the two gaps receive is what defines $q$.",
        ahead,
        D / (2 * eta) + v.q * (gap + gap_snap),
        {"Young's inequality": 1, "The variance": eta / room / (2 * v.batch)},
    )
    yield ProofStep(
        "One step",
        r"Divide by $1 - q$. Since $1/(1 - q) = 1 + \theta$, all but $\Delta(x^+)$ and $\Delta(\tilde{x})$ is a "
        r"change in $P$.",
        P_next + gap_next,
        P + v.theta * gap_snap,
        {"Remove the noise": 1 / (1 - v.q)},
    )
    yield ProofStep("P is non-negative", r"Both of its weights are positive.", 0, P, squares=[(v.w, x - best)])


def conclude(record: Record, v: SimpleNamespace) -> None:
    schedule = Schedule.constant({"gap(x)": v.theta, "|x-x*|^2": v.w})
    obligations = record.claim.obligations({"theta": v.theta_bar}, schedule)
    if not (record.domain.is_nonnegative(v.share) and record.domain.is_zero(v.count * v.share - 1)):
        raise Rejected("the weights of the snapshot are not those of a mean", "Jensen", v.count * v.share - 1)
    record.discharge(obligations, {STEP: {"One step": 1}, BOUND: {"P is non-negative": 1}}, {"θ": v.theta})


def row(known: Mapping[str, Exact], k: int) -> dict[str, float]:
    values = evaluate(FORMULAS, known)
    return {name: float(getattr(values, name)) for name in FORMULAS}
