"""Certified step sizes, checked proofs and falsifiable bounds for variance-reduced methods."""

from importlib import import_module
from typing import TYPE_CHECKING

from .certificates.certificate import Certificate
from .language.declarations import Direction, Estimate, Given, Point, Probability, Ratio, Snapshot, Step, Table
from .language.errors import InputError, Rejected
from .language.loops import AveragedEpochs, Epochs, GrowingEpochs, Steps
from .language.method import method

if TYPE_CHECKING:
    from .api.certify import certify
    from .api.check import check
    from .api.compare import compare
    from .api.derive import derive
    from .api.falsify import falsify
    from .api.recursion import recursion
    from .api.run import run
    from .api.sweep import sweep
    from .api.verify import verify

_COMMANDS = ("certify", "check", "compare", "derive", "falsify", "recursion", "run", "sweep", "verify")

__all__ = [
    "AveragedEpochs", "Certificate", "Direction", "Epochs", "Estimate",
    "Given", "GrowingEpochs", "InputError", "Point", "Probability", "Ratio",
    "Rejected", "Snapshot", "Step", "Steps", "Table", "certify", "check", "compare", "derive", "falsify", "method",
    "recursion", "run", "sweep", "verify",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name in _COMMANDS:
        return getattr(import_module(f".api.{name}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
