"""The flags of the options that commands share. Numbers stay text here, so that the API reads them exactly."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated

import typer

from ..api.options import OPTIONS, Group, Option
from ..language.errors import flag

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
MethodName = Annotated[str, typer.Argument(metavar="METHOD", help="A built-in method, or FILE.py:NAME.")]
OwnMethod = Annotated[
    str | None, typer.Option("--method", metavar="FILE.py:NAME", help="Your own method, if the certificate is for one.")
]
Data = Annotated[str | None, typer.Argument(metavar="[DATA]", help="A CSV or LIBSVM file to measure constants from.")]

PINS = (Group.PIN, Group.CHOICE)
CONSTANTS = (Group.CONSTANT, Group.ASSUME)
PROBLEM = (Group.PROBLEM, Group.READING)
Command = Callable[..., int]


def _parameter(option: Option) -> inspect.Parameter:
    negated = flag(f"no_{option.name}")
    flags = (
        f"{flag(option.name)}/{negated}" if option.on and option.off else flag(option.name) if option.on else negated
    )
    info = typer.Option(flags, help=option.help, metavar=option.metavar, show_default=False)
    kind = list[str] if option.kind is list else option.kind
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, info]
    )


def with_options(*wanted: Group | str) -> Callable[[Command], Command]:
    """Add these groups of options, and these single ones. Those that the user gave reach the command's `**options`."""
    shared = [
        option for option in OPTIONS.values() if option.help and (option.group in wanted or option.name in wanted)
    ]

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]

        @wraps(command)
        def parsed(**values: object) -> int:
            for option in shared:
                if values[option.name] in (None, [], ()):
                    del values[option.name]
                elif not option.on:
                    values[option.name] = False
            return command(**values)

        parameters = [*own, *map(_parameter, shared)]
        annotations = {parameter.name: parameter.annotation for parameter in parameters}
        parsed.__signature__, parsed.__annotations__ = inspect.Signature(parameters), annotations  # type: ignore[attr-defined]
        return parsed

    return decorate
