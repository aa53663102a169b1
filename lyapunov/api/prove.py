from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..certificates.files import PathLike
from ..certificates.theorem import Theorem
from ..checker.probing import probe
from ..checker.theorems import guarantees_over_a_range
from ..classes.catalogue import class_of
from ..classes.setting import ProblemClass
from ..language.errors import InputError, flag
from ..language.method import Method
from ..language.numbers import Exact, read_input
from ..proofs.searched import Searched
from ..search.question import Question
from .inputs import MethodLike, load_method
from .outputs import require_outputs
from .question import ask, chosen_assumptions
from .request import Names, Request, with_pins

Formulas = str | Sequence[str] | Mapping[str, object]
_BOUND = re.compile(r"\s*(\w+)\s*(>=|≥|<=|≤)(.+)")


def prove(
    method: MethodLike,
    *,
    pin: Formulas = (),
    assume: Names = (),
    quantity: str | None = None,
    range: Names = (),
    rate: str | None = None,
    weight: Formulas = (),
    short: bool | float = False,
    out: PathLike | None = None,
    progress: Callable[[str], None] | None = None,
    **pins: object,
) -> Theorem:
    """Find a theorem for every L, μ and n: formulas for the parameters, the potential, the rate and the cost.

    Pin parameters as formulas, as in `prove("l-svrg", eta="1/(6*L)")`; the others are proposed. `range` narrows κ or n
    ("kappa>=2"), or lets a parameter take every value up to a formula ("p<=1"). With `rate`, and perhaps a `weight` for
    each term, just those are checked. Raises Rejected if no theorem is found.
    """
    from ..search.theorems.attempts import find_theorem
    from ..search.theorems.request import Wanted

    require_outputs([out], method)
    defined = load_method(method)
    formulas = {name: str(text) for name, text in with_pins(pins, pin).items() if text is not None}
    least, most = _ranges([range] if isinstance(range, str) else range)
    if both := formulas.keys() & most.keys():
        raise InputError(f"{min(both)} is pinned, so it cannot have a range as well")
    if stray := formulas.keys() & {"L", "mu", "n"}:
        raise InputError(f"a theorem is for every L, mu and n; for one {flag(min(stray))}, use certify")
    question = _question(
        defined, Request.parse(defined, None, {"assume": assume, "quantity": quantity, "short": short})
    )
    if stray := least.keys() - {{"mu": "kappa"}.get(name, name) for name in question.setting.constants}:
        raise InputError(f"this theorem has no {min(stray)} to narrow")
    wanted = Wanted(question, formulas, least, most, None if rate is None else str(rate), _weights(weight))
    theorem = find_theorem(replace(wanted, progress=progress) if progress else wanted)
    if out is not None:
        theorem.save(out)
    return theorem


def _question(method: Method, request: Request) -> Question:
    """The constants are there only to say which ones the problem has."""
    problem_class, chosen = class_of(method), chosen_assumptions(method, request.assume)
    if "variance" in chosen["sampling"]:
        raise InputError("a theorem has no constants but L, mu and n, so it cannot assume a variance; use certify")
    named = [*chosen["function"], *chosen["sampling"]]
    linear = not chosen["function"] or any(_is_linear(problem_class, n) for n in named)
    constants: dict[str, Exact] = {"L": 2, **({"mu": 1} if linear else {})}
    constants |= {"n": 2} if probe(method).samples or "n" in method.constants else {}
    question = ask(method, replace(request, constants=constants, proof=Searched.name))
    return replace(question, guarantees=guarantees_over_a_range(method, question.setting))


def _is_linear(problem_class: ProblemClass, name: str) -> bool:
    return name == problem_class.linear or any(
        _is_linear(problem_class, other) for other in problem_class.assumptions[name].implies
    )


def _ranges(texts: Sequence[str]) -> tuple[dict[str, Exact], dict[str, str]]:
    least: dict[str, Exact] = {}
    most: dict[str, str] = {}
    for text in texts:
        match = _BOUND.fullmatch(str(text).replace("κ", "kappa"))
        if not match or (match[2] in ">=≥") != (match[1] in ("kappa", "n")) or match[1] in (*least, *most):
            raise InputError(f"--range takes kappa>=X, n>=X or PARAMETER<=FORMULA, each once, and not {text!r}")
        if match[1] in ("kappa", "n"):
            least[match[1]] = read_input(match[3].strip(), match[1])
        else:
            most[match[1]] = match[3].strip()
    return least, most


def _weights(weight: Formulas) -> dict[str, str]:
    if isinstance(weight, Mapping):
        return {term: str(formula) for term, formula in weight.items()}
    found = {}
    for text in [weight] if isinstance(weight, str) else weight:
        term, _, formula = (part.strip() for part in str(text).partition("="))
        if not formula or term in found:
            raise InputError(f'--weight takes TERM=FORMULA, once for each term, as in "|x-x*|^2=1", and not {text!r}')
        found[term] = formula
    return found
