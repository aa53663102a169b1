"""Every class of problems, and every constant that one of them reads."""

from functools import lru_cache

from ..language.method import Method
from .minimax import MINIMAX
from .minimisation import MINIMISATION
from .setting import BLOCK_CONSTANTS, NOISE_CONSTANTS, VARIANCE_CONSTANTS, ProblemClass
from .splitting import Splitting

CLASSES = (MINIMISATION, MINIMAX)
OWN_CONSTANTS = {name: words for c in CLASSES for entry in c.assumptions.values() for name, words in entry.own.items()}
CONSTANTS = ("L", "mu", "n", "L_f", *BLOCK_CONSTANTS, *VARIANCE_CONSTANTS, *NOISE_CONSTANTS, *OWN_CONSTANTS)


@lru_cache(maxsize=64)
def class_of(method: Method) -> ProblemClass:
    if method.parts:
        return Splitting(method)
    return next(problem_class for problem_class in CLASSES if problem_class.blocks == tuple(method.iterates))
