"""Files that a command is asked to write, refused before any long work."""

import os
import re
from pathlib import Path
from typing import Any

from ..certificates.files import PathLike, require_writable
from ..language.errors import InputError

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def is_plot(path: PathLike) -> bool:
    return Path(path).suffix.lower() in PLOT_SUFFIXES


def require_outputs(paths: list[PathLike | None], *inputs: Any) -> None:
    """An output may not be another output, or a file that is read: data, a certificate or FILE.py:NAME."""
    files = [re.sub(r"(?<=\.py):\w+$", "", os.fspath(item)) for item in inputs if isinstance(item, str | os.PathLike)]
    taken = {Path(file).resolve() for file in files if os.path.exists(file)}
    for path in paths:
        if path is not None:
            require_writable(path)
            if Path(path).resolve() in taken:
                raise InputError(f"cannot write {path}: this command already reads or writes that file")
            taken.add(Path(path).resolve())


def require_plot(path: PathLike | None) -> None:
    if path is not None and not is_plot(path):
        raise InputError(f"the name of a plot must end in {', '.join(PLOT_SUFFIXES)}")
