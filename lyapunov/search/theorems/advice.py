"""What to ask `prove` next, once it has found no theorem."""

from collections.abc import Iterator

from ...certificates.formulas import write_formula
from ..terms import term_sets
from .request import StartingPoint, Wanted, narrower_ranges


def what_to_try(wanted: Wanted, start: StartingPoint) -> str:
    return f"Try {'; or '.join(_changes(wanted, start))}."


def _changes(wanted: Wanted, start: StartingPoint) -> Iterator[str]:
    statement, scope = start.statement, start.statement.range
    if start.given:
        yield "leaving out --weight, so that the weights are searched"
    if start.rates:
        yield "leaving out --rate, to see the best that is found"
    steps = [name for name in statement.method.steps if name in wanted.pins]
    if halved := [f'--pin "{name}={write_formula(statement.parameters[name] / 2, scope)}"' for name in steps]:
        yield f"smaller steps, as in {' '.join(halved)}"
    if tuned := [name for name in statement.parameters if f"_{name}" in start.factors]:
        yield f"pinning {', '.join(tuned)} to a paper's formulas"
    if flags := narrower_ranges(scope):
        yield f"a narrower range, as in {flags}"
    if not start.given:
        terms = ", ".join(term_sets(statement.claim.trace, statement.setting)[0])
        yield f'a potential of your own, with --weight "TERM=FORMULA" for terms such as {terms}'
