from collections.abc import Callable
from dataclasses import replace
from types import FunctionType
from typing import Any

from ..certificates.files import PathLike
from ..documents.review import Check, reviewed
from ..falsifier.investigation import Effort
from ..falsifier.review import Review
from ..hand_proofs.catalogue import PAPERS, misprint_of, paper_of
from ..hand_proofs.lemma import Function, Lemma
from ..hand_proofs.recursion import Recursion
from ..language.errors import InputError
from ..language.method import Method
from ..proofs.lemmas.argument import name_of
from .inputs import MethodLike, load_method, load_name, refuse
from .lemmas import read_lemma
from .outputs import require_outputs

CASES = 600  # for each hunt


def check(
    lemma: Function | MethodLike | None = None,
    misprint: str | None = None,
    *,
    method: MethodLike | None = None,
    out: PathLike | None = None,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Check:
    """Prove or refute each line of a proof, for every value of its numbers, and say what would mend it.

    `lemma` is a function that returns `(smaller, larger)` or yields `(name, smaller, larger)`, a `Recursion`, or
    FILE.py:NAME for either. Give `assume`, side conditions as `where`, and for each number a value, a formula or a
    range `(low, high)`, in which None is no bound. A constant that is not given takes every value. `out` saves a
    counterexample.

    A built-in `method` stands for its hand proof and its complexity theorem; with none, both are checked. A `misprint`
    is put into the proof first.
    """
    require_outputs([out], lemma)
    if lemma is not None:
        refuse("a lemma", method=method)
    own: Any = method if lemma is None else lemma
    if isinstance(own, str) and ".py:" in own:
        own = load_name(own, "to check", FunctionType | Recursion | Method)
    options = {name: _pinned_if_one_value(value) for name, value in options.items() if value is not None}
    if own is None or isinstance(own, Method | str):
        parts = _built_in(None if own is None else load_method(own), misprint, options)
    elif callable(own) or isinstance(own, Recursion):
        refuse("a proof of your own", misprint=misprint)
        subject = f"the recursion for {own.defined.name}" if isinstance(own, Recursion) else name_of(own)
        parts = {subject: read_lemma(own, options)}
    else:
        raise InputError("a lemma is a function, a Recursion, FILE.py:NAME or the name of a built-in method")
    effort = Effort(CASES, 0, progress or (lambda share: None))
    reviews = (Review(each, effort.part(i / len(parts), 1 / len(parts))) for i, each in enumerate(parts.values()))
    result = Check(list(map(reviewed, parts, reviews)))
    if out is not None and result.counterexample:
        result.counterexample.save(out)
    return result


def _pinned_if_one_value(value: object) -> object:
    is_point = isinstance(value, tuple) and len(value) == 2 and value[0] is not None and value[0] == value[1]
    return value[0] if is_point else value  # type: ignore[index]


def _built_in(method: Method | None, misprint: str | None, options: dict[str, Any]) -> dict[str, Lemma]:
    def lemma(recursion: Recursion) -> Lemma:
        found = read_lemma(recursion, options)
        return replace(found, stated={**found.stated, "built-in": misprint or ""})

    if misprint is not None:
        summary, recursion = misprint_of(method, misprint)
        return {f"{recursion.defined.name}: the hand proof, with a misprint: {summary}": lemma(recursion)}
    parts = {}
    for each in [method] if method else PAPERS:
        parts[f"{each.name}: the hand proof"] = lemma(paper_of(each).recursion)
        parts |= {} if options else {f"{each.name}: the complexity theorem": paper_of(each).complexity_lemma}
    return parts
