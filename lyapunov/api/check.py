from dataclasses import asdict, dataclass

from ..documents.blocks import Block, Bullets, Paragraph
from ..documents.notebook import notebook_markdown
from ..documents.printer.names import prose
from ..documents.printer.text import leftover_terms
from ..hand_proofs.argument import Record
from ..hand_proofs.checking import check_complexity, check_proof, hand_proof_of
from ..language.errors import InputError
from ..methods.registry import HAND_PROOFS
from .inputs import MethodLike, load_method


@dataclass(frozen=True)
class Failure:
    step: str | None
    reason: str
    leftover: list[str]


@dataclass(frozen=True)
class CheckedPart:
    """The "proof" or the "complexity" theorem of one method: the steps that passed, and the one that did not."""

    method: str
    part: str
    misprint: str | None
    passed: list[str]
    failure: Failure | None


@dataclass(frozen=True)
class Check:
    """True if every step passed."""

    parts: list[CheckedPart]

    def __bool__(self) -> bool:
        return all(part.failure is None for part in self.parts)

    def to_json(self) -> dict[str, object]:
        return {"status": "proved" if self else "rejected", **asdict(self)}

    def _repr_markdown_(self) -> str:
        blocks: list[Block] = []
        for part in self.parts:
            misprint = f", with a misprint: {part.misprint}" if part.misprint else ""
            blocks += [Paragraph([f"the {part.part}{misprint}. These steps pass:"], [f"{part.method}:"])]
            blocks += [Bullets([prose(step) for step in part.passed])]
            if part.failure:
                blocks += [Paragraph([f"{part.failure.reason}. Left over:"], [f"{part.failure.step} fails:"])]
                blocks += [Bullets([[term] for term in part.failure.leftover])]
        return notebook_markdown(blocks)


def check(method: MethodLike | None = None, misprint: str | None = None) -> Check:
    """Check the hand proofs and their complexity theorems for all parameter values; those of one method, if given.

    With the name of a `misprint`, that error is put into the proof, and the result says which step fails.
    """
    methods = list(HAND_PROOFS) if method is None else [load_method(method)]
    if misprint is None:
        checks = (("proof", check_proof), ("complexity", check_complexity))
        return Check([_checked(run(each), part, None) for each in methods for part, run in checks])
    known = {name: (each, error) for each in methods for name, error in hand_proof_of(each)[1].misprints.items()}
    if (misprint := misprint.lower()) not in known:
        raise InputError(f"unknown misprint {misprint!r}; choose from {', '.join(known)}")
    return Check([_checked(check_proof(*known[misprint]), "proof", known[misprint][1].summary)])


def _checked(record: Record, part: str, misprint: str | None) -> CheckedPart:
    error = record.failure
    failure = None if error is None else Failure(error.step, error.reason, leftover_terms(record))
    return CheckedPart(record.claim.method.name, part, misprint, record.passed, failure)
