from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from ..certificates.certificate import as_text
from ..certificates.coverage import require_covered
from ..certificates.files import PathLike
from ..certificates.instances import stated_claim
from ..certificates.limits import limited_work
from ..certificates.theorem import is_theorem
from ..checker.reading import check_format, read_claim
from ..checker.theorems import case_documents, read_theorem
from ..falsifier.bounds.bound import Bound
from ..falsifier.claimed_factor import ClaimedFactor, bare_claim
from ..falsifier.finding import Finding
from ..falsifier.investigation import Effort, investigate, replay
from ..falsifier.lemmas import bounds_of_lemma
from ..falsifier.misprints import hand_bound
from ..falsifier.statements import bounds_of_certificate
from ..falsifier.theorems import investigate_theorem
from ..guarantees.catalogue import guarantees_of
from ..hand_proofs.catalogue import misprint_of, paper_of
from ..hand_proofs.recursion import Recursion
from ..language.errors import InputError, Rejected
from ..language.fields import Fields
from ..language.method import Method
from ..language.numbers import read_input, read_number
from ..methods.registry import built_in
from ..proofs.ranged.statement import Statement
from ..proofs.spectral.proof import Spectral
from ..search.guesses import first_guess
from .certify import answer, pose
from .inputs import CertificateLike, MethodLike, load_document, load_method, names_method, refuse
from .lemmas import read_lemma, saved_lemma
from .outputs import require_outputs
from .problems import load
from .request import Request

DEFAULT_CASES = 300
DEFAULT_OWN_CASES = 2000  # A case of a user's own bound is quick, and its numbers are searched too.
MAX_CASES = 1_000_000
Own = Callable[..., object]


def falsify(
    source: CertificateLike | MethodLike | Own,
    data: object = None,
    *,
    misprint: str | None = None,
    claim: object = None,
    per: str | None = None,
    method: MethodLike | None = None,
    bound: Own | Recursion | None = None,
    seed: int = 0,
    cases: int | None = None,
    out: PathLike | None = None,
    progress: Callable[[float], None] | None = None,
    **options: object,
) -> Finding:
    """Hunt for a function that breaks a claim, and shrink it. Finding none is evidence, and proves nothing.

    `source` is one of these:
    - a certificate or a theorem, whether or not it verifies, with `method` if it is for your own;
    - a method, with `misprint`; or with `claim`, a factor `per` step, epoch or restart, and the options of `certify`;
    - your own function `(f, x, ...) -> (smaller, larger)`, with `assume`, the constants and ranges such as eta=(0, 1);
    - a saved counterexample, which is replayed, with `bound` if it refutes a function of your own.

    `out` saves the counterexample, or the certificate of a claim that is proved. `progress` is called with the share of
    the cases that have been tried.
    """
    require_outputs([out], source, method, data)
    subject = load_method(source) if names_method(source) else source  # type: ignore[arg-type]
    if cases is None:
        cases = DEFAULT_OWN_CASES if callable(subject) and not isinstance(subject, Method) else DEFAULT_CASES
    if type(seed) is not int or type(cases) is not int or not 1 <= cases <= MAX_CASES:
        raise InputError(f"--seed must be a whole number, and --cases one from 1 to {MAX_CASES}")
    effort = Effort(cases, seed, progress or (lambda share: None))
    if isinstance(subject, Method) and claim is not None:
        refuse("a claim", misprint=misprint, method=method, bound=bound)
        finding = _factor(subject, data, claim, per, options, effort)
    elif isinstance(subject, Method):
        if misprint is None:
            raise InputError("with a method, give --misprint NAME or --claim FACTOR")
        refuse("a misprint", data=data, per=per, method=method, bound=bound, **options)
        finding = _misprint(subject, misprint.lower(), effort)
    elif callable(subject):
        refuse("a bound of your own", data=data, misprint=misprint, claim=claim, per=per, method=method, bound=bound)
        finding = _inequality(subject, options, effort)
    else:
        refuse("a file", data=data, misprint=misprint, claim=claim, per=per, **options)
        try:
            finding = _document(*load_document(cast(CertificateLike, subject), method), bound, effort)
        except Rejected as error:  # such as for the wrong method, which says nothing of the claim
            raise InputError(str(error)) from error
    if finding.searches and not finding.cases:
        raise InputError("no function of this class could be built and tested; check its constants")
    saved = finding.certificate if finding.status == "proved" else finding.counterexample
    if out is not None and saved:
        saved.save(out)
    return finding


