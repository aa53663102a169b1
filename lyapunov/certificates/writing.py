"""The content of a certificate's file, and of a theorem's. The checker reads each back."""

import json
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from fractions import Fraction
from functools import partial
from typing import Any

from ..checker.probing import fingerprint
from ..checker.reading import FORMAT
from ..guarantees.claim import Claim, Proof
from ..guarantees.guarantee import Chaining
from ..guarantees.obligations import Obligation
from ..kernel.prover import Squares
from ..language.errors import InputError
from ..language.method import COSTS
from ..methods.registry import HAND_PROOFS, is_built_in
from ..proofs.every_step import EveryStep
from ..proofs.horizon import Horizon
from ..proofs.ranged.evidence import Evidence
from ..proofs.ranged.formulas import Formula
from ..proofs.ranged.ranges import Extent
from ..proofs.ranged.statement import Statement
from ..proofs.recursion import Backward
from ..proofs.searched import Searched
from ..proofs.spectral.forms import Entry, triangle
from ..proofs.spectral.proof import Spectral
from ..proofs.spectral.recursion import Curve
from .accounts import Account
from .formulas import write_formula
from .numbers import write_number
from .plans import plan
from .units import step_units
from .wording import statement_text, theorem_cost_text, theorem_text

Json = dict[str, Any]  # a JSON object, or one with Fractions for its exact numbers
RANGE = "range"  # the `proof` of a theorem


def as_text(item: Any, write: Callable[[Any], object] = write_number) -> Any:
    """A copy that JSON can hold, with each Fraction or Formula written as an exact string."""
    if isinstance(item, Mapping):
        return {str(key): as_text(value, write) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [as_text(value, write) for value in item]
    return write(item) if isinstance(item, Fraction | Formula) else item


def _asserted(claim: Claim, proof: str, statement: str, **numbers: object) -> Json:
    """How every file begins."""
    document: Json = {"format": FORMAT, "method": claim.method.name, "proof": proof}
    if not is_built_in(claim.method):
        document["update"] = fingerprint(claim.method)
    assumptions = [{"name": name, "statement": text} for name, text in claim.statements.items()]
    return document | numbers | {"statement": statement, "assumptions": assumptions}


def certificate_json(claim: Claim) -> Json:
    try:
        units = {} if claim.lists else step_units(claim.method, claim.setting)
        named = {name: float(claim.parameters[step] / unit) for name, (step, unit) in units.items()}
        readings = Account(claim).readings()
        json.dumps(readings, allow_nan=False)
    except (ArithmeticError, ValueError) as error:
        raise InputError("the cost of this certificate is too large to be written as a float") from error
    labels = claim.guarantee.labels
    if claim.quantity != claim.method.quantity or "start" in labels:
        labels["quantity"] = claim.quantity
    if claim.cost != COSTS[0]:
        labels["counts"] = claim.cost
    numbers = {"constants": dict(claim.setting.constants), "parameters": named | {**claim.lists, **claim.parameters}}
    guarantee = {"factor": None, **claim.bounds, **labels, **readings}
    document = _asserted(claim, claim.proof.name, statement_text(claim), **numbers, guarantee=guarantee)
    if claim.target:
        document["plan"] = {**claim.target, **plan(claim)}
        if claim.plans_potential and (claim.guarantee.chaining is Chaining.CONTRACT or claim.guarantee.noisy):
            document["plan_of_potential"] = True
    if claim.data:
        document["data"] = claim.data
    return document | deepcopy(proof_parts(claim.proof))


def proof_parts(proof: Proof) -> dict[str, object]:
    """A built-in hand proof has none."""
    if isinstance(proof, Backward) and proof not in HAND_PROOFS.values():
        stated = {name: getattr(proof, name) for name in ("potential", "formulas", "rates", "multipliers")}
        return {"recursion": stated | {"scale": str(proof.scale)}}
    if isinstance(proof, Searched):
        knots = [{"k": k, "weights": weights} for k, weights in zip(proof.knots, proof.potential, strict=True)]
        return {"potential": knots, "multipliers": proof.multipliers}
    if isinstance(proof, Horizon):
        return {"shares": proof.shares, "multipliers": proof.multipliers}
    if isinstance(proof, EveryStep):
        return dict(proof.content)
    if not isinstance(proof, Spectral):
        return {}
    witness, bands = proof.numbers, []
    for weights in witness.bands:
        pieces = [list(map(_triangles, piece)) for piece in weights.pieces]
        bands.append({"potential": _triangles(weights.potential), "pieces": pieces})
    numbers = {"contraction": witness.contraction, "edges": witness.edges, **witness.schedule._asdict()}
    return {"spectral": {"constants": proof.constants, **numbers, "bands": bands}}


def _triangles(curve: Curve) -> list[list[Entry]]:
    return [[matrix[i][j] for i, j in triangle(len(matrix))] for matrix in curve]


def _extent(extent: Extent) -> Json:
    changed = {key: str(value) for key, value in extent._asdict().items() if value != Extent._field_defaults[key]}
    return {"least": str(extent.least), **changed, "root": extent.root}


def cases_json(cases: Sequence[Json]) -> Json:
    return (
        {"format": FORMAT, "method": cases[0]["method"], "proof": RANGE, "cases": list(cases)}
        if cases[1:]
        else cases[0]
    )


def theorem_json(statement: Statement, arguments: Mapping[Obligation, Evidence], cost: Formula) -> Json:
    scope, expanded = statement.range, partial(write_formula, scope=statement.range, expanded=True)

    def squares(block: Squares) -> Json:
        rows = zip(block.vectors, as_text(block.matrix, expanded), strict=True)
        layer = {} if block.layer is None else {"layer": block.layer}
        return {"scale": block.scale, **layer, "rows": [{"vector": vector, "entries": row} for vector, row in rows]}

    ranges: Json = {name: _extent(extent) for name, extent in scope.sizes.items()}
    ranges |= {name: {"most": free.most} for name, free in scope.free.items()}
    stated = {**statement.guarantee.labels, "quantity": statement.quantity, **statement.bounds, "cost": expanded(cost)}
    words = f"{theorem_text(statement)} It takes {theorem_cost_text(statement, cost)}."
    document = _asserted(statement.claim, RANGE, words, range=ranges, parameters=statement.parameters, guarantee=stated)
    document["potential"] = [
        {name: value for name, value in vars(part).items() if value or name == "weights"} for part in statement.parts
    ]
    document["inequalities"] = {
        name: {"multipliers": argument.multipliers, "squares": list(map(squares, argument.squares))}
        for name, argument in arguments.items()
    }
    return as_text(document, partial(write_formula, scope=scope))


def scaled_json(statement: Statement, words: str, certificate: Json) -> Json:
    """A theorem for every L that follows from a certificate at L = 1."""
    stated = {**statement.guarantee.labels, "quantity": statement.quantity, **statement.bounds}
    stated |= {name: certificate["parameters"][name] for name in statement.guarantee.loop_parameters}
    document = _asserted(statement.claim, RANGE, words, range={}, parameters=statement.parameters, guarantee=stated)
    written = as_text(document | {"potential": []}, partial(write_formula, scope=statement.range))
    return written | {"certificate": certificate}
