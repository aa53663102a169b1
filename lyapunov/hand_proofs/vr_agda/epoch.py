"""From k = 0 to every k, and from one step to a restart."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace

from ...guarantees.obligations import Kind, Obligation, Schedule, weighted
from ...language.numbers import Exact, Number
from ...methods import vr_agda as recursion
from ...proofs.recursion import Formulas, evaluate
from ..argument import Chain, Lemma, Record
from ..domain import Symbols


def lemmas(domain: Symbols, formulas: Formulas) -> Iterator[Lemma]:
    v = domain.names

    def at(label: str, c: Number, d: Number) -> SimpleNamespace:
        there = vars(evaluate(formulas, vars(v) | {"c": c, "d": d}))
        return SimpleNamespace(**{n: domain.define(f"{n}({label})", there[n]) for n in ("c_k", "d_k", "m1", "m2")})

    yield Lemma(
        "The weights are non-negative",
        r"Let $c, d \ge 0$. By the limit on $\beta$ the factor $\varphi_1$ is non-negative, and the weights are sums "
        r"and products of non-negative numbers.",
        [Chain(0, 1 - v.mu_y * v.beta, v.phi1), *(Chain(0, number) for number in (v.phi2, v.phi3, v.c_k, v.d_k))],
        r"By induction from $c_N = d_N = 0$, this holds at every $k$.",
    )
    raised = at(r"z+\delta", v.c + v.delta_c, v.d + v.delta_d)
    shift, origin = at(r"\delta", v.delta_c, v.delta_d), at("0", 0, 0)
    yield Lemma(
        "The recursion is affine",
        r"Read each formula as a function of $z = (c, d)$, and let $\delta$ be another pair of non-negative numbers.",
        [
            Chain(raised.c_k - v.c_k, shift.c_k - origin.c_k, last="="),
            Chain(raised.d_k - v.d_k, shift.d_k - origin.d_k, last="="),
        ],
        r"So $c_0$ and $d_0$ take only $O(\log(N))$ products of matrices.",
    )
    yield Lemma(
        "γ is reached at k = 0",
        r"Multiplied out, each of these differences has no negative coefficient.",
        [Chain(v.c_k, raised.c_k), Chain(v.d_k, raised.d_k), Chain(raised.m1, v.m1), Chain(raised.m2, v.m2)],
        r"The first step back from $z = 0$ cannot lower $z$, so by induction no step does. Hence $m_1$ and $m_2$ are "
        r"least at $k = 0$: if they are at least $\gamma$ there, they are so at every $k$.",
    )


def hypotheses(v: SimpleNamespace) -> list[Number]:
    """`verify` checks the first two at k = 0, and the lemmas carry them to every k. ℓ is min(1, λ)."""
    return [v.m1 - v.gamma, v.m2 - v.gamma, 1 - v.ell, v.lam - v.ell]


def conclude(record: Record, v: SimpleNamespace) -> None:
    """One symbolic k stands for every step from 0 to N − 1."""
    now, after, last = (
        {"A": 1, "B": v.lam, "|x_snap-x|^2": c, "|y_snap-y|^2": d} for c, d in ((v.c_k, v.d_k), (v.c, v.d), (0, 0))
    )
    schedule = Schedule({"k": (now, {term: after[term] - now[term] for term in now})}, {"k": now, "N": last})
    # A restart needs only E R_(k+1) ≤ R_k − γV, which says nothing of the last iterate.
    obligations = record.claim.obligations({"gamma": 0, "lower": v.ell}, schedule)
    obligations[Obligation(Kind.STEP, "k")] += weighted(now, record.claim.ledger.reset, -v.gamma)
    uses: dict[Obligation, dict[str, Number]] = {
        Obligation(Kind.STEP, "k"): {"One step": 1},
        Obligation(Kind.HANDOVER, "k"): {"R bounds V": 1},
        Obligation(Kind.HANDOVER, "N"): {},
        Obligation(Kind.BOUND, "k"): {"R bounds V": 1, "V bounds the gaps": 1},
        Obligation(Kind.BOUND, "N"): {"V bounds the gaps": 1},
    }
    record.discharge(obligations, uses, {"γ": v.gamma, "the potential's lower bound": v.ell})


def row(known: Mapping[str, Exact], k: int) -> dict[str, float]:
    """φ1 is too close to 1 for a float, so its distance from 1 is given."""
    if k == known["N"]:
        return {"c_k": 0.0, "d_k": 0.0}
    v = recursion.enclosed_row(known, k)
    values = {"c_k": v.c_k, "d_k": v.d_k, "1-phi1": 1 - v.phi1, "phi2": v.phi2, "phi3": v.phi3, "m1": v.m1, "m2": v.m2}
    floats = {name: float(interval.a) for name, interval in values.items()}
    return floats | {"m_k": min(floats["m1"], floats["m2"])}
