"""The consequences of the assumptions that a proof uses, each printed by running its rule."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from types import SimpleNamespace
from typing import cast

from ...classes.rules import Fact, Rule
from ...guarantees.claim import Claim
from ...kernel.trace import SAMPLE_NAMES
from ..blocks import Block, Display, Paragraph, paragraph
from ..printer.formulas import Pieces, relation
from ..printer.names import prose
from ..printer.oracle import PrintedTable, PrintingOracle
from ..printer.sums import Sum
from .notation import Notation


def fact_labels(names: Iterable[Fact]) -> dict[Fact, str]:
    """F1, F2, … in the order of first use, with the facts of one rule together."""
    used = list(dict.fromkeys(names))
    rules = [name.rule for name in used]
    ordered = sorted(used, key=lambda name: rules.index(name.rule))
    return {name: f"F{i}" for i, name in enumerate(ordered, 1)}


def facts(
    claim: Claim, notation: Notation, labels: Mapping[Fact, str], f: PrintingOracle | None = None
) -> Iterator[Block]:
    f = f or PrintingOracle(claim.ledger.trace)
    if claim.step.samples or claim.step.paths[1:]:
        yield paragraph(_expectations(claim))
    for rule_name, group in groupby(labels, lambda name: name.rule):
        rule, formulas = claim.setting.rules[rule_name], []
        for name in group:
            _, at, sample, _ = name
            first, *rest = rule_pieces(rule, f, notation.names, sample, [f.labelled(label) for label in at])
            formulas.append([rf"\mathrm{{{labels[name]}{{:}}}}\quad {first}", *rest])
        yield Paragraph(prose(rule.reason), [f"{rule.name}."])
        yield Display(formulas)


def _expectations(claim: Claim) -> str:
    latest = max(atom.time for atom in claim.trace.space.atoms.values())
    further = ", ".join(SAMPLE_NAMES[claim.step.samples : latest])
    return (
        "Every gap, norm and inner product stands for its expectation, given the state before the step. The noise of a "
        "sample is orthogonal to whatever was known before it was drawn, and to nothing else."
        + f" An index ${further}$ is a further draw, independent of the step."
        * bool(further)
    )


def rule_pieces(
    rule: Rule, f: PrintingOracle, k: SimpleNamespace, sample: int, points: Sequence[Sum | PrintedTable]
) -> Pieces:
    smaller, larger = cast(tuple[Sum, Sum], rule.sides(f, k, *[f.component(sample)] * rule.sampled, *points))
    return relation(smaller.pieces, "≤", larger.pieces)
