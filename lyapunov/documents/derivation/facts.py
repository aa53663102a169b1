"""The consequences of the assumptions that a proof uses, each printed by running its rule."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from types import SimpleNamespace
from typing import cast

from ...classes.rules import Fact, Rule
from ...guarantees.claim import Claim
from ...kernel.prover import Identity
from ..blocks import Block, Display, Paragraph, paragraph
from ..printer.formulas import Pieces, relation
from ..printer.names import DRAWS, prose
from ..printer.oracle import PrintedTable, PrintingOracle
from ..printer.sums import TexSum
from .notation import Notation


def fact_labels(proofs: Iterable[Identity]) -> dict[Fact, str]:
    """F1, F2, … in the order of first use, with the facts of one rule together."""
    used = (fact for proof in proofs for fact, m in proof.multipliers.items() if isinstance(fact, Fact) and m != 0)
    unscaled = list(dict.fromkeys(fact._replace(power=None) for fact in used))
    rules = [fact.rule for fact in unscaled]
    return {fact: f"F{i}" for i, fact in enumerate(sorted(unscaled, key=lambda fact: rules.index(fact.rule)), 1)}


def facts(claim: Claim, notation: Notation, labels: Mapping[Fact, str], f: PrintingOracle) -> Iterator[Block]:
    if f.is_random:
        latest = max(atom.time for atom in f.trace.space.atoms.values())
        further = ", ".join(DRAWS[claim.step.draws : latest])
        yield paragraph(
            r"Below, $\mathbb{E}$ is given the state before the step. In expectation, the noise of a draw is "
            "orthogonal to whatever was known before it was drawn, and to nothing else."
            + (" The error of $T$ is no such noise." if any(operator.biased for operator in f.operators) else "")
            + (f" An index ${further}$ is a further draw, independent of the step." if further else "")
        )
    for name, group in groupby(labels, lambda fact: fact.rule):
        rule, alike = claim.setting.rules[name], list(group)
        formulas = [rule_pieces(rule, f, notation.names, fact.sample, list(map(f.labelled, fact.at))) for fact in alike]
        yield Paragraph(prose(rule.reason), [f"{rule.name}."])
        yield Display(formulas, [labels[fact] for fact in alike])


def rule_pieces(
    rule: Rule, f: PrintingOracle, k: SimpleNamespace, sample: int, points: Sequence[TexSum | PrintedTable]
) -> Pieces:
    """A rule with no sample holds at every outcome, and one with a sample holds in expectation."""
    sides = cast(Sequence[TexSum], rule.sides(f, k, *([f.component(sample), *points] if rule.sampled else points)))
    smaller, larger = map(f.expected, sides) if rule.sampled else sides
    return relation(smaller.pieces, "≤", larger.pieces)
