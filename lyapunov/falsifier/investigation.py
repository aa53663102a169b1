"""From a list of bounds to a finding, by a hunt or from a saved counterexample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Overflow

from ..certificates.certificate import Json
from ..language.errors import InputError
from ..language.fields import Fields
from .bounds.bound import Bound
from .bounds.cases import read_case
from .counterexample import Counterexample
from .errors import OutOfReach
from .finding import Finding
from .hunt import Genome, hunt
from .shrink import shrink


@dataclass(frozen=True)
class Effort:
    """The most cases to try, the seed from which they are drawn, and whom to tell the share that is done."""

    cases: int
    seed: int
    progress: Callable[[float], None] | None = None

    def tell(self, share: float) -> None:
        if self.progress:
            self.progress(share)

    def part(self, done: float, share: float) -> Effort:
        """For a search that begins when so much is done, and takes that share of the whole."""
        return replace(self, progress=lambda own: self.tell(done + share * own))


def investigate(subject: str, against: Json, bounds: Sequence[Bound], effort: Effort) -> Finding:
    """Hunt through each bound in turn. The first counterexample is shrunk and rechecked."""
    searches, whole = [], sum(bound.effort for bound in bounds)
    for position, bound in enumerate(bounds):
        done, share = sum(earlier.effort for earlier in bounds[:position]) / whole, bound.effort / whole
        cases = max(1, round(effort.cases * share)) if share else 0
        search = hunt(bound, cases, effort.seed, effort.part(done, share).tell)
        searches.append(search)
        if search.worst and search.broken:
            found = Counterexample.rechecked(against, bounds, position, shrink(bound, search.worst))
            if found.sides.broken:
                return Finding.of_search(subject, found, searches, *found.notes)
    return Finding.of_search(subject, None, searches)


def replay(document: Fields, bounds: Sequence[Bound]) -> Finding:
    position = document.get("inequality", int)
    if position not in range(len(bounds)):
        raise InputError(f"the counterexample is to inequality {position}, and the claim has no such inequality")
    try:
        case = read_case(document, bounds[position].draw_numbers(Genome({})))
        found = Counterexample.rechecked(document.get("against", dict), bounds, position, case)
    except OutOfReach as error:
        raise InputError(str(error) or "the two sides of this counterexample are too long to work out") from None
    except Overflow:
        raise InputError("the two sides of this counterexample are too large to work out") from None
    return Finding.of_replay(found if found.sides.broken else None, *found.notes)
