"""What a factor can be for: a step, an epoch or a restart."""

from collections.abc import Mapping
from typing import ClassVar

from ...language.declarations import Snapshot
from ...language.numbers import Exact
from ..dynamics.stages import STEP, Stage, epoch, restart
from ..dynamics.stepping import Run, State, Vectors


class Period:
    """One step, which may begin at any state."""

    name: ClassVar[str] = "step"
    needs: ClassVar[tuple[str, ...]] = ()  # the parameters that `stage` is made from
    stage: Stage = STEP
    repeats = 1  # how many times the factor applies over `stage`

    def __init__(self, parameters: Mapping[str, Exact]) -> None:
        pass

    def free(self, run: Run) -> Vectors:
        """The vectors that may be anything as it begins, each as it is at the optimum."""
        return run.at_rest()

    def begin(self, run: Run, point: Vectors) -> State:
        return run.state(point)


class Epoch(Period):
    name = "epoch"
    needs: ClassVar[tuple[str, ...]] = ("N",)

    def __init__(self, parameters: Mapping[str, Exact]) -> None:
        self.stage = epoch(int(parameters["N"]))

    def free(self, run: Run) -> Vectors:
        return {name: at for name, at in run.at_rest().items() if name not in run.method.named(Snapshot)}

    def begin(self, run: Run, point: Vectors) -> State:
        return run.reset(run.state(point))


class StepOfEpoch(Epoch):
    """A factor for each step of an epoch is tested over the whole epoch."""

    def __init__(self, parameters: Mapping[str, Exact]) -> None:
        super().__init__(parameters)
        self.repeats = int(parameters["N"])


class Restart(Epoch):
    name = "restart"
    needs = ("N", "T")

    def __init__(self, parameters: Mapping[str, Exact]) -> None:
        self.stage = restart(int(parameters["N"]), int(parameters["T"]))
