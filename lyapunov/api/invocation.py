"""The command that repeats a run."""

import os
import shlex
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..language.errors import flag
from ..language.method import Method
from ..methods.registry import is_built_in
from .inputs import MethodLike
from .options import OPTIONS


def invocation(given: MethodLike, method: Method, data: Any, options: Mapping[str, Any]) -> str:
    """A shell command or, if something was given that no flag can hold, a Python call that names it."""
    options = {name: value for name, value in options.items() if value is not None}
    name = given if isinstance(given, str) else method.name if is_built_in(method) and given is method else None
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    arrays = {key for key in options.keys() & {"lower", "upper"} if np.ndim(options[key])}
    arrays |= options.keys() & {"start", "weights"}
    has_no_flag = arrays or not isinstance(options.get("short", False), bool)
    if name is None or (path is None and data is not None) or has_no_flag:
        arguments = [repr(name) if name else method.update.__name__ if given is method else "recursion"]
        arguments += [] if data is None else [repr(path) if path else "data"]
        arguments += [f"{key}={key if key in arrays else repr(value)}" for key, value in options.items()]
        return f"lyapunov.run({', '.join(arguments)})"
    words = ["lyapunov", "run", name, *([path] if path else [])]
    for key, value in options.items():
        option = OPTIONS.get(key)
        has_flag = option.help if option else key not in method.parameters
        if not has_flag:
            words += ["--pin", f"{key}={value}"]
        elif isinstance(value, Mapping):
            words += [word for pin in value.items() for word in ("--pin", "{}={}".format(*pin))]
        elif value is True:
            words += [flag(key)] if not option or option.on else []
        elif value is False:
            words += [flag(f"no_{key}")] if option and option.off else []
        else:
            for part in value if isinstance(value, list | tuple) else [value]:
                words += [flag(key), str(part)]
    return shlex.join(words)
