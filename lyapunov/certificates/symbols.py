"""One meaning for each symbol: a name of the user's gets a hat wherever the text has its own use for that symbol."""

import re
from collections.abc import Callable, Iterable, Mapping

from ..checker.probing import probe
from ..classes.catalogue import class_of
from ..language.loops import AveragedEpochs, GrowingEpochs
from ..language.method import Method

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ζ": "zeta", "η": "eta", "θ": "theta",
    "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau",
    "φ": "varphi", "χ": "chi", "ψ": "psi", "ω": "omega", "Δ": "Delta", "Θ": "Theta", "Σ": "Sigma", "ℓ": "ell",
}  # fmt: skip
SHORT_GREEK = {"lam": "lambda", "phi": "varphi", "eps": "varepsilon"}
# The symbols of a certificate's or a theorem's statement, and the fields that are shown beside it.
_STATED = {
    *("gamma", "kappa", "lambda", "mu", "varepsilon", "k", "K", "e", "A", "B", "C", "E", "Q", "S", "V", "V_0", "t_k"),
    *("NTgamma", "constant", "cost", "factor", "floor", "lower", "noise", "quantity", "start", "upper", "variant"),
}
_STATED_OF_A_MEAN_SNAPSHOT = {"theta", "m", "P"}


def distinct(names: Iterable[str], spelled: Callable[[str], str], is_taken: Callable[[str], bool]) -> dict[str, str]:
    """Each name, with hats until its spelling is neither taken nor that of another name."""
    chosen: dict[str, str] = {}
    for name in sorted(names, key=lambda name: is_taken(spelled(name))):
        symbol = name
        while is_taken(spelled(symbol)) or spelled(symbol) in map(spelled, chosen.values()):
            symbol += "_hat"
        chosen[name] = symbol
    return chosen


def in_letters(name: str) -> str:
    """The same for γ as for gamma."""
    written = "".join(GREEK.get(letter, letter) for letter in name)
    return SHORT_GREEK.get(written, written)


def plain_symbols(method: Method) -> dict[str, str]:
    """The names of a method that plain text, such as the terminal's, must write differently."""
    averages = isinstance(method.loop, GrowingEpochs | AveragedEpochs)
    stated = _STATED | _STATED_OF_A_MEAN_SNAPSHOT if averages else _STATED
    stated = stated | _constants_of_its_operators(method)
    chosen = distinct([*method.state, *method.parameters], in_letters, stated.__contains__)
    return {name: symbol for name, symbol in chosen.items() if symbol != name}


def _constants_of_its_operators(method: Method) -> set[str]:
    """Such as the ω of a compressor."""
    known = class_of(method).assumptions
    used = [name for name, entry in known.items() if any(map(probe(method).uses, entry.operators))]
    return {constant for name in used for each in (name, *known[name].implies) for constant in known[each].own}


def renamed(text: str, symbols: Mapping[str, str]) -> str:
    """A formula or a term, with these symbols for its variables."""
    return re.sub(r"\w+\b(?!\()", lambda word: symbols.get(word[0], word[0]), text)


def term_text(method: Method, term: str) -> str:
    """A term that is one word, such as A, names no state."""
    return term if term.isidentifier() else renamed(term, plain_symbols(method))


def legend(method: Method) -> list[str]:
    return [f"{symbol} is the method's own {name}" for name, symbol in plain_symbols(method).items()]


def roles(method: Method) -> str:
    """What x and y stand for, if the method has other state of those names."""
    if all(name == block or block not in method.state for block, name in method.iterates.items()):
        return ""
    return " and ".join(f"{block} is the method's {name}" for block, name in method.iterates.items())
