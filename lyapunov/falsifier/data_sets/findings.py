"""What an attack with data sets found, in the form that every finding has."""

from dataclasses import dataclass

from ...certificates.certificate import Json
from ...checker.reading import FORMAT
from ...guarantees.claim import Claim
from ...language.fields import Fields
from ..finding import Finding, Lines, Refutation, Tally
from ..investigation import Effort
from .attack import Breach, attack, replay


@dataclass(frozen=True)
class BreakingData(Refutation):
    against: Json
    breach: Breach

    def to_json(self) -> Json:
        return {"format": FORMAT, **self.breach.to_json(), "against": self.against}

    def lines(self) -> Lines:
        return self.breach.lines()


def investigate_data_sets(subject: str, against: Json, claim: Claim, effort: Effort) -> Finding:
    rates, cases, worst_ratio, breach = attack(claim, effort.cases, effort.seed, effort.tell)
    tally = Tally(rates[0].statement, cases, {"data sets"}, worst_ratio, "rate claimed over long-run rate found")
    return Finding.of_search(subject, BreakingData(against, breach) if breach else None, [tally])


def replay_data_set(document: Fields, claim: Claim) -> Finding:
    breach = replay(claim, document)
    return Finding.of_replay(BreakingData(document.get("against", dict), breach) if breach.broken else None)
