"""Which declarations of state, parameters and loops make a method."""

import inspect

import pytest

from lyapunov import (
    AveragedEpochs,
    Direction,
    Epochs,
    Estimate,
    Given,
    GrowingEpochs,
    InputError,
    Point,
    Snapshot,
    Step,
    Table,
    method,
)  # fmt: skip

SNAPSHOT = {"x": Point(), "w": Snapshot("x")}


@pytest.mark.parametrize(
    ("declarations", "cause"),
    [
        ({"loop": Epochs(restart=5), **SNAPSHOT, "z": Point()}, "`restart` must be a bool"),
        ({"loop": Epochs(restart="no"), **SNAPSHOT}, "`restart` must be a bool"),
        ({"loop": Epochs(restart=True), **SNAPSHOT, "z": Point()}, "no other state"),
        ({"loop": type("Own", (Epochs,), {})(True), **SNAPSHOT, "z": Direction()}, "no other state"),
        ({"loop": Epochs(), **SNAPSHOT, "z": Table()}, "a Table is for"),
        ({"loop": Epochs(), "x": Point(), "w": Point()}, "needs a Snapshot or an Estimate"),
        ({"loop": Epochs, **SNAPSHOT}, "loop must be"),
        (SNAPSHOT, "needs a loop with epochs"),
        ({"loop": GrowingEpochs(), "x": Point(), "z": Point(), "w": Snapshot("z")}, "of the first Point"),
        ({"loop": GrowingEpochs(), **SNAPSHOT, "quantity": "distance"}, "bounds the gap"),
        ({"loop": AveragedEpochs(), **SNAPSHOT, "z": Point("y"), "v": Snapshot("z")}, "of a minimisation"),
        ({"loop": AveragedEpochs(), **SNAPSHOT, "z": Estimate()}, "no Table and no Estimate"),
        ({"loop": AveragedEpochs(), **SNAPSHOT, "z": Table()}, "no Table and no Estimate"),
        ({"loop": Epochs(), "x": Point(), "z": Direction(), "w": Snapshot("z")}, "snapshot of a Point"),
        ({"x": Point(), "w": Point("z")}, "there are no others"),
        ({"x": Point(), "w": Direction("y")}, "if it uses that block"),
        ({"x": Point("y")}, 'needs a Point of block "x"'),
        ({"x": Point(), "w": Table("y")}, "must name a Given"),
        ({"w": Table("y"), "x": Point()}, "must name a Given"),
        ({"w": Direction("y"), "x": Point()}, "if it uses that block"),
        ({"loop": GrowingEpochs(), **SNAPSHOT, "y": Point("y")}, "of a minimisation"),
        ({"x": Point(), "w": Point}, "must be both"),
        ({"x": Point(), "N": Step()}, "reserved"),
        ({"x": Point(), "L": Given()}, "undeclared"),
        ({"x": Point(), "quantity": "error"}, "quantity must be"),
        ({"x": Point(), "potential": [len]}, "map names to functions"),
        ({"x": Point(), "potential": {"gap": 1}}, "map names to functions"),
    ],
)
def test_a_declaration_that_no_theorem_covers_is_refused(declarations, cause):
    def update():
        pass

    names = ["f", *(name for name in declarations if name not in ("loop", "quantity", "potential"))]
    update.__signature__ = inspect.Signature(
        [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD) for n in names]
    )
    with pytest.raises(InputError, match=cause):
        method(**declarations)(update)


def test_a_restart_renews_an_estimate():
    assert method(loop=Epochs(restart=True), x=Point(), g=Estimate())(lambda f, x, g: {}).loop.restart


def test_the_first_point_of_each_block_is_reported():
    game = method(v=Point("y"), u=Point("x"), y=Point("y"), x=Point("x"))(lambda f, v, u, y, x: {})
    assert list(game.iterates.items()) == [("x", "u"), ("y", "v")]
