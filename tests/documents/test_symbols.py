"""Each symbol has one meaning, whatever the user calls a parameter or a piece of state."""

import re

import pytest

import lyapunov
from lyapunov.cli.output import certificate_lines, theorem_lines
from lyapunov.documents.coq import coq_source

SOURCE = """
from lyapunov import Point, Ratio, Step, method

@method({x}=Point(), {before}=Point(), {step}=Step(), {ratio}=Ratio())
def momentum(oracle, {x}, {before}, {step}, {ratio}):
    return {{"{x}": {x} - {step} * oracle.grad({x}) + {ratio} * ({x} - {before}), "{before}": {x}}}

@method({x}=Point(), {step}=Step())
def descent(oracle, {x}, {step}):
    return {{"{x}": {x} - {step} * oracle.grad({x})}}
"""
PLAIN = {"x": "x", "before": "before", "step": "eta", "ratio": "beta"}


@pytest.fixture
def named(tmp_path):
    def method(which, **names):
        (tmp_path / "own.py").write_text(SOURCE.format(**PLAIN | names), encoding="utf-8")
        return f"{tmp_path / 'own.py'}:{which}"

    return method


@pytest.fixture
def certified_with(named):
    def certificate(**names):
        chosen = PLAIN | names
        pins = {chosen["step"]: 1, chosen["ratio"]: "1/10"}
        return lyapunov.certify(named("momentum", **names), L=1, mu="1/2", pin=pins)

    return certificate


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ({"step": "γ"}, r"with $\hat{\gamma} = 1$"),
        ({"step": "gamma", "ratio": "gamma_hat"}, r"$\hat{\hat{\gamma}} = 1$ and $\hat{\gamma} = 1/10$"),
        ({"step": "eta", "ratio": "η"}, r"$\eta = 1$ and $\hat{\eta} = 1/10$"),
        ({"step": "t1", "ratio": "t_1"}, r"$t_{1} = 1$ and $\hat{t}_{1} = 1/10$"),
        ({"step": "μ", "ratio": "t"}, r"$\hat{\mu} = 1$ and $t = 1/10$"),
        ({"step": "x", "x": "z"}, r"$\hat{x} = 1$"),
        ({"x": "V", "before": "k"}, r"(\hat{V}, \hat{k}) \leftarrow (\hat{V}^{+}, \hat{V})"),
        ({"before": "x0"}, r"(x, \hat{x}_{0}) \leftarrow (x^{+}, x)"),
    ],
    ids=str,
)
def test_a_name_that_has_another_meaning_gets_a_hat(names, shown, certified_with):
    certificate = certified_with(**names)
    text = lyapunov.derive(certificate, method=certificate.checked.claim.method).markdown()
    assert shown in text and "The method's own" in text
    assert not re.search("[⟦⟧!]", text + certificate._repr_markdown_())
    stated = re.findall(r"Definition (\S+)", coq_source(certificate).partition("End Statement")[0])
    assert len(stated) == len(set(stated))


def test_the_terminal_and_coq_tell_a_step_from_the_rate(certified_with):
    certificate = certified_with(step="γ", x="V")
    text = " ".join("\n".join(certificate_lines(certificate)).split())
    assert "γ_hat=1 " in text and "γ_hat is the method's own γ" in text and "(1 − γ)" in text
    assert "gap(V)" not in text and "gap(V_hat)" in text
    assert "Definition gamma_hat := 1." in coq_source(certificate)
    assert certificate.parameters["γ"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(("name", "tex", "plain"), [("t", r"\hat{t}", "t"), ("gamma", r"\hat{\gamma}", "gamma_hat")])
def test_a_theorem_tells_a_step_from_its_own_symbols(name, tex, plain, named):
    method = named("descent", step=name)
    theorem = lyapunov.prove(method, range=[f"{name}<=1/L"])
    text = lyapunov.derive(theorem, method=method).markdown()
    assert rf"x^{{+}} = x - {tex} \nabla f(x)" in text and rf"0 < {tex} \le" in text
    assert r"$t = \kappa^{-1}" in text and f"s_{{{tex}}}" in text
    printed = "\n".join(theorem_lines(theorem, "proved"))
    assert f"0 < {plain} ≤ 1/L" in printed and re.search(rf"with γ = \S*\b{plain}\b", printed)


def test_the_constant_of_a_mean_is_not_called_after_the_compressor():
    @lyapunov.method(x=lyapunov.Point(), eta=lyapunov.Step())
    def compressed(f, x, eta):
        return {"x": x - eta * f.compress(f.grad(x))}

    text = lyapunov.derive(compressed, L=1, omega=1, eta="1/4").markdown()
    assert r"\frac{\mathrm{constant}}{K}" in text and "C_{i}(x')" in text and "C = " not in text


def test_a_run_s_report_tells_a_step_from_the_rate(named, tmp_path):
    data = [[1.0, 0.0], [0.0, 2.0], [1.0, 1.0]], [1.0, 2.0, 2.0]
    lyapunov.run(named("descent", step="gamma"), data, pin={"gamma": "1/10"}, report=tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text("utf-8")
    assert "<dt>gamma_hat</dt><dd>0.1</dd>" in page and page.count("<dt>gamma</dt>") == 1
