"""What is assumed of each named function or operator."""

from collections.abc import Collection, Sequence

from ..classes.catalogue import class_of
from ..language.declarations import Function, LinearMap
from ..language.errors import InputError, did_you_mean
from ..language.method import Method

_WITHOUT_MU = {"strongly-convex": "convex", "strongly-monotone": "monotone"}


def part_assumptions(method: Method, assume: Sequence[str], constants: Collection[str]) -> list[str]:
    """The declared classes. A word that the user gives, as A:monotone, takes the place of that of the same role.

    A word with no name is for the first part. With no μ, a declared class that needs one is weakened.
    """
    known, chosen = class_of(method).assumptions, dict[str, list[str]]()
    spelled = {name.lower(): name for name in reversed(list(method.parts))} | {name: name for name in method.parts}
    declared = [(name, word) for name, part in method.parts.items() for word in part.classes]
    declared += [(name, "linear") for name, part in method.parts.items() if isinstance(part, LinearMap)]
    declared = [(n, word if {"mu", f"mu_{n}"} & {*constants} else _WITHOUT_MU.get(word, word)) for n, word in declared]
    asked = [text.rpartition(":")[::2] for text in (*method.assume, *assume) if text not in known or ":" in text]
    for words in declared, [(spelled.get(part, part) or next(iter(method.parts)), word) for part, word in asked]:
        names: dict[str, list[str]] = {}
        for part, word in words:
            # Lipschitz is said of a function's values, unless it is taken as the operator of its subgradients.
            curvatures = [other for name, other in words if name == part and "monotone" in other]
            of_values = word == "lipschitz" and isinstance(method.parts.get(part), Function) and not curvatures
            name = f"{part}:{'bounded-subgradients' if of_values else word}"
            if name not in known:
                own = [other for other in known if other.startswith(f"{part}:")] or [f"{n}:…" for n in method.parts]
                hint = did_you_mean(name, known)
                raise InputError(f"{name!r} is no assumption for {method.name}{hint}; choose from {', '.join(own)}")
            names.setdefault(known[name].role, []).append(name)
        chosen |= names
    return list(dict.fromkeys(name for names in chosen.values() for name in names))
