"""What each guarantee gives the file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conclusion:
    """`claim` is about a run from the start. `proof` may use `started`, which says that the start is `within`."""

    words: str
    claim: str
    proof: str
