"""Which guarantees each outer loop can have."""

from ..classes.setting import Setting
from ..language.errors import InputError
from ..language.loops import AveragedEpochs, Epochs, GrowingEpochs, Steps
from ..language.method import Method
from .averaging import Averaged, Growing
from .epochs import PerEpoch, PerRestart, Restartable
from .guarantee import Guarantee
from .means import MeanOverEpochs, MeanOverSteps
from .steps import ConstantNoise, Diminishing, PerStep

# An untrusted package that treats guarantees differently has an adapter for each of these.
GUARANTEES = (
    *(PerStep, ConstantNoise, Diminishing),
    *(PerEpoch, Restartable, PerRestart),
    *(Growing, Averaged),
    *(MeanOverSteps, MeanOverEpochs),
)


def guarantees_of(method: Method, setting: Setting) -> tuple[Guarantee, ...]:
    """The first is the default."""
    match method.loop, setting.linear:
        case Steps(), True:
            return (ConstantNoise(), Diminishing()) if setting.noisy else (PerStep(),)
        case Epochs(restart=restart), True:
            return (Restartable(), PerRestart()) if restart else (PerEpoch(),)
        case GrowingEpochs(), _:
            return (Growing(),)
        case AveragedEpochs(), True:
            return (Averaged(),)
        case Steps(), False:
            return _means(MeanOverSteps, setting)
        case Epochs(), False:
            return _means(MeanOverEpochs, setting)
    raise InputError(f"the loop of {method.name} has a guarantee only with a μ; give --mu, or let its epochs grow")


def _means(kind: type[MeanOverSteps], setting: Setting) -> tuple[Guarantee, ...]:
    start = "distance" if setting.convex else "gap"
    return tuple(kind(start, iterates, setting.noisy) for iterates in ("new", "old"))
