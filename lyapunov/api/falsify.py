from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Overflow
from typing import Any

from ..certificates.files import PathLike
from ..checker.probing import fingerprint
from ..checker.reading import read_claim
from ..classes.catalogue import class_of
from ..falsifier.bounds import Bound
from ..falsifier.cases import as_json, part_of, read_case
from ..falsifier.claims import Subject, bounds_of_certificate
from ..falsifier.factors import ClaimedFactor, periods_of
from ..falsifier.finding import FORMAT, Counterexample, Finding, investigate
from ..falsifier.functions import OutOfReach
from ..falsifier.hunt import Genome
from ..falsifier.inequality import Inequality, named_class
from ..falsifier.misprints import hand_bound
from ..language.errors import InputError, Rejected
from ..language.method import Method
from ..language.numbers import read_number
from ..methods.registry import built_in
from .certify import answer, pose
from .inputs import CertificateLike, MethodLike, load_document, load_method, names_method, refuse
from .outputs import require_outputs
from .problems import load
from .request import Request

DEFAULT_CASES = 300
MAX_CASES = 1_000_000
Own = Callable[..., Any]


def falsify(
    source: CertificateLike | MethodLike | Own,
    data: Any = None,
    *,
    misprint: str | None = None,
    claim: Any = None,
    per: str | None = None,
    method: MethodLike | None = None,
    bound: Own | None = None,
    seed: int = 0,
    cases: int = DEFAULT_CASES,
    out: PathLike | None = None,
    **options: Any,
) -> Finding:
    """Hunt for a function that breaks a claim, and shrink it. Finding none is evidence, and proves nothing.

    `source` is one of these:
    - a certificate, whether or not it verifies, with `method` if it is for your own;
    - a method, with `misprint`; or with `claim`, a factor `per` step, epoch or restart, and the options of `certify`;
    - your own function `(f, x, ...) -> (smaller, larger)`, with `assume`, the constants and ranges such as eta=(0, 1);
    - a saved counterexample, which is replayed, with `bound` if it refutes a function of your own.

    `out` saves the counterexample, or the certificate of a claim that is proved.
    """
    require_outputs([out], source, method, data)
    if type(seed) is not int or type(cases) is not int or not 1 <= cases <= MAX_CASES:
        raise InputError(f"--seed must be a whole number, and --cases one from 1 to {MAX_CASES}")
    subject: Any = load_method(source) if names_method(source) else source  # type: ignore[arg-type]
    if isinstance(subject, Method) and claim is not None:
        refuse("a claim", misprint=misprint, method=method, bound=bound)
        finding = _factor(subject, data, claim, per, options, cases, seed)
    elif isinstance(subject, Method):
        if misprint is None:
            raise InputError("with a method, give --misprint NAME or --claim FACTOR")
        refuse("a misprint", data=data, per=per, method=method, bound=bound, **options)
        finding = _misprint(subject, misprint.lower(), cases, seed)
    elif callable(source):
        refuse("a bound of your own", data=data, misprint=misprint, claim=claim, per=per, method=method, bound=bound)
        finding = _inequality(source, options, cases, seed)
    else:
        refuse("a file", data=data, misprint=misprint, claim=claim, per=per, **options)
        finding = _document(*load_document(subject, method), bound, cases, seed)
    if finding.searches and not finding.cases:
        raise InputError("no function of this class could be built and tested; check its constants")
    saved = finding.certificate if finding.status == "proved" else finding.counterexample
    if out is not None and saved:
        saved.save(out)
    return finding


def _misprint(method: Method, name: str, cases: int, seed: int) -> Finding:
    bound = hand_bound(method, name)
    subject = f"the proof of {method.name} with the misprint {name}: {bound.misprint.summary}"
    return investigate(subject, {"method": method.name, "misprint": name}, [bound], cases, seed)


