"""From a list of bounds to a finding, by a hunt or from a saved counterexample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from ..certificates.certificate import Json
from ..language.errors import InputError
from ..language.fields import Fields
from .bounds.bound import Bound, OfFunctions
from .errors import OutOfReach
from .finding import Counterexample, Finding
from .hunt import Search, hunt
from .shrink import shrink

NO_COUNTEREXAMPLE = "No counterexample was found. That is evidence, and proves nothing."


@dataclass(frozen=True)
class Effort:
    """The most cases to try, the seed from which they are drawn, and whom to tell the share that is done."""

    cases: int
    seed: int
    progress: Callable[[float], None]

    def part(self, done: float, share: float) -> Self:
        """For a search that begins when so much is done, and takes that share of the whole."""
        cases = max(1, round(self.cases * share)) if share else 0
        return replace(self, cases=cases, progress=lambda own: self.progress(done + share * own))


def investigate(
    subject: str, against: Json, bounds: Sequence[Bound], effort: Effort, earlier: dict[str, Search] | None = None
) -> Finding:
    """Hunt through each bound in turn, adding to any earlier search of it. What is found is shrunk and rechecked."""
    searches, whole = {} if earlier is None else earlier, sum(bound.effort for bound in bounds)
    for position, bound in enumerate(bounds):
        part = effort.part(sum(before.effort for before in bounds[:position]) / whole, bound.effort / whole)
        search = searches[bound.statement] = replace(searches.get(bound.statement, Search(bound)), bound=bound)
        hunt(search, part.cases, part.seed, part.progress)
        if search.worst and search.broken:
            case = search.worst.case
            case = shrink(bound, case, search.genes) if isinstance(bound, OfFunctions) else case
            if (found := Counterexample(against, position, bound, case, bound.recheck(case))).sides.broken:
                return Finding("refuted", subject, found, [*searches.values()], notes=bound.remarks(found.sides))
    return Finding("not refuted", subject, None, [*searches.values()], notes=(NO_COUNTEREXAMPLE,))


def replay(document: Fields, bounds: Sequence[Bound]) -> Finding:
    subject, position = "by the saved counterexample", document.get("inequality", int)
    if position not in range(len(bounds)):
        raise InputError(f"the counterexample is to inequality {position}, and the claim has no such inequality")
    bound, case = bounds[position], bounds[position].read(document)
    try:
        found = Counterexample(document.get("against", dict), position, bound, case, bound.recheck(case))
    except OutOfReach as error:
        raise InputError(str(error) or "the two sides of this counterexample are too long to work out") from None
    if found.sides.broken:
        return Finding("refuted", subject, found, notes=bound.remarks(found.sides))
    return Finding("not refuted", subject, notes=("The claim holds in the case that was saved.",))
