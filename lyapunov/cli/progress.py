"""How `run` and `sweep` share out and show long work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from .output import note

Workers = Annotated[int, typer.Option(metavar="K", help="How many workers; -1 is one for each core.")]
SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A function of the share that is done: a bar on a terminal, and elsewhere a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=1, visible=False)
            yield lambda share: bar.update(task, completed=share, visible=True)
        return
    last_line = time.monotonic()

    def show(share: float) -> None:
        nonlocal last_line
        if not share:
            last_line = time.monotonic()
        elif share < 1 and time.monotonic() > last_line + SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            note(f"{label}: {share:.0%}")

    yield show