def _factor(
    method: Method, data: Any, claim: Any, per: str | None, options: dict[str, Any], cases: int, seed: int
) -> Finding:
    request = Request.parse(method, data, options)
    loaded = load(class_of(method), request)
    question = pose(method, loaded, request)
    if not question.guarantee.factor_period or question.target:
        raise InputError(
            "a claim is a linear rate at constant steps; it needs a μ, and takes no --variant diminishing or --eps"
        )
    per = per or ("restart" if question.guarantee.period == "restart" else periods_of(method)[0])
    claimed = ClaimedFactor(Subject(method, question.setting, question.pins), read_number(claim, "--claim"), per)
    if "restart" in periods_of(method):
        variant = "restart" if per == "restart" else "last-iterate"
        if variant not in (guarantee.variant for guarantee in question.guarantees):
            raise InputError(
                f"--per {per} is about the variant {variant}, and the other options about {question.guarantee.variant}"
            )
        question = pose(method, loaded, replace(request, variant=variant))
    try:
        return claimed.decide(answer(question), cases, seed)
    except Rejected as error:
        finding = claimed.decide(None, cases, seed)
        return (
            finding if finding.counterexample else replace(finding, notes=(*finding.notes, f"Not certified: {error}"))
        )


def _inequality(sides: Own, options: dict[str, Any], cases: int, seed: int) -> Finding:
    assume = options.pop("assume", ())
    ranges = {name: ends for name, ends in options.items() if isinstance(ends, tuple | list)}
    setting = named_class(assume, {name: value for name, value in options.items() if name not in ranges})
    bound = Inequality(sides, setting, ranges)
    against = as_json({"assumptions": setting.names, "constants": setting.constants, "ranges": bound.ranges})
    return investigate(bound.statement, against, [bound], cases, seed)


def _document(document: Any, method: Method | None, bound: Own | None, cases: int, seed: int) -> Finding:
    if isinstance(document, dict) and "against" in document:
        return _replay(document, method, bound)
    refuse("a certificate", bound=bound)
    bounds = _bounds_against({"certificate": document}, method, None)
    return investigate(f"the certificate for {document['method']}", {"certificate": document}, bounds, cases, seed)


def _replay(document: dict[str, Any], method: Method | None, own: Own | None) -> Finding:
    if part_of(document, "format", int) != FORMAT:
        raise InputError(f"this version reads counterexamples of format {FORMAT} only")
    against = part_of(document, "against", dict)
    bounds, position = _bounds_against(against, method, own), part_of(document, "inequality", int)
    if position not in range(len(bounds)):
        raise InputError(f"the counterexample is to inequality {position}, and the claim has no such inequality")
    try:
        case = read_case(document, bounds[position].draw_numbers(Genome({})))
        found = Counterexample.rechecked(against, bounds, position, case)
    except OutOfReach as error:
        raise InputError(str(error) or "the two sides of this counterexample are too long to work out") from None
    except Overflow:
        raise InputError("the two sides of this counterexample are too large to work out") from None
    if found.sides.broken:
        return Finding("refuted", "by the saved counterexample", found)
    return Finding("not refuted", "by the saved counterexample", notes=("The claim holds in the case that was saved.",))


def _bounds_against(against: dict[str, Any], method: Method | None, own: Own | None) -> Sequence[Bound]:
    if "certificate" in against:
        try:
            return bounds_of_certificate(read_claim(against["certificate"], method))
        except Rejected as error:  # the wrong method was given, which says nothing of the claim
            raise InputError(str(error)) from error
    if "misprint" in against:
        return [hand_bound(built_in(part_of(against, "method", str)), part_of(against, "misprint", str))]
    if "claim" in against:
        return ClaimedFactor.from_json(against, _same_method(against, method)).bounds()
    if own is None:
        raise InputError("this refutes a bound written in Python; replay it with lyapunov.falsify(FILE, bound=...)")
    setting = named_class(
        [str(name) for name in part_of(against, "assumptions", list)], part_of(against, "constants", dict)
    )
    ranges = part_of(against, "ranges", dict)
    return [Inequality(own, setting, {name: part_of(ranges, name, list) for name in ranges})]


def _same_method(against: dict[str, Any], method: Method | None) -> Method:
    if "update" not in against:
        return built_in(part_of(against, "method", str))
    if method is None or fingerprint(method) != against["update"]:
        raise InputError("the counterexample is for a user's method; supply the same one with --method FILE.py:NAME")
    return method
