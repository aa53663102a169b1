"""The command that repeats a run."""

import os
import shlex
from collections.abc import Mapping
from typing import Any

from ..assumptions.setting import flag
from ..kernel.method import Method
from ..methods.registry import BUILT_IN, is_built_in
from .inputs import MethodLike

_ARRAYS = ("start", "weights")


def invocation(given: MethodLike, method: Method, data: Any, options: Mapping[str, Any]) -> str:
    """A shell command or, if something was given that no flag can hold, a Python call that names it."""
    options = {name: value for name, value in options.items() if value is not None}
    name = given if isinstance(given, str) else method.name if is_built_in(method) else None
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    if name is None or (path is None and data is not None) or options.keys() & _ARRAYS:
        arguments = [repr(name) if name else method.update.__name__]
        arguments += [] if data is None else [repr(path) if path else "data"]
        arguments += [f"{key}={key if key in _ARRAYS else repr(value)}" for key, value in options.items()]
        return f"lyapunov.run({', '.join(arguments)})"
    with_flags = {parameter for entry in BUILT_IN.values() for parameter in entry.method.parameters}
    pinned = {*method.parameters, "m0"} - with_flags
    words = ["lyapunov", "run", name, *([path] if path else [])]
    for key, value in options.items():
        if key in pinned:
            words += ["--pin", f"{key}={value}"]
        elif key == "standardise":
            words += [] if value else ["--no-standardise"]
        elif isinstance(value, bool):
            words += [flag(key)] if value else []
        else:
            words += [
                word
                for part in (value if isinstance(value, list | tuple) else [value])
                for word in (flag(key), str(part))
            ]
    return shlex.join(words)
