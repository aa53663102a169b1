from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..certificates.files import PathLike
from ..certificates.symbols import plain_symbols, renamed
from ..certificates.theorem import Theorem
from ..checker.check import counts_components
from ..checker.probing import probe
from ..checker.theorems import guarantees_over_a_range
from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..language.errors import InputError, Rejected, flag
from ..language.loops import GrowingEpochs, Steps
from ..language.method import Method
from ..language.numbers import Exact
from ..proofs.ranged.ranges import OWN_SIZES
from ..proofs.searched import Searched
from ..search.question import Question
from .inputs import MethodLike, load_method, refuse
from .outputs import require_outputs
from .parts import part_assumptions
from .question import ask, chosen_assumptions
from .request import Names, Request, with_pins
from .stored import first_try

Formulas = str | Sequence[str] | Mapping[str, object]
_LEAST = re.compile(r"\s*(kappa|n|batch)\s*(?:>=|≥)(.+)")
_MOST = re.compile(r"\s*(\w+)\s*(?:<=|≤)(.+)")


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
    variant: str | None = None,
    horizon: int | str | None = None,
    initial: str | None = None,
    out: PathLike | None = None,
    progress: Callable[[str], None] | None = None,
    **pins: object,
) -> Theorem:
    """Find a theorem for every L, μ and n: formulas for the parameters, the potential, the rate and the cost.

    Pin parameters as formulas, as in `prove("l-svrg", eta="1/(6*L)")`; the others are proposed. `range` narrows a size
    ("kappa>=n"), or lets a parameter take every value up to a formula ("p<=1"). With `rate`, and perhaps a `weight` for
    each term, just those are checked. With no μ, `variant="last-iterate"` bounds every k, and `horizon` one k.
    `short=True` gives up a constant factor for a proof that a pencil can check. Raises Rejected if no theorem is found.
    """
    from ..search.theorems.attempts import find_theorem
    from ..search.theorems.refusal import WeightsFail
    from ..search.theorems.request import Wanted, read_extents

    require_outputs([out], method)
    defined = load_method(method)
    formulas = {name: str(text) for name, text in with_pins(pins, pin).items() if text is not None}
    is_open = not (formulas or range or rate or weight or variant or horizon or initial)
    if is_open and (outline := first_try(defined)):
        outline |= {name: value for name, value in {"assume": assume, "quantity": quantity}.items() if value}
        try:
            outlined = prove(defined, short=short, progress=progress, **outline)
        except (InputError, Rejected):
            pass  # under other assumptions it may not apply
        else:
            return _saved(outlined, out)
    least, most = _ranges([range] if isinstance(range, str) else range)
    if "batch" in formulas and "batch" not in least:  # it must be whole, and so can only be bounded by a formula
        least["batch"] = formulas.pop("batch")
    if both := formulas.keys() & {*most, *least}:
        raise InputError(f"{min(both)} is pinned, so it cannot have a range as well")
    if stray := formulas.keys() & {"L", "mu", "n", "sigma2", *OWN_SIZES} - defined.parameters.keys():
        raise InputError(f"a theorem is for every value of the constants; for one {flag(min(stray))}, use certify")
    options = {"assume": assume, "quantity": quantity, "short": short, "variant": variant, "horizon": horizon}
    request = Request.parse(defined, None, options | {"initial": initial})
    if _counts_steps(defined, request):
        from .scaled import scaled_theorem

        refuse("a bound for every k, or a horizon", range=range or None, rate=rate, weight=weight or None, short=short)
        return _saved(scaled_theorem(defined, request, formulas), out)
    question = _question(defined, request)
    rate = None if rate is None else str(rate)
    sizes = [size for size, name in (("kappa", "mu"), ("n", "n")) if name in question.setting.constants]
    sizes += [size for name, size in OWN_SIZES.items() if name in question.setting.constants]
    sizes += ["batch"] if "batch" in least and probe(defined).samples else []
    if stray := least.keys() - set(sizes):
        raise InputError(f"this theorem has no {min(stray)} to narrow")
    if clash := defined.parameters.keys() & set(sizes):  # its file has one list for the ranges of both
        raise InputError(f"{min(clash)} is a constant of this theorem, so rename that parameter of {defined.name}")
    extents = read_extents(sizes, least)
    wanted = Wanted(
        question, formulas, extents, most, rate, _weights(defined, weight), progress or (lambda stage: None)
    )
    try:
        theorem = find_theorem(wanted)
    except WeightsFail as error:
        from .weights import with_failing_line

        raise with_failing_line(error) from None
    if short is True:
        from ..search.theorems.pencil.shortening import for_a_pencil

        theorem = for_a_pencil(wanted, theorem)
    return _saved(theorem, out)


