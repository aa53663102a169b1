"""A user's lemma or recursion with its options, as `check` and `falsify` take them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from ..hand_proofs.lemma import Function, Lemma, lemma_of
from ..hand_proofs.recursion import Recursion
from ..language.declarations import Point
from ..language.errors import InputError
from ..language.fields import Fields
from .request import assumption_names, with_pins


def read_lemma(own: Function | Recursion, options: Mapping[str, object]) -> Lemma:
    given = {name: value for name, value in options.items() if value is not None}
    assume, where = assumption_names(given.pop("assume", ())), cast(Any, given.pop("where", ()))
    pin = given.pop("pin", ())
    given = with_pins(given, pin)
    if isinstance(own, Recursion):
        return (replace(own, assume=assume) if assume else own).lemma_at_its_rate(given, where)
    lemma = lemma_of(own, assume, given, where)
    if not lemma.scope.points:
        raise InputError("the bound must take f and at least one point, such as x")
    return lemma


def saved_lemma(own: Function | Recursion, against: Fields) -> Lemma:
    """As a counterexample to it has it."""
    options: dict[str, Any] = dict(against.get("constants", dict))
    options |= {name: against.part("ranges").get(name, list) for name in against.get("ranges", dict)}
    options |= {"assume": list(map(str, against.get("assumptions", list)))}
    options |= {"where": against.get("where", list)} if "where" in against else {}
    points = against.get("points", dict) if "points" in against else {}
    lemma = read_lemma(own, options | {name: Point(against.part("points").get(name, str)) for name in points})
    return replace(lemma, scope=replace(lemma.scope, may_lack_h=True))  # a saved one may take the prox of h = 0
