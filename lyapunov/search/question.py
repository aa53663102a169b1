"""What the search is asked, and how it fails."""

from dataclasses import dataclass, field
from typing import Any

from ..assumptions.setting import Setting
from ..certificates.numbers import Exact
from ..kernel.errors import Rejected
from ..kernel.method import Method


@dataclass(frozen=True)
class Question:
    """Find the parameters that are not pinned, and the best of the given proofs."""

    method: Method
    setting: Setting
    pins: dict[str, Exact]
    proofs: tuple[str, ...] = ("sdp",)
    variant: str | None = None
    fixed_lambdas: bool = False
    target: dict[str, Exact] = field(default_factory=dict)
    data: dict[str, Any] | None = None
    slack: float = 0.0  # the share of the rate to give up for a better conditioned potential


class SolverFailed(Rejected):
    """The numerical solver gave no usable answer, so nothing was learnt about whether a proof exists."""
