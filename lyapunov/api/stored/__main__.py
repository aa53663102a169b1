"""Searches for the stored theorems again: those named as arguments, or all of them."""

import sys

from ..prove import prove
from . import RECIPES, path_of

for name in sys.argv[1:] or RECIPES:
    print(name, prove(out=path_of(name), **RECIPES[name]), flush=True)
