"""Gives each line of a lemma one of three answers: proved by the kernel, refuted by a function, or undecided."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..certificates.writing import as_text
from ..hand_proofs.lemma import Lemma
from ..language.errors import InputError, Rejected
from ..proofs.lemmas.scope import Condition, Line, NoProx
from ..search.lemmas.attempt import Attempt
from ..search.lemmas.diagnosis import Diagnosis, Failure, as_condition, is_proved_if
from ..search.lemmas.shortfalls import Shortfall, Shortfalls
from .finding import Counterexample
from .investigation import Effort, investigate
from .lemmas import bounds_of_lemma, pointed

PROVED, REFUTED, UNDECIDED = "proved", "refuted", "undecided"
SHORT_PROOF = 8  # lines; each case runs them all, so a longer proof gets fewer cases
MINOR_SHARE = 0.15  # of the cases, for a line that only carries on a slip, or that seems to hold
_VOCABULARY = (
    "; a line may add and scale vectors, multiply them with @, and use f.grad(x), f.gap(x), f.optimum, f.prox(x, step) "
    "and, for an argument fi, fi.grad(x)"
)


@dataclass(frozen=True)
class Verdict:
    """A line that `follows_from` earlier ones that fail has no slip of its own. Each of `shortfalls` mends it, and so
    do the `conditions` together. `points` says at how many it was proved, and how many were tried.
    """

    name: str
    status: str
    counterexample: Counterexample | None = None
    follows_from: Sequence[str] = ()
    shortfalls: Sequence[Shortfall] = ()
    conditions: Sequence[Condition] = ()
    points: tuple[int, int] = (0, 0)
    notes: tuple[str, ...] = ()


class Review:
    def __init__(self, lemma: Lemma, effort: Effort) -> None:
        self.attempt, self._effort = (attempt := Attempt(lemma)), effort
        self.verdicts: list[Verdict] = []
        if attempt.obstacle:
            self._without_the_kernel(attempt.obstacle)
            return
        self._bounds = bounds_of_lemma(lemma, attempt)
        for position, line in enumerate(attempt.lines):
            effort.progress(position / len(attempt.lines))
            self.verdicts.append(Verdict(line.name, PROVED) if attempt.prove(line) else self._failed(position, line))

    def _failed(self, position: int, line: Line) -> Verdict:
        diagnosis = Diagnosis(self.attempt, line)
        sources = diagnosis.follows_from([verdict.name for verdict in self.verdicts if verdict.status != PROVED])
        share = min(1, SHORT_PROOF / len(self._bounds)) * (1 if diagnosis.failures and not sources else MINOR_SHARE)
        verdict = self._hunted(position, diagnosis.failures, share)
        if sources:
            return replace(verdict, follows_from=sources)
        if verdict.status == UNDECIDED:
            verdict = replace(verdict, points=diagnosis.points_proved())
        return replace(verdict, shortfalls=Shortfalls(diagnosis).found(), conditions=diagnosis.missing_conditions())

    def _hunted(self, position: int, failures: Sequence[Failure], share: float) -> Verdict:
        bound, effort = self._bounds[position], replace(self._effort.part(0, share), progress=lambda share: None)
        try:
            for each in [pointed(bound, self.attempt, failures), bound] if failures else [bound]:
                if found := investigate("", as_text(bound.lemma.stated), [each], effort).counterexample:
                    return Verdict(bound.name, REFUTED, replace(found, position=position))
        except (InputError, AttributeError) as error:
            if self.attempt.obstacle:
                raise
            return Verdict(bound.name, UNDECIDED, notes=(f"no counterexample could be looked for: {error}",))
        return Verdict(bound.name, UNDECIDED)

    def _without_the_kernel(self, obstacle: InputError) -> None:
        """Lines that it cannot express may still be refuted. If they cannot be run either, they are bad input."""
        try:
            self._bounds = bounds_of_lemma(self.attempt.lemma, self.attempt)
            verdicts = [self._hunted(position, (), 1) for position in range(len(self._bounds))]
        except Exception as error:
            if isinstance(error, NoProx) and not isinstance(obstacle.__cause__, NoProx):
                raise
            is_misspelt = isinstance(obstacle.__cause__, AttributeError | TypeError)
            raise InputError(f"{obstacle}{_VOCABULARY if is_misspelt else ''}") from error
        cause, wanted = obstacle.__cause__, []
        if isinstance(cause, Rejected) and cause.leftover is not None:  # a divisor of no fixed sign
            divisor = self.attempt.signs.field.of(cause.leftover).above  # type: ignore[arg-type]
            wanted = [[as_condition(self.attempt, sign * divisor, True)] for sign in (1, -1)]
        for verdict in verdicts:
            conditions = next((each for each in wanted if is_proved_if(self.attempt, each, verdict.name)), [])
            self.verdicts.append(replace(verdict, conditions=conditions, notes=(f"no proof was tried: {obstacle}",)))
