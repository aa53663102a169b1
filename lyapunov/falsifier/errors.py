"""Why a case is left out."""


class OutOfReach(Exception):
    """The two sides of a bound cannot be worked out on this function at this point."""
