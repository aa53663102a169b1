"""A short proof is read back from its Markdown, on scalars, and each identity must hold exactly as it is printed."""

import re

import pytest
import sympy
from sympy.parsing.sympy_parser import implicit_multiplication, parse_expr, rationalize, standard_transformations

import lyapunov

x, w, best, sign = sympy.symbols("x w best sign")
smooth, noise, slope, penalty = map(sympy.Function, ("smooth", "noise", "slope", "penalty"))
SPELLINGS = {
    r"\\Big[lr]|\\,|\\quad": " ",
    r"\\cdot": "*",
    r"x\^\{\*\}": " best ",
    r"x\^\{\+\}": " after ",
    r"x_\{0\}": " x ",
    r"\\mathrm\{Var\}_\{i\}": " variance",
    r"\\nabla f_\{i\}": " sampled",
    r"\\nabla f": " grad",
    r"D_\{(.)\}": r" D\1",
    r"\[\\mathrm\{(F\d+)\}\]": r" \1 ",
    r"\\Vert(.*?)\\Vert\^\{2\}": r" (\1)**2 ",
    r"\\langle(.*?),(.*?)\\rangle": r" (\1)*(\2) ",
    r"\\frac\{(\d+)\}\{(\d+)\}": r" (\1/\2) ",
    r"\^\{(-?\d+)\}": r"**(\1)",
    r"\\": " ",
}


def read(tex, names):
    for old, new in SPELLINGS.items():
        tex = re.sub(old, new, tex)
    steps = (*standard_transformations, implicit_multiplication, rationalize)
    return parse_expr(tex.strip(), local_dict=dict(names), transformations=steps)


def names_for(certificate, composite):
    """Values and gradients are unknown functions of the point. A sample adds `sign` times its noise, for sign = ±1."""
    tilt = slope(best) if composite else 0
    at = sympy.Symbol("at")
    functions = {
        "grad": slope(at) - slope(best) + tilt,
        "sampled": slope(at) - slope(best) + tilt + sign * noise(at),
        "f": smooth(at),
        "h": penalty(at),
        "Df": smooth(at) - smooth(best) - tilt * (at - best),
        "Dh": (penalty(at) - penalty(best) + tilt * (at - best)) * int(composite),
    }
    functions["Delta"] = functions["Df"] + functions["Dh"]
    numbers = certificate.constants | certificate.parameters | {"gamma": certificate.guarantee["gamma"]}
    names = {name: sympy.Lambda(at, value) for name, value in functions.items()}
    names["variance"] = lambda vector: expectation((vector - expectation(vector)) ** 2)
    return names | {name: sympy.Rational(value) for name, value in numbers.items()}


def expectation(number):
    return sympy.expand(number.subs(sign, 1) + number.subs(sign, -1)) / 2


def leftovers(text, certificate, composite):
    """For each printed identity, its left side less its right."""
    formulas = re.sub(r" \\\\\n&\\qquad \{\}", " ", text).replace(r",\qquad", "\n&").replace(" \\\\\n", "\n")
    names = names_for(certificate, composite)
    defined = dict(re.findall(r"^& ?(V|Q|\\ell|x\^\{\+\}) = (.*)", formulas, re.MULTILINE))
    names["after"] = read(re.sub(r"\\mathrm\{prox\}_\{.*?\}", "", defined["x^{+}"]), names)
    if composite:
        names["after"] -= names["eta"] * sympy.Symbol("s")
        formulas = formulas.replace("h'(x^{+})", " s ")
    V, Q, ell = (read(defined[name], names) for name in ("V", "Q", r"\ell"))
    for label, smaller, larger in re.findall(r"\\mathrm\{(F\d+)\{:\}\}(.*)\\le (.*)", formulas):
        names[label] = read(larger, names) - read(smaller, names)
    moved = V.xreplace({x: names["after"], w: x}) * names.get("p", 1)
    stayed = V.xreplace({x: names["after"]}) * (1 - names.get("p", 1))
    slacks = [(1 - names["gamma"]) * V - moved - stayed, V - ell * Q]
    slacks.append(read(re.search(r"V_0 \\le (.*)", formulas)[1], names) - V.xreplace({w: x}))
    printed = [read(tex, names) for tex in re.findall(r"\\mathrm\{slack\} = (.*)", formulas)]
    return [expectation(slack - right) for slack, right in zip(slacks, [*printed, sympy.S.Zero], strict=False)]


@pytest.mark.parametrize("name", ["gd-short", "l-svrg-short", "proximal-short"])
def test_each_identity_is_exact_as_printed(name, certified):
    certificate = certified(name)
    text = lyapunov.derive(certificate).markdown()
    assert leftovers(text, certificate, "composite" in certificate.assumptions) == [0, 0, 0]
    assert r"\approx" not in text


def test_a_changed_multiplier_is_noticed(certified):
    text = lyapunov.derive(certified("gd-short")).markdown().replace(r"[\mathrm{F1}]", r"2 [\mathrm{F1}]")
    assert leftovers(text, certified("gd-short"), False)[0] != 0


def test_only_facts_that_are_used_are_stated(each_certificate):
    text = lyapunov.derive(each_certificate).markdown()
    stated = set(re.findall(r"\\mathrm\{(F\d+)\{:\}\}", text))
    assert stated == set(re.findall(r"\[\\mathrm\{(F\d+)\}\]", "".join(re.findall(r"\$\$.*?\$\$", text, re.DOTALL))))