def _misprint(method: Method, name: str, effort: Effort) -> Finding:
    subject = f"the proof of {method.name} with the misprint {name}: {misprint_of(method, name).summary}"
    return investigate(subject, {"method": method.name, "misprint": name}, [hand_bound(method, name)], effort)


def _factor(
    method: Method, data: object, claim: object, per: str | None, options: dict[str, object], effort: Effort
) -> Finding:
    request = Request.parse(method, data, options)
    loaded = load(method, request)
    question = pose(method, loaded, request)
    require_covered(question.claim(first_guess(question)), "the falsifier")
    if not question.guarantee.factor_period or question.target:
        raise InputError(
            "a claim is a linear rate at constant steps; it needs a μ, and takes no --variant diminishing or --eps"
        )
    per = per or question.guarantee.period
    claimed = ClaimedFactor(
        bare_claim(method, question.setting, question.pins, question.quantity), read_number(claim, "--claim"), per
    )
    every = guarantees_of(method, question.setting)
    wanted = next((guarantee for guarantee in every if guarantee.period == per), every[0])
    if wanted not in question.guarantees:
        raise InputError(
            f"--per {per} is about the variant {wanted.variant}, "
            f"and the other options about {question.guarantee.variant}"
        )
    if len(question.guarantees) > 1:
        question = pose(method, loaded, replace(request, variant=wanted.variant))
    # A spectral proof is for a narrower class than the one that is searched, so it would answer another question.
    if not (proofs := tuple(proof for proof in question.proofs if not isinstance(proof, Spectral))):
        raise InputError("--claim takes no spectral proof; save one with `certify --out FILE`, and falsify the file")
    question = question.with_proofs(proofs)
    try:
        return claimed.decide(answer(question), effort)
    except Rejected as error:
        return claimed.decide(None, effort, f"Not certified: {error}")


def _inequality(own: Own, options: dict[str, object], effort: Effort) -> Finding:
    lemma = read_lemma(own, options)
    bounds = bounds_of_lemma(lemma)
    subject = bounds[0].statement if len(bounds) == 1 else "the lines of the proof"
    return investigate(subject, as_text(lemma.stated), bounds, effort)


def _document(content: Any, method: Method | None, bound: Own | Recursion | None, effort: Effort) -> Finding:
    document = Fields(content, "counterexample")
    if "against" in document:
        check_format(document)
        return replay(document, _bounds_against(document.part("against"), method, bound))
    refuse("a certificate or a theorem", bound=bound)
    if is_theorem(content) and "certificate" in content:  # it is that certificate, scaled
        content = document.get("certificate", dict)
    if is_theorem(content):
        return investigate_theorem(_cases_of(content, method), content, effort)
    claim = read_claim(content, method)
    subject = f"the certificate for {claim.method.name}"
    return investigate(subject, {"certificate": content}, bounds_of_certificate(claim), effort)


@limited_work("theorem")
def _cases_of(content: object, method: Method | None) -> list[Statement]:
    return [read_theorem(case, method)[0] for case in case_documents(Fields(content, "theorem"))]


def _bounds_against(against: Fields, method: Method | None, own: Own | Recursion | None) -> Sequence[Bound]:
    if "certificate" in against:
        return bounds_of_certificate(read_claim(against.get("certificate", dict), method))
    if "theorem" in against:
        cases = _cases_of(against.get("theorem", dict), method)
        return bounds_of_certificate(stated_claim(cases, against.numbers("constants", read_input)))
    if "built-in" in against:
        name, misprint = against.get("recursion", str), against.get("built-in", str)
        own = own or (misprint_of(built_in(name), misprint) if misprint else paper_of(built_in(name))).recursion
    if "misprint" in against:
        return [hand_bound(built_in(against.get("method", str)), against.get("misprint", str))]
    if "claim" in against:
        return ClaimedFactor.read(against, method).bounds()
    if own is None:
        raise InputError("this refutes a bound written in Python; replay it with lyapunov.falsify(FILE, bound=...)")
    return bounds_of_lemma(saved_lemma(own, against))