def _saved(theorem: Theorem, out: PathLike | None) -> Theorem:
    if out is not None:
        theorem.save(out)
    return theorem


def _has_mu(method: Method, assume: Sequence[str], unless_assumed: bool) -> bool:
    if method.parts:
        names = part_assumptions(method, assume, ["mu"] if unless_assumed else [])
        return Setting(class_of(method), tuple(names), {}).linear
    chosen = chosen_assumptions(method, assume)
    named = (*chosen["function"], *chosen["sampling"])
    is_open = not chosen["function"] or not (unless_assumed or set(named) & set(assume))
    return unless_assumed if is_open else Setting(class_of(method), named, {}).linear


def _counts_steps(method: Method, request: Request) -> bool:
    """Whether it asks for a bound for every k, or of a horizon. Such a question has no μ unless one is assumed."""
    is_asked = bool(method.counters) or "horizon" in request.pins or request.variant == "last-iterate"
    if method.loop != Steps() or not (is_asked or method.parts):
        return False
    has_mu = _has_mu(method, request.assume, not is_asked)
    if has_mu and (method.counters or "horizon" in request.pins):
        raise InputError("a theorem with steps that depend on k, or of a horizon, has no μ; for one μ, use certify")
    return not has_mu


def _question(method: Method, request: Request) -> Question:
    """The constants are there only to say which ones the problem has."""
    from ..search.refusal import check_noise_is_bounded

    chosen = (
        {"function": [], "sampling": [], "extra": []} if method.parts else chosen_assumptions(method, request.assume)
    )
    named = Setting(class_of(method), (*chosen["function"], *chosen["sampling"], *chosen["extra"]), {})
    own = [name for entry in named.entries for name in entry.own]
    if fixed := [name for name in own if name not in OWN_SIZES]:
        raise InputError(f"a theorem cannot range over the constant {fixed[0]}; use certify")
    # Epochs grow where there is no μ to set their length by.
    grows = method.loop == GrowingEpochs() and not chosen["function"]
    linear = not grows and _has_mu(method, request.assume, True)
    needs = {name for entry in named.entries for name in entry.needs}
    constants: dict[str, Exact] = {"L": 2, **({"mu": 1} if linear or "pl-in-y" in named.implied else {})}
    constants |= dict.fromkeys(own, 1) | ({"sigma2": 0} if named.noisy else {})
    constants |= {"n": 2} if counts_components(method) or "n" in {*needs, *method.constants} else {}
    question = ask(method, replace(request, constants=constants, proof=Searched.name))
    check_noise_is_bounded(question)
    every = guarantees_over_a_range(method, question.setting)
    if not (guarantees := tuple(each for each in every if request.variant in (None, each.variant))):
        raise InputError(f"a theorem for {method.name} cannot have the variant {request.variant}")
    return replace(question, guarantees=guarantees)


def _ranges(texts: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    least: dict[str, str] = {}
    most: dict[str, str] = {}
    for text in texts:
        written = str(text).replace("κ", "kappa")
        if (match := _LEAST.fullmatch(written)) and match[1] not in least:
            least[match[1]] = match[2].strip()
        elif (match := _MOST.fullmatch(written)) and match[1] not in ("kappa", "n", "batch", *most):
            most[match[1]] = match[2].strip()
        else:
            raise InputError(
                f"--range takes kappa>=X, n>=X, batch>=X or PARAMETER<=FORMULA, each once, and not {text!r}"
            )
    return least, most


def _weights(method: Method, weight: Formulas) -> dict[str, str]:
    """A line of a printed potential will do as it stands, with its colon and any name that was given a hat."""
    if isinstance(weight, Mapping):
        found = {term: str(formula) for term, formula in weight.items()}
    else:
        found = {}
        for text in [weight] if isinstance(weight, str) else weight:
            term, _, formula = (part.strip() for part in str(text).replace(":", "=").partition("="))
            if not formula or term in found:
                raise InputError(
                    f'--weight takes TERM=FORMULA once for each term, as in "|x-x*|^2=1", and not {text!r}'
                )
            found[term] = formula
    names = {symbol: name for name, symbol in plain_symbols(method).items()}
    return {renamed(term, names): renamed(formula, names) for term, formula in found.items()}
