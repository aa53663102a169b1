"""What is released may be added to, and never taken away. `python tests/test_public_api.py` records additions."""

import inspect
import json
from pathlib import Path

import typer

import lyapunov
import lyapunov.estimators
import lyapunov.strategies
import solvers
from lyapunov.cli import app

RECORD = Path(__file__).parent / "fixtures" / "public-api.json"
RELEASED = RECORD.with_name("public-api-1.json")


def arguments(item):
    if not callable(item) or (isinstance(item, type) and issubclass(item, Exception)):
        return []
    return list(inspect.signature(item).parameters)


def surface():
    modules = (lyapunov, lyapunov.estimators, lyapunov.strategies, solvers)
    found = {f"{m.__name__}.{name}": arguments(getattr(m, name)) for m in modules for name in m.__all__}
    # Only `certify` and `verify` make certificates, so it is the methods that are public.
    found["lyapunov.Certificate"] = ["save", "to_json"] if {"save", "to_json"} <= set(dir(lyapunov.Certificate)) else []
    for name, command in typer.main.get_command(app).commands.items():
        found[f"lyapunov {name}"] = sorted(flag for option in command.params for flag in option.opts if flag[0] == "-")
    return found


def test_the_public_api_is_the_one_recorded():
    assert surface() == json.loads(RECORD.read_bytes())


def test_every_released_flag_and_argument_is_still_there_and_in_its_place():
    now = surface()
    for name, parts in json.loads(RELEASED.read_bytes()).items():
        assert set(parts) <= set(now[name]), name
        # A last `options` is the ** that takes the rest, so new keywords go before it.
        in_order = [] if " " in name else parts[:-1] if parts[-1:] == ["options"] else parts
        assert now[name][: len(in_order)] == in_order, name


if __name__ == "__main__":
    lines = (f"  {json.dumps(name)}: {json.dumps(parts)}" for name, parts in surface().items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
