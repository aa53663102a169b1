"""Saved certificates and users' methods, for any test."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
SAVED = sorted(path.stem for path in (FIXTURES / "format-1").glob("*.json"))


def saved_path(name):
    return FIXTURES / "format-1" / f"{name}.json"


def saved(name):
    return json.loads(saved_path(name).read_bytes())


def own(name):
    return f"{FIXTURES / 'own_methods.py'}:{name}"
