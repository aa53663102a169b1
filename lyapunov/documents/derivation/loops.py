"""Each outer loop in words: how it runs, what it asks of one step, and how the steps chain into a guarantee."""

from dataclasses import dataclass, replace

from ...guarantees.averaging import Growing
from ...guarantees.claim import Claim
from ...guarantees.epochs import PerEpoch, PerRestart, Restartable
from ...guarantees.steps import ConstantNoise, Diminishing, PerStep


@dataclass(frozen=True)
class Loop:
    """`obligations` holds the two sides of each of the kernel's, by the first word of its name."""

    runs: str
    potential: str
    obligations: dict[str, tuple[str, str]]
    chaining: str
    theorem: str
    guarantees: tuple[str, ...]


_STEPS = Loop(
    "The method repeats this step.",
    "V",
    {"step": ("V^{+}", r"(1 - \gamma) V"), "bound": (r"\ell Q", "V")},
    "Take expectations of the step, and apply it $k$ times.",
    "After $k$ steps from any start,",
    (r"\ell\,\mathbb{E}Q_k \le \mathbb{E}V_k \le (1 - \gamma)^k\,V_0",),
)
_NOISY = replace(
    _STEPS,
    obligations=_STEPS.obligations | {"step": ("V^{+}", r"(1 - \gamma) V + \mathrm{noise}")},
    chaining=r"Apply the step $k$ times. The noise adds up as a geometric series with ratio $1 - \gamma$.",
    guarantees=(_STEPS.guarantees[0] + r" + \mathrm{noise}/\gamma",),
)
_DIMINISHING = replace(
    _STEPS,
    runs=r"The method repeats this step, with $t = t_k = 2/(2 + \gamma k)$ at step $k$.",
    obligations=_STEPS.obligations | {"step": ("V^{+}", r"(1 - \gamma t) V + t^2\,\mathrm{noise}")},
    chaining=r"Let $M = \max(V_0, 2\,\mathrm{noise}/\gamma)$. If $\mathbb{E}V_k \le t_k M$, the step gives "
    r"$\mathbb{E}V_{k+1} \le t_k (1 - \gamma t_k/2) M$, which is at most $t_{k+1} M$.",
    guarantees=(
        r"\ell\,\mathbb{E}Q_k \le \mathbb{E}V_k \le \frac{2}{2 + \gamma k}\max(V_0, 2\,\mathrm{noise}/\gamma)",
    ),
)
_PER_EPOCH = r"\mathbb{E}V_{\mathrm{epoch}} \le (1 - \gamma)^N\,V_0"
_BOUND = r"\ell Q \le V"
_PER_RESTART = r"\mathbb{E}V_{\mathrm{restart}} \le \frac{V_0}{NT\gamma}"
_EPOCHS = Loop(
    r"An epoch is $N$ steps, numbered $k = 0, \dots, N - 1$. Before each epoch the snapshot moves to the iterate: "
    "$COPIES$.",
    "R_k",
    {
        "step": ("R_{NEXT}", r"(1 - \gamma) R_{NOW}"),
        "bound": (r"\ell Q", "R_{NOW}"),
        "handover": ("V", "R_N"),
    },
    r"An epoch begins with $R_0 = V_0$. Its $N$ steps give $\mathbb{E}R_N \le (1 - \gamma)^N V_0$, and $V \le R_N$ "
    "hands that bound to the next epoch.",
    "From any start, one epoch gives",
    (_PER_EPOCH, _BOUND),
)
_TELESCOPE = (
    r"Add $\mathbb{E}R_{k+1} \le \mathbb{E}R_k - \gamma\,\mathbb{E}V$ over the $NT$ steps of a restart. The sum "
    r"telescopes, since an epoch begins with $R_0 = V$ and ends with $R_N \ge V \ge 0$. So the values of "
    r"$\mathbb{E}V$ at the $NT$ points add up to at most $V_0/\gamma$, and a uniform draw takes their mean."
)
_RESTART_BY_HAND = replace(
    _EPOCHS,
    runs=_EPOCHS.runs + " A restart is $T$ epochs, after which the method starts again from one of the $NT$ points at "
    "which a step began, drawn uniformly.",
    obligations=_EPOCHS.obligations | {"handover": ("V", "R_{NOW}")},
    chaining=_TELESCOPE,
    theorem="From any start, one restart gives",
    guarantees=(_PER_RESTART,),
)
_RESTART = replace(
    _RESTART_BY_HAND,
    runs=_RESTART_BY_HAND.runs + " The variant last-iterate never restarts.",
    chaining=_EPOCHS.chaining + r" For restarts, $V \le R_k$ weakens the step. " + _TELESCOPE,
    theorem="From any start, one epoch and one restart give",
    guarantees=(_PER_EPOCH, _PER_RESTART, _BOUND),
)
_GROWING = Loop(
    r"Epoch $s$ takes $m_s$ steps, and $m_{s+1} = \lceil\mathrm{growth}\cdot m_s\rceil$. The next snapshot "
    r"$\tilde{x}_{s+1}$ is the mean of the $m_s$ new iterates. The next epoch starts from the last iterate, not from "
    "the snapshot.",
    "P",
    {"step": (r"P^{+} + \Delta(x^{+})", r"P + \theta\Delta(\tilde{x})"), "bound": ("0", "P")},
    r"Add the step over epoch $s$, so that $P$ telescopes, and divide by $m_s$. Since $f$ is convex, Jensen's "
    r"inequality puts $\Delta(\tilde{x}_{s+1})$ below the mean of the gaps. So $\Delta(\tilde{x}_{s+1}) + P_{s+1}/m_s$ "
    r"is at most $\theta V_s$ in expectation. In $V_{s+1}$ the weight of $P_{s+1}$ is $m_s/(\theta m_{s+1})$ times "
    "what it is here, which gives the maximum.",
    r"Let $P_s$ be the value of $P$ when epoch $s$ begins. From any start,",
    (
        r"V_s = \Delta(\tilde{x}_s) + \frac{P_s}{\theta m_s}",
        r"\mathbb{E}V_{s+1} \le \max(\theta, m_s/m_{s+1})\,V_s",
    ),
)
_LOOPS = {
    PerStep: _STEPS,
    ConstantNoise: _NOISY,
    Diminishing: _DIMINISHING,
    PerEpoch: _EPOCHS,
    Restartable: _RESTART,
    PerRestart: _RESTART,
    Growing: _GROWING,
}


def loop_of(claim: Claim) -> Loop:
    loop = _LOOPS[type(claim.guarantee)]
    return _RESTART_BY_HAND if loop is _RESTART and not claim.proof.bounds_last_iterate else loop
