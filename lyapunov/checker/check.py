"""Decides whether a claim follows. Nothing is shown as certified unless `check` has returned."""

from collections.abc import Mapping

from ..classes.setting import Setting
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Checked, Claim, Proof
from ..guarantees.guarantee import Chaining, Guarantee
from ..kernel.domains import at_full_scale
from ..kernel.recording import describe
from ..language.calls import full_gradients
from ..language.declarations import Estimate, Step, Table
from ..language.errors import InputError, Rejected
from ..language.method import QUANTITIES, Method
from ..language.numbers import Exact
from ..language.oracle import H
from ..language.step import StepDescription
from ..methods.registry import HAND_PROOFS
from ..proofs.searched import Searched
from ..proofs.spectral.proof import Spectral
from .probing import arbitrary_values, probe, rehearse


def proofs_of(
    method: Method, spectrum: Mapping[str, Exact] | None = None, recursion: Proof | None = None
) -> dict[str, Proof]:
    """Each kind of proof that this method can have. `spectrum` holds the constants of data for least squares."""
    spectral = Spectral(describe(method, arbitrary_values(method)), spectrum or {})
    proofs: list[Proof | None] = [Searched(), recursion or HAND_PROOFS.get(method), spectral]
    return {proof.name: proof for proof in proofs if proof}


def check(claim: Claim) -> Checked:
    """Raise Rejected unless the claim follows."""
    check_shape(claim)
    if obstacle := claim.proof.obstacle(claim.method, claim.setting, claim.guarantee, claim.quantity):
        raise Rejected(obstacle)
    check_fit(claim.method, claim.setting, claim.step)  # an update may branch on its parameters
    rehearse(claim, at_full_scale)
    claim.check_bounds()
    return Checked(claim, claim.proof.check(claim))


def check_shape(claim: Claim) -> None:
    """Raise InputError unless the claim has the fields that its method, guarantee and proof call for."""
    method, setting, guarantee = claim.method, claim.setting.validate(), claim.guarantee
    if guarantee not in guarantees_of(method, setting):
        raise InputError(f"{method.name} has no such guarantee under these assumptions")
    bounds = [guarantee.rate, *(["factor"] if guarantee.factor_period else []), *claim.proof.fields(guarantee)]
    bounds += [name for name in claim.proof.optional_fields(guarantee) if name in claim.bounds]
    for part, found, wanted in (
        ("parameters", claim.parameters.keys() - {"batch"}, parameter_names(method, setting, guarantee, claim.proof)),
        ("guarantee", claim.bounds.keys(), bounds),
    ):
        if found != set(wanted):
            raise InputError(f"the exact fields of the {part} must be {', '.join(wanted)}")
    check_ranges(method, claim.parameters)
    check_fit(method, setting)
    check_quantity(setting, guarantee, claim.quantity)


def parameter_names(method: Method, setting: Setting, guarantee: Guarantee, proof: Proof) -> list[str]:
    """All but `batch`, which is optional."""
    return [*method.parameters, *proof.parameters(method, setting), *guarantee.loop_parameters]


def check_ranges(method: Method, parameters: Mapping[str, Exact]) -> None:
    for name, value in parameters.items():
        kind = method.parameters.get(name, Step())
        if name == "growth" and value <= 1:
            raise InputError("growth must be more than 1")
        if not kind.admits(value):
            raise InputError(f"{name} must be {kind.range}")


def counts_components(method: Method, noisy: bool, step: StepDescription | None = None) -> bool:
    step = step or probe(method)
    takes_means = bool(full_gradients(step)) or bool(method.named(Estimate))
    return bool(step.samples) and (takes_means or not noisy)


def check_fit(method: Method, setting: Setting, step: StepDescription | None = None) -> None:
    """Raise InputError unless the method is one for this class of problems. A given step replaces an arbitrary one."""
    step = step or probe(method)
    if counts_components(method, setting.noisy, step) and "n" not in setting.constants:
        raise InputError(f"{method.name} needs the number of components: give --n")
    if method.named(Table) and not setting.uniform:
        raise InputError(f"{method.name} keeps a table, whose proof needs uniform draws; try l-svrg")
    if H in setting.operators and not step.uses(H):
        raise InputError(f"{method.name} never calls f.prox, so it cannot solve a problem with an h")


def check_quantity(setting: Setting, guarantee: Guarantee, quantity: str) -> None:
    if quantity not in (allowed := ("gap",) if guarantee.chaining is Chaining.AVERAGE else QUANTITIES):
        raise InputError(f"the quantity must be {' or '.join(allowed)}")
    if quantity not in (defined := setting.problem_class.quantities(setting)):
        raise InputError(f"under these assumptions the {quantity} need not vanish; bound the {' or '.join(defined)}")
