"""The groups of options that commands share. Numbers stay text here, so that the API reads them exactly."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from ..api.inputs import OPTION_NAMES
from ..assumptions.setting import flag
from ..kernel.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
MethodName = Annotated[str, typer.Argument(metavar="METHOD", help="A built-in method, or FILE.py:NAME.")]
OwnMethod = Annotated[
    str | None, typer.Option("--method", metavar="FILE.py:NAME", help="Your own method, if the certificate is for one.")
]
Data = Annotated[str | None, typer.Argument(metavar="[DATA]", help="A CSV or LIBSVM file to measure constants from.")]

Group = list[inspect.Parameter]


def _option(name: str, text: str, metavar: str | None = "X", kind: Any = str) -> inspect.Parameter:
    info = typer.Option(flag(name), help=text, metavar=metavar, show_default=False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, info]
    )


def _numbers(**texts: str) -> Group:
    return [_option(name, text) for name, text in texts.items()]


CONSTANTS = [
    *_numbers(
        L="Smoothness; of each component, for a method that samples.",
        mu="Strong convexity, or the PL constant.",
        n="Number of components.",
        L_f="Smoothness of the mean of the components, if less than L.",
        mu_g="Per block: PL constant of g = max_y f.",
        mu_y="Per block: PL constant of −f in y.",
        L_g="Per block: smoothness of g.",
        L_xx="Per block: Lipschitz constant of ∇x f in x.",
        L_xy="Per block: Lipschitz constant of ∇x f in y.",
        L_yy="Per block: Lipschitz constant of ∇y f in y.",
        v_xx="Per block: variance in x, per squared distance in x.",
        v_xy="Per block: variance in x, per squared distance in y.",
        v_yx="Per block: variance in y, per squared distance in x.",
        v_yy="Per block: variance in y, per squared distance in y.",
        sigma2="A sampled gradient has variance at most sigma2 + v_A·A + v_B·B.",
        v_A="See --sigma2; 0 unless given.",
        v_B="See --sigma2; 0 unless given.",
        sigma2_y="The same bound in y, where it differs.",
        v_A_y="See --sigma2-y.",
        v_B_y="See --sigma2-y.",
    ),
    _option("assume", "An assumption, such as pl or nonconvex-components. Repeat it for more.", "NAME", list[str]),
]
PINS = [
    *_numbers(
        alpha="Pin the step in x.",
        beta="Pin the step in y.",
        k1="Pin α as k1·μ²/L³.",
        k2="Pin β as k2/L.",
        lam="Pin λ in V = A + λB.",
        lam1="Pin λ1 of the recursion.",
        lam2="Pin λ2 of the recursion.",
        N="Pin the steps in an epoch.",
        T="Pin the epochs in a restart.",
        eta="Pin the step of a minimisation method.",
        growth="Pin the growth of the epochs; 2 unless given.",
        momentum="Pin the momentum.",
        p="Pin the probability of moving the snapshot.",
        batch="Components drawn for each sampled gradient; 1 unless given.",
    ),
    _option("pin", "Pin a parameter of your own method. Repeat it for more.", "NAME=X", list[str]),
    _option("proof", "recursion (the hand proof) or sdp; the better one unless given.", "P"),
    _option("variant", "last-iterate or restart; with noise, constant or diminishing.", "V"),
    _option("fixed_lambdas", "Use the recursion with λ1 = 1/α and λ2 = 1/β.", None, bool),
]
TARGET = _numbers(
    eps="Plan the work that shrinks the potential by this factor; for svrg++, that reaches this gap.",
    delta0="For svrg++: a bound on f − min f at the start.",
    Theta="For svrg++: a bound on the squared distance from the start to a minimiser.",
)
PROBLEM = [
    _option("problem", "least-squares, logistic, robust-least-squares or nonconvex-pl.", "NAME"),
    _option("ridge", "The ridge of a minimisation problem; 1/n unless given."),
    _option("target", "The target column, by name or number; the last unless given.", "COLUMN"),
    _option("drop", "Leave out a column. Repeat it for more.", "COLUMN", list[str]),
    _option("drop_missing", "Leave out rows with a missing cell.", None, bool),
    _option("one_hot", "Turn each text column into 0/1 columns.", None, bool),
    _option("delimiter", "One character, or tab, semicolon, comma or space.", "D"),
    _option("decimal", "The decimal mark.", "MARK"),
    _option("header", "The line number of the header, or 0 for none.", "LINE", int),
    _option("encoding", "The encoding of the file; UTF-8 unless given.", "NAME"),
    _option("no_standardise", "Use the columns unscaled.", None, bool),
]


def with_options(*groups: Group) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Add these options to a command. Those that the user gave reach its `**options`, ready for the API."""
    shared = [parameter for group in groups for parameter in group]

    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]

        @wraps(command)
        def parsed(**values: Any) -> int:
            given = {p.name: value for p in shared if (value := values.pop(p.name)) not in (None, [], ())}
            if given.pop("no_standardise", False):
                given["standardise"] = False
            for pin in given.pop("pin", ()):
                name, equals, number = pin.partition("=")
                if not equals or name in given or name in values or name in OPTION_NAMES:
                    raise InputError(f"--pin takes NAME=X for a parameter that is not given elsewhere, not {pin!r}")
                given[name] = number
            return command(**values, **given)

        parsed.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        parsed.__annotations__ = {p.name: p.annotation for p in (*own, *shared)}
        return parsed

    return decorate
