"""Saved certificates and users' methods, for any test."""

import json
from pathlib import Path

import splittings

FIXTURES = Path(__file__).parent / "fixtures"
SAVED = sorted(path.stem for path in (FIXTURES / "format-1").glob("*.json"))


def saved_path(name):
    return FIXTURES / "format-1" / f"{name}.json"


def saved(name):
    return json.loads(saved_path(name).read_bytes())


def own(name):
    return f"{FIXTURES / 'own_methods.py'}:{name}"


FORMAT_5 = sorted(path.stem for path in (FIXTURES / "format-5").glob("*.json"))


def of_format_5(name):
    """The file's content, and its method unless that is built in."""
    document = json.loads((FIXTURES / "format-5" / f"{name}.json").read_bytes())
    return document, getattr(splittings, document["method"]) if "update" in document else None
