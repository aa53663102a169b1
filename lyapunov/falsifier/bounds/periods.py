"""What a factor can be for: a step, an epoch of either kind, or a restart."""

from collections.abc import Mapping
from typing import ClassVar

from ...language.declarations import Estimate, Snapshot
from ...language.numbers import Exact
from ..dynamics.stages import ADD, STEP, TOTAL, Repeat, Stage, certain, epoch, restart
from ..dynamics.stepping import Run, State, Vectors


class Period:
    """One step, which may begin at any state."""

    name: ClassVar[str] = "step"
    needs: ClassVar[tuple[str, ...]] = ()  # the parameters that `stage` is made from
    renews: ClassVar[tuple[type[Snapshot | Estimate], ...]] = ()  # the state that is set anew as it begins
    stage: Stage = STEP
    repeats = 1  # how many times the factor applies over `stage`

    def __init__(self, parameters: Mapping[str, Exact]) -> None:
        pass

    def free(self, run: Run) -> Vectors:
        """The vectors that may be anything as it begins, each as it is at the optimum."""
        return {name: at for name, at in run.at_rest().items() if name not in run.method.named(*self.renews)}

    def begin(self, run: Run, point: Vectors) -> State:
        return run.reset(run.state(point)) if self.renews else run.state(point)

    def start(self, run: Run, iterates: Vectors) -> State:
        """The state with which the first one begins."""
        return run.start(iterates)


class Epoch(Period):
    name = "epoch"
    needs: ClassVar[tuple[str, ...]] = ("N",)
    renews = (Snapshot, Estimate)

    def __init__(self, parameters: Mapping[str, Exact]) -> None:
        self.stage = epoch(int(parameters["N"]))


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


class AveragedEpoch(Period):
    """N steps from a fresh start, and then a fresh start at the mean of the new iterates."""

    name = "epoch"
    needs = ("N",)

    def __init__(self, parameters: Mapping[str, Exact]) -> None:
        self._steps = int(parameters["N"])
        self.stage = Repeat((Repeat((STEP, ADD), self._steps), certain(self._start_at_mean)))

    def _start_at_mean(self, run: Run, state: State) -> State:
        mean = run.f.optima[0] + run.vectors(state)[TOTAL] / self._steps
        return self.start(run, {run.method.iterates["x"]: mean})

    def free(self, run: Run) -> Vectors:
        return run.optima

    def start(self, run: Run, iterates: Vectors) -> State:
        return run.start(iterates) | {TOTAL: run.f.optima[0] * 0}

    def begin(self, run: Run, point: Vectors) -> State:
        return self.start(run, point)
