"""Data, finite-sum problems, compiled solvers, and a plain driver for any update. Names are imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from . import loops
    from .algorithm import Algorithm
    from .catalogue import PROBLEMS, load_problem
    from .data.options import ReadOptions
    from .problems.base import Minimax, Minimisation, Problem
    from .problems.declared import DeclaredMinimax, DeclaredMinimisation
    from .problems.linear import Huber, LeastSquares, Logistic
    from .problems.multinomial import Multinomial
    from .problems.nodes import OverNodes
    from .problems.nonconvex import NonconvexPL
    from .problems.parts import DeclaredPart, DeclaredSum
    from .problems.robust import RobustLeastSquares
    from .runner import Runner
    from .solve import Result, l_svrg, saga, stochastic_agda, svrg, svrg_plus_plus, vr_agda

_EXPORTS = {
    "algorithm": ("Algorithm",),
    "catalogue": ("PROBLEMS", "load_problem"),
    "data.options": ("ReadOptions",),
    "problems.base": ("Minimax", "Minimisation", "Problem"),
    "problems.declared": ("DeclaredMinimax", "DeclaredMinimisation"),
    "problems.linear": ("Huber", "LeastSquares", "Logistic"),
    "problems.multinomial": ("Multinomial",),
    "problems.nodes": ("OverNodes",),
    "problems.nonconvex": ("NonconvexPL",),
    "problems.parts": ("DeclaredPart", "DeclaredSum"),
    "problems.robust": ("RobustLeastSquares",),
    "runner": ("Runner",),
    "solve": ("Result", "l_svrg", "saga", "stochastic_agda", "svrg", "svrg_plus_plus", "vr_agda"),
}

__all__ = [
    "PROBLEMS", "Algorithm", "DeclaredMinimax", "DeclaredMinimisation", "DeclaredPart", "DeclaredSum", "Huber",
    "InputError", "LeastSquares", "Logistic", "Minimax", "Minimisation", "Multinomial", "NonconvexPL", "OverNodes",
    "Problem", "ReadOptions", "Result", "RobustLeastSquares", "Runner", "l_svrg", "load_problem", "loops", "saga",
    "stochastic_agda", "svrg", "svrg_plus_plus", "vr_agda",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "loops":
        return import_module(".loops", __name__)
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
