"""Compiled loops. Each is built as `Loop(problem, parameters, seed)` where `Loop.supports(problem)`."""

from .linear import LSvrg, Saga, Svrg, SvrgAveraged, SvrgPlusPlus
from .minimax import StochasticAgda, VrAgda

__all__ = ["LSvrg", "Saga", "StochasticAgda", "Svrg", "SvrgAveraged", "SvrgPlusPlus", "VrAgda"]
