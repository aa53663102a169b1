"""A lemma in symbols: its lines, and the search for their proofs."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import sympy

from ...classes.rules import Fact
from ...guarantees.guarantee import Chaining
from ...guarantees.obligations import Obligation
from ...hand_proofs.lemma import Lemma
from ...hand_proofs.paper import Paper
from ...hand_proofs.recursion import FINAL_LINES, Recursion, weights_around
from ...kernel.algebra import Form, Vector, combine, observer
from ...language.errors import InputError, Rejected
from ...language.numbers import Exact
from ...proofs.lemmas.argument import Argument
from ...proofs.lemmas.scope import Line
from ...proofs.recursion import Backward, backward_obligations
from .proving import MAX_SIGN_WORK, LineSearch
from .quotients import Quotient
from .signs import MAX_TRIES, Signs
from .writing import expression


class Mended(NamedTuple):
    line: str
    how: str


class Attempt:
    """`obstacle` says why the kernel cannot express the lines, if it cannot. `products` are those that they take."""

    def __init__(self, lemma: Lemma) -> None:
        self.lemma, self.signs = lemma, Signs(lemma.scope.variables)
        try:
            self.argument = Argument(lemma.scope, self.signs.domain, lemma.claim)
        except (Rejected, ZeroDivisionError) as error:
            self._require_points()
            cause = error if isinstance(error, Rejected) else "it divides by zero"
            raise InputError(f"a formula, a term or a condition cannot be worked out: {cause}") from error
        self.search = LineSearch(self.argument, self.signs)
        self.products: list[tuple[Vector, Vector]] = []
        self.lines: list[Line] = []
        self.obstacle: InputError | None = None
        self.added: dict[str, Obligation | str] = {}  # by a recursion: an obligation, or a weight that needs a sign
        token = observer.set(lambda first, second: self.products.append((first, second)))
        try:
            self.lines = self.argument.lines(lemma.function) if lemma.function else []
            self.lines += self._final_lines() if lemma.claim else []
        except InputError as error:
            self.obstacle = error
        except Rejected as error:  # the steps of such a potential would not chain
            raise InputError(str(error)) from error
        finally:
            observer.reset(token)
        self._require_points()
        if len({line.name for line in self.lines}) < len(self.lines):
            raise InputError("a line has the name of one that the recursion adds; choose another")
        self.search.slacks |= {line.name: line.larger - line.smaller for line in self.lines}

    def _require_points(self) -> None:
        if not self.signs.points:
            raise InputError(
                "no numbers were found that meet all the ranges and conditions; to fix one, give its value"
            )

    def _final_lines(self) -> list[Line]:
        """What the guarantee asks of a recursion's potential."""
        claim, numbers = self.argument.claim, self.argument.numbers
        assert claim is not None
        backward, rate = cast(Backward, claim.proof), numbers[self.lemma.bounds["rate"]]
        if not rate:
            raise Rejected("the rate is zero, so it bounds nothing; that a potential does not rise is a lemma")
        scale = 1 / rate if claim.guarantee.chaining is Chaining.TELESCOPE else 1
        weights = weights_around(self.lemma, numbers)
        now, after, last = ({term: weight * scale for term, weight in each.items()} for each in weights)
        lower = numbers[self.lemma.bounds["lower"]] if "lower" in self.lemma.bounds else 0
        bounds = {"gamma": rate, "theta": rate, "constant": rate, "lower": lower}
        self.added = {f"{name}_k is not negative": f"{name}_k" for name in backward.varying}
        lines = [Line(name, Form({}), Form({}) + numbers[str(weight)]) for name, weight in self.added.items()]
        for obligation, parts in backward_obligations(claim, bounds, {"k": (now, after)}, last).items():
            if obligation in FINAL_LINES and (slack := combine(parts) / scale).terms:
                self.added[FINAL_LINES[obligation]] = obligation
                lines.append(Line(FINAL_LINES[obligation], Form({}), slack))
        claim.ledger.at(claim.trace.state)  # so that its squares are among the products
        return lines

    def prove(self, line: Line, sign_work: float = MAX_SIGN_WORK) -> bool:
        offers = self.search.offers(line.name, list(self.argument.proved), line.hints)
        return self.search.prove(line.name, offers, sign_work)

    def proves(self, name: str) -> bool:
        """Whether that line is proved, after any of those before it, and with little effort."""
        outcomes = ((line.name, self.prove(line, MAX_TRIES)) for line in self.lines)
        return next((is_proved for each, is_proved in outcomes if each == name), False)

    @cached_property
    def abbreviations(self) -> dict[str, Quotient]:
        """The formulas that have names."""
        known = {name: self.signs.field.of(self.argument.numbers[name]) for name in self.lemma.scope.formulas}
        return {name: value for name, value in known.items() if len(value) > 1}

    def name_of(self, used: Hashable) -> str:
        """A fact, a line, or a line that is accepted only as mended."""
        return f"{used.line}, once mended" if isinstance(used, Mended) else str(used)

    def from_facts(self, name: Hashable) -> dict[Fact, Quotient]:
        """The multipliers of a proved line, with each earlier line replaced by its own facts."""
        total: dict[Fact, Quotient] = {}
        for used, multiplier in self.argument.proved[name].multipliers.items():
            shares = {used: self.signs.field.of(1)} if isinstance(used, Fact) else self.from_facts(used)
            total |= {fact: share * multiplier + total.get(fact, 0) for fact, share in shares.items()}
        return total


@lru_cache(maxsize=16)
def proof_of(source: Recursion | Paper, given: tuple[tuple[str, Exact], ...] = ()) -> Attempt:
    """A recursion's proof or a paper's complexity theorem, with every line proved. Raises Rejected if one is not."""
    attempt = Attempt(source.lemma(dict(given)) if isinstance(source, Recursion) else source.complexity_lemma)
    if attempt.obstacle:
        raise attempt.obstacle
    failed = [line.name for line in attempt.lines if not attempt.prove(line)]
    if failed:
        pins = "".join(f" --pin {name}={value}" for name, value in given)
        raise Rejected(
            f"the line {failed[0]!r} of the proof is not proved at every rate up to yours; see `check{pins}`"
        )
    return attempt


def multipliers_of(attempt: Attempt, bounds: Mapping[str, Fraction]) -> dict[str, dict[str, str]]:
    """As a certificate has them, for each kind of obligation, at this "rate" and "lower" bound."""
    found: dict[str, dict[str, str]] = {}
    values = {sympy.Symbol(name): sympy.Rational(bounds[role]) for role, name in attempt.lemma.bounds.items()}
    for name, asked in attempt.added.items():
        if isinstance(asked, Obligation) and asked.kind.value not in found:
            formulas = {fact: expression(m, attempt.abbreviations) for fact, m in attempt.from_facts(name).items() if m}
            found[asked.kind.value] = {
                str(fact): str(m.subs(values)).replace("**", "^") for fact, m in formulas.items()
            }
    return found
