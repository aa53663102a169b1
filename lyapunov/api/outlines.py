"""The steps, rate and potential that `prove` tries first for some built-in methods, when nothing is pinned.

They are those of the papers, or close to them. The search finds the multipliers, and the checker decides as ever.
"""

from typing import Any

from ..language.method import Method
from ..methods import family

_A = "contraction"
OUTLINES: dict[Method, dict[str, Any]] = {
    family.diana: {
        "pin": {"eta": "2/((mu + L)*(1 + 6*omega/n))", "a": "1/(1 + omega)"},
        "rate": "min(eta*mu, a/2)",
        "weight": {"|x-x*|^2": "1", "|h-grads(x*)|^2": "4*omega*eta^2/(a*n)"},
    },
    # The paper has r = √(1 − α). With 2(1 − α)/(2 − α) ≤ r and 7/5 ≤ √2, this step and this rate are no smaller.
    family.ef21: {
        "assume": "pl",
        "pin": {"eta": f"5*{_A}*(2 - {_A})/(L*(28 - 25*{_A} + 2*{_A}^2))"},
        "rate": f"min(eta*mu, {_A}*(2 - {_A})/(8 - 6*{_A}))",
        "weight": {"gap(x)": "1", "|h-grads(x)|^2": f"7*eta/(5*{_A})"},
    },
    family.marina: {
        "assume": "pl",
        "pin": {"eta": "1/(L*(1 + omega*sqrt(2/n)))", "p": "1/(1 + omega)"},
        "rate": "min(eta*mu, p/2)",
        "weight": {"gap(x)": "1", "|g-grad(x)|^2": "eta/p"},
    },
    # The paper's step solves a quadratic. This one is within a factor 2κ/(κ + 1) of it, which keeps its rate.
    family.point_saga: {
        "pin": {"eta": "min(sqrt(kappa/n), kappa/n)/L"},
        "rate": "min(2*eta*mu*L/(L + mu + 2*eta*mu*L), 2/(n*(eta*(L + mu) + 2)))",
        "weight": {"|x-x*|^2": "1", "spread(table)": "n*eta*(eta*(L + mu) + 2)/(L + mu + 2*eta*mu*L)"},
    },
    family.scaffnew: {"pin": {"eta": "1/L", "p": "sqrt(mu/L)"}},
    family.smoothed_page_gda: {
        "pin": {
            "alpha": "min(1/16, 1/sqrt(n))/(2*L)",
            "beta": "2*alpha/3",
            "eta": "3*beta*mu*tau/4",
            "tau": "1/(4*L)",
            "p": "8*(alpha*L)^2",
        },
        "rate": "min(beta*mu^2/(6*L), p/4)",
        "weight": dict.fromkeys(["P(z)", "E(z,y)", "D(z,y,x)"], "1")
        | {"|g-grad_x(x,y)|^2": "1/(6*alpha*L^2)", "|h-grad_y(x,y)|^2": "1/(12*alpha*L^2)"},
    },
}
