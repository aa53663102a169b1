"""For each misprint: where its proof fails, and a function on which its claim is false."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...falsifier.misprints import hand_bound, recheck_example
from ...hand_proofs.argument import Example, Misprint
from ...hand_proofs.checking import check_proof, hand_proof_of
from ...language.errors import InputError, Rejected
from ...language.method import Method
from ...methods.registry import HAND_PROOFS
from ..printer.formulas import rounded
from ..printer.names import name_tex
from ..printer.text import leftover_terms


class RefutedMisprint(NamedTuple):
    name: str
    method: str
    summary: str
    failure: Rejected
    leftover: list[str]
    components: str
    numbers: str
    point: str
    sides: str


def refutations() -> Iterator[RefutedMisprint]:
    for method in HAND_PROOFS:
        for name, misprint in hand_proof_of(method)[1].misprints.items():
            yield refutation(method, name, misprint)


def refutation(method: Method, name: str, misprint: Misprint) -> RefutedMisprint:
    """Both sides of the counterexample are worked out here, in fractions."""
    record, example = check_proof(method, misprint), misprint.example
    if record.failure and example:
        true, claimed, _ = recheck_example(hand_bound(method, name), example)
        if true > claimed:
            shown = _components(example), _listed(example.numbers), _listed(example.at)
            sides = f"${rounded(true, 7)} > {rounded(claimed, 7)}$"
            return RefutedMisprint(
                name, method.name, misprint.summary, record.failure, leftover_terms(record), *shown, sides
            )
    raise InputError(f"the misprint {name} is not shown to be an error")


def _components(example: Example) -> str:
    each = [part if isinstance(part, str) else f"({', '.join(part)})" for part in example.components]
    listed = f"${'$ and $'.join(each)}$"
    return f"{listed}, with $x^* = {example.optimum}$" if example.optimum else listed


def _listed(numbers: Mapping[str, object]) -> str:
    return ", ".join(f"${name_tex(name)} = {value}$" for name, value in numbers.items())
