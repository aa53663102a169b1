"""From a list of bounds to a finding, by a hunt or from a saved counterexample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..certificates.certificate import Json
from ..certificates.symbols import legend, plain_symbols, renamed
from ..classes.setting import Setting
from ..language.errors import InputError
from ..language.fields import Fields
from .bounds.bound import Bound
from .bounds.cases import Case, read_case
from .bounds.of_runs import OfRuns
from .errors import OutOfReach
from .finding import Finding, Lines, Refutation
from .hunt import hunt
from .problem_classes.choices import Choices
from .shrink import shrink
from .wording import assignments, vector_text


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


@dataclass(frozen=True)
class Counterexample(Refutation):
    """A function and a point. `symbols` are for those of a method's names that the statement uses otherwise."""

    setting: Setting
    case: Case
    symbols: Mapping[str, str]

    def case_json(self) -> Json:
        return self.case.to_json()

    def case_lines(self) -> Lines:
        case, constants = self.case, self.setting.constants
        numbers = {name: value for name, value in case.numbers.items() if name not in constants}
        point = {renamed(name, self.symbols): vector_text(at) for name, at in case.point.items()}
        return [
            ("class", f"{', '.join(self.setting.names)}; {assignments(constants)}"),
            *(("" if i else "function", line) for i, line in enumerate(case.function.lines(self.setting.uniform))),
            *([("with", assignments(numbers))] if numbers else []),
            ("point", assignments(point)),
        ]


def _rechecked(against: Json, bound: Bound, position: int, case: Case) -> Counterexample:
    sides, method = bound.recheck(case), bound.claim.method if isinstance(bound, OfRuns) else None
    symbols, meanings = (plain_symbols(method), legend(method)) if method else ({}, [])
    notes = tuple(filter(None, [bound.remark(sides), *meanings]))
    return Counterexample(against, position, bound.statement, sides, notes, bound.setting(case.numbers), case, symbols)


def investigate(subject: str, against: Json, bounds: Sequence[Bound], effort: Effort) -> Finding:
    """Hunt through each bound in turn. The first counterexample is shrunk and rechecked."""
    searches, whole = [], sum(bound.effort for bound in bounds)
    for position, bound in enumerate(bounds):
        done, share = sum(earlier.effort for earlier in bounds[:position]) / whole, bound.effort / whole
        cases = max(1, round(effort.cases * share)) if share else 0
        search = hunt(bound, cases, effort.seed, effort.part(done, share).tell)
        searches.append(search)
        if search.worst and search.broken:
            found = _rechecked(against, bound, position, shrink(bound, search.worst))
            if found.sides.broken:
                return Finding.of_search(subject, found, searches)
    return Finding.of_search(subject, None, searches)


def replay(document: Fields, bounds: Sequence[Bound]) -> Finding:
    position = document.get("inequality", int)
    if position not in range(len(bounds)):
        raise InputError(f"the counterexample is to inequality {position}, and the claim has no such inequality")
    try:
        case = read_case(document, bounds[position].draw_numbers(Choices()))
        return Finding.of_replay(_rechecked(document.get("against", dict), bounds[position], position, case))
    except OutOfReach as error:
        raise InputError(str(error) or "the two sides of this counterexample are too long to work out") from None
