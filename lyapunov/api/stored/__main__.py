"""Searches for the stored theorems again: those named as arguments, or all of them."""

import sys

from ..prove import prove
from . import RECIPES, path_of

for name in sys.argv[1:] or RECIPES:
    path = path_of(name)
    print(name, prove(**vars(RECIPES[name]), out=path), flush=True)
