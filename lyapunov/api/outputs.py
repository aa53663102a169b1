"""Files that a command is asked to write, refused before any long work."""

import os
from pathlib import Path
from typing import Any

from ..certificates.files import PathLike, require_writable
from ..kernel.errors import InputError
from .inputs import MethodLike

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def is_plot(path: PathLike) -> bool:
    return Path(path).suffix.lower() in PLOT_SUFFIXES


def require_outputs(paths: list[PathLike | None], method: MethodLike, data: Any) -> None:
    inputs = [data, method.rpartition(":")[0] if isinstance(method, str) else None]
    taken = {Path(path).resolve() for path in inputs if isinstance(path, str | os.PathLike)}
    for path in paths:
        if path is not None:
            require_writable(path)
            if Path(path).resolve() in taken:
                raise InputError(f"cannot write {path}: this command already reads or writes that file")
            taken.add(Path(path).resolve())
