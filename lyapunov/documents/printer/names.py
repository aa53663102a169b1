"""Names and characters as LaTeX mathematics."""

import re

from ...certificates.symbols import GREEK, SHORT_GREEK
from ..blocks import Math

SIGNS = {
    "∇": r"\nabla ", "‖": r"\Vert ", "≤": r"\le ", "≥": r"\ge ", "−": "-", "·": r"\cdot ", "×": r"\times ",
    "′": "'", "⟨": r"\langle ", "⟩": r"\rangle ", "≈": r"\approx ", "⁺": "^{+}", "ᵀ": r"^{\top}", "…": r"\dots ",
    "±": r"\pm ", "√": r"\surd ", "∈": r"\in ", "→": r"\to ", "∂": r"\partial ", "∘": r"\circ ",
    **{c: f"^{{{i}}}" for i, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{c: f"_{{{i}}}" for i, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{letter: f"\\{name} " for letter, name in GREEK.items()},
}  # fmt: skip
_STEMS = {name: f"\\{SHORT_GREEK.get(name, name)}" for name in (*GREEK.values(), *SHORT_GREEK, "min", "max", "log")}
_STEMS["batch"] = "b"
_WHOLE = {"sigma2": r"\sigma^{2}", "sigma2_y": r"\sigma_{y}^{2}", "L_prime": "L'", "NTgamma": r"NT\gamma"}
_WHOLE |= {"lower": r"\ell", "upper": "U", "delta0": r"\Delta_{0}", "constant": "C"}
_WHOLE |= {"contraction": r"\alpha", "strong_growth": r"\rho", "mixing": r"\lambda"}  # as their assumptions say
_ACCENTS = {"snap": r"\tilde", "bar": r"\bar", "hat": r"\hat"}
DRAWS = ("i", "j", *(f"i_{{{time}}}" for time in range(3, 10)))  # k, l, m and r have other meanings
EFFECTIVE_BATCH = "b_eff"  # by which a mini-batch of distinct components divides a variance
# Until a document is finished, the LaTeX of a method's name is marked with that name. See derivation/symbols.py.
MARKED = re.compile(r"⟦(?P<tex>[^⟦|]*)\|(?P<name>[^⟧]*)⟧")


def parameter_name(name: str) -> str:
    """The name of a parameter's symbol, which is never one of the document's own."""
    return name + "!"


def unmarked(tex: str) -> str:
    return MARKED.sub(r"\g<tex>", tex)


def vector_tex(name: str) -> str:
    """One called f, g or h is bold, to tell it from the function."""
    return rf"\mathbf{{{name}}}" if name in ("f", "g", "h") else name_tex(name)


def name_tex(name: str) -> str:
    """An identifier, a user's included: `lam1` is λ with a subscript, and `x_snap` is x with a tilde."""
    if name.endswith("!"):
        return f"⟦{name_tex(name[:-1])}|{name[:-1]}⟧"
    if name in _WHOLE or re.search(r"[{\\]", name):  # a symbol of our own may be named by its LaTeX
        return _WHOLE.get(name, name)
    plain, _, accent = name.rpartition("_")
    if plain and accent in _ACCENTS:
        stem, below, subscript = name_tex(plain).partition("_{")
        return f"{_ACCENTS[accent]}{{{stem}}}{below}{subscript}"
    stem, *marks = re.split(r"_+|(?<=[^\W\d_])(?=\d+$)", name)
    if not stem or "" in marks:
        return _word(name)
    return _word(stem) + (f"_{{{','.join(_word(mark, 2) for mark in marks)}}}" if marks else "")


def _word(word: str, italic_up_to: int = 1) -> str:
    if word in _STEMS or word in GREEK:
        return _STEMS[GREEK.get(word, word)]
    safe = re.sub(r"[^A-Za-z0-9]", lambda found: r"\_" if found[0] == "_" else f"U{ord(found[0]):04X}", word)
    return safe if len(safe) <= italic_up_to or safe.isdigit() else rf"\mathrm{{{safe}}}"


def indexed(tex: str, index: str) -> str:
    return (f"{{{tex}}}" if "_" in unmarked(tex) else tex) + f"_{{{index}}}"


def point_tex(label: str) -> str:
    """A label of a trace, such as x, x*, x+, x' or x'@+."""
    if "@" in label:
        point, state = label.split("@")
        return indexed(point_tex(point), state.replace("~", r"\sim "))
    name = label.rstrip("*+'")
    mark = label[len(name) :]
    names_a_block = mark.strip("+") and name in ("x", "y")  # as x* and x' do
    stem = name if names_a_block else f"⟦{vector_tex(name)}|{name}⟧"
    return stem + (f"^{{{mark}}}" if mark.strip("'") else mark)


_NAME = r"(?:sigma2?|min|max|mean|log|[A-Za-zα-ωΔΘ]\d?)(?:_[A-Za-z]+)*"
_TOKEN = re.compile(rf"∇[xyw]\b|\^\([\d/]+\)|{_NAME}|.")
_ENDING = re.compile(r"('s|-[A-Za-z]{2,})*[,;:.]?$")
_MATH_WORD = re.compile(rf"(?:{_NAME}(?![A-Za-z])|[^A-Za-z])+")


def prose(sentence: str) -> list[str | Math]:
    """One of our own sentences whose mathematics is written in Unicode, as the assumptions and the rules are."""
    parts: list[str | Math] = []
    for i, word in enumerate(sentence.split()):
        stem, space = _ENDING.sub("", word), " " if i else ""
        ending = word[len(stem) :]
        # A bracket that this word opens and English closes belongs to the sentence.
        opening = "(" if stem.startswith("(") and ending.startswith("-") and ")" not in word else ""
        core = stem.removeprefix(opening)
        if core in ("a", "mean") or (core == "A" and i == 0) or not _MATH_WORD.fullmatch(core):
            parts.append(space + word)
            continue
        tex = "".join(map(_token_tex, _TOKEN.findall(core)))
        if parts and isinstance(parts[-1], Math) and not opening:
            parts[-1] = Math(parts[-1].tex + (r"\," if re.search("mean.*}$", parts[-1].tex) else " ") + tex)
        else:
            parts += [space + opening, Math(tex)]
        parts += [ending] if ending else []
    return parts


def _token_tex(token: str) -> str:
    if re.fullmatch(_NAME, token):
        return name_tex(token) + " "
    if len(token) > 1:
        return rf"\nabla_{{{token[1]}}}" if token[0] == "∇" else f"^{{{token[2:-1]}}}"
    return "^{*}" if token == "*" else SIGNS.get(token, token)
