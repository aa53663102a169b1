import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction as F

import pytest
from samples import FIXTURES, SAVED, own, saved, saved_path

from lyapunov import InputError, Rejected, verify
from lyapunov.api.inputs import load_method
from lyapunov.checker.reading import FORMAT, read_claim
from lyapunov.methods.registry import built_in

BUILT_IN = [name for name in SAVED if not name.startswith("own-")]


def edited(name, part, field, change):
    """A certificate with one exact field changed, and nothing derived left to disagree with it."""
    document = saved(name)
    document.pop("plan", None)
    for section, floats in ("parameters", ("k1", "k2")), ("guarantee", ("NTgamma", "cost", "floor")):
        document[section] = {key: value for key, value in document[section].items() if key not in floats}
    document[part][field] = str(change(F(document[part][field])))
    return document


@pytest.mark.parametrize("name", SAVED)
def test_every_saved_certificate_verifies_and_opens_whole(name):
    document = saved(name)
    reopened = verify(saved_path(name), own(name[4:]) if name.startswith("own-") else None).to_json()
    for part in ("constants", "parameters", "guarantee"):
        assert reopened[part] | {"floor": 0} == pytest.approx(document[part] | {"floor": 0})  # a floor is migrated
    assert [reopened.get(part) for part in ("plan", "data", "potential", "multipliers")] == [
        document.get(part) for part in ("plan", "data", "potential", "multipliers")
    ]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_better_rate_is_rejected(name):
    rate, change = ("theta", F(95, 100)) if name.startswith("svrg++") else ("gamma", F(105, 100))
    verify(edited(name, "guarantee", rate, lambda value: value))
    with pytest.raises(Rejected):
        verify(edited(name, "guarantee", rate, lambda value: value * change))


@pytest.mark.parametrize("name", [name for name in BUILT_IN if "diminishing" not in name])
def test_a_smaller_factor_is_rejected(name):
    with pytest.raises(Rejected, match="factor"):
        verify(edited(name, "guarantee", "factor", lambda value: value * F(9999, 10000)))


@pytest.mark.parametrize("name", ["vr-agda-recursion", "vr-agda-sdp"])
@pytest.mark.parametrize(
    ("part", "field", "by"),
    [("parameters", "alpha", 2), ("parameters", "beta", 2), ("parameters", "lam", 9), ("parameters", "N", 2),
     ("constants", "L", F(11, 10)), ("constants", "mu", F(9, 10))],
)  # fmt: skip
def test_an_edited_parameter_or_constant_is_rejected(name, part, field, by):
    with pytest.raises(Rejected):
        verify(edited(name, part, field, lambda value: value * by))


def test_a_restart_that_does_not_shrink_is_rejected():
    document = edited("vr-agda-recursion", "parameters", "T", lambda _: 1)
    document["guarantee"]["factor"] = "100000"
    with pytest.raises(Rejected, match="not shown to shrink"):
        verify(document)


def assign(*path):
    def change(document):
        for key in path[:-2]:
            document = document[key]
        document[path[-2]] = path[-1]

    return change


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("vr-agda-sdp", assign("multipliers", "step 0", "primal-pl(x)", "-1e-40"), "multiplier of primal-pl"),
        ("vr-agda-sdp", assign("potential", -1, "weights", "|x_snap-x|^2", "-1e-40"), "sum of squares"),
        ("vr-agda-sdp", assign("potential", -1, "k", 215), "uncovered"),
        ("vr-agda-sdp", assign("potential", 0, "k", 1), "uncovered"),
        ("vr-agda-sdp", assign("potential", 2, "k", 1), "uncovered"),
        ("vr-agda-sdp", assign("multipliers", "step 0", "wishful(x)", "1"), "not a fact"),
        ("vr-agda-sdp", assign("multipliers", "step 0", "monotone(x,y,x*,y*)", "0"), "not a fact"),
        ("vr-agda-sdp", assign("multipliers", "step 0", "primal-pl(y)", "0"), "not a fact"),
        ("vr-agda-sdp", assign("multipliers", "step 0", "x-variance[i](x+,y,x,y)", "0"), "its own draw"),
        ("vr-agda-sdp", assign("multipliers", "step 999", {}), "no part of this proof"),
        ("vr-agda-sdp", assign("guarantee", "cost", 1.0), "cost is stated"),
        ("vr-agda-sdp", assign("guarantee", "cost", float("nan")), "cost is stated"),
        ("vr-agda-sdp", assign("parameters", "k1", 0.0184), "k1 is stated"),
        ("vr-agda-sdp", assign("potential", 0, "weights", "A", "2"), "is not A . λB"),
        ("vr-agda-sdp", assign("potential", 0, "weights", "B", "2"), "is not A . λB"),
        ("vr-agda-sdp", assign("guarantee", "lower", "0"), "lower bound"),
        ("vr-agda-sdp", assign("guarantee", "lower", "2"), "bound 0"),
        ("vr-agda-recursion", assign("guarantee", "variant", "last-iterate"), "only the variant restart"),
        ("vr-agda-recursion", assign("guarantee", "gamma", "-1"), "between 0 and 1"),
        ("vr-agda-recursion", assign("plan", "restarts", 1), "plan"),
        ("svrg++-recursion", assign("assumptions", 2, "name", "nonconvex-components"), "^step: "),
        ("svrg++-sdp", assign("assumptions", 2, "name", "nonconvex-components"), "step"),
        ("svrg++-sdp", assign("potential", 0, "weights", "gap(x_snap)", "1"), "must not depend on the snapshot"),
        ("gd", assign("assumptions", 1, "name", "pl"), "left over"),
        ("gd", assign("potential", 0, "k", 1), "knot 0"),
        ("stochastic-agda-constant", assign("guarantee", "noise", "0"), "left over"),
        ("stochastic-agda-constant", assign("guarantee", "noise", "-1"), "cannot be negative"),
    ],
)
def test_a_false_proof_is_rejected(name, change, cause):
    document = saved(name)
    change(document)
    with pytest.raises(Rejected, match=cause):
        verify(document)


def test_a_remainder_indefinite_by_1e_30_is_rejected():
    """With both interpolation inequalities at x and x*, ‖x − x*‖² falls by exactly 19% and leaves a singular square."""
    document = saved("gd")
    document["potential"] = [{"k": 0, "weights": {"|x-x*|^2": "1"}}]
    document["multipliers"] = {
        "step": {"interpolation(x,x*)": "1", "interpolation(x*,x)": "1"},
        "bound": {"descent(x,x*)": "2"},
    }
    document["guarantee"] = {"gamma": "0.19", "factor": "0.81", "lower": "2", "variant": "last-iterate"}
    assert verify(document).guarantee["factor"] == F(81, 100)
    document["guarantee"]["gamma"] = str(F(19, 100) + F(1, 10**30))
    with pytest.raises(Rejected, match="not a sum of squares"):
        verify(document)


def test_a_certificate_is_only_for_the_method_that_it_names():
    nesterov, gd = load_method(own("nesterov")), built_in("gd")
    assert verify(saved("gd") | {"method": "GD"}, gd).method == "gd"
    for name, other in [
        ("gd", built_in("saga")),
        ("gd", replace(gd)),
        ("own-nesterov", replace(nesterov, name="other")),
        ("own-nesterov", replace(nesterov, update=built_in("heavy-ball").update)),
    ]:
        with pytest.raises(Rejected, match=r"not for the one given|not the one that was certified"):
            verify(saved(name), other)


def test_a_claim_is_read_only_if_it_has_the_right_shape():
    with pytest.raises(InputError, match="eta must be positive"):
        read_claim(edited("gd", "parameters", "eta", lambda eta: -eta))


@pytest.mark.parametrize(("field", "number", "obligation"), [("upper", "0.99", "start"), ("lower", "0.9", "bound")])
def test_the_bounds_that_a_hand_proof_states_on_its_potential_are_checked(field, number, obligation):
    document = saved("vr-agda-recursion")
    document["guarantee"][field] = number
    with pytest.raises(Rejected, match=f"^{obligation}"):
        verify(document)


def test_the_order_of_facts_does_not_matter():
    document = saved("l-svrg")
    document["multipliers"] = {name: dict(reversed(facts.items())) for name, facts in document["multipliers"].items()}
    assert verify(document).method == "l-svrg"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (assign("format", FORMAT + 1), "newer"),
        (assign("format", True), "malformed"),
        (assign("method", "../evil.py:run"), "unknown method"),
        (assign("proof", "trust me"), "recursion or sdp"),
        (assign("assumptions", []), "must include smooth"),
        (assign("constants", "mu", "2"), "cannot exceed"),
        (assign("constants", "mu", 0.1), "must be exact"),
        (assign("constants", "mu", "1e-999999999"), "between 1e-300"),
        (assign("constants", {"L": "1", "mu": "0.1"}), "--n"),
        (assign("parameters", "N", 0), "whole number"),
        (assign("parameters", "alpha", "-1"), "positive"),
        (assign("parameters", "extra", "1"), "exact fields"),
        (assign("guarantee", "factor", None), "exact fields"),
        (assign("guarantee", "cost", "cheap"), "JSON number"),
        (assign("parameters", "k1", None), "JSON number"),
        (assign("against", {}), "counterexample.*falsify"),
        (assign("guarantee", "variant", "best"), "variant"),
        (assign("potential", []), "one or more knots"),
        (assign("potential", 0, "weights", {"A": "1"}), "same terms"),
        (assign("potential", -1, "weights", {"A": "1"}), "same terms"),
        (assign("potential", [{"k": 0, "weights": {f"t{i}": f"1/{10**290 + i}" for i in range(9)}}]), "8000 bits"),
        (assign("potential", [{"k": k, "weights": {}} for k in range(100)]), "more than 64 pieces"),
        (assign("multipliers", "step 0", "primal-pl(x)", "1/" + "7" * 5000), "longer than"),
        (assign("multipliers", "step 0", {f"f{i}": f"{10**500}/{10**500 + i}" for i in range(9)}), "8000 bits"),
        (assign("multipliers", "step 0", {f"f{i}": "1" for i in range(501)}), "more than 500 facts"),
    ],
)
def test_a_malformed_certificate_is_bad_input(change, cause):
    document = saved("vr-agda-sdp")
    change(document)
    with pytest.raises(InputError, match=cause):
        verify(document)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b'{"format": 1, "me', "cut short"), (b"[]", "not a certificate"), (b"[" * 10**5, "not valid"),
     (b'{"format": 1, "format": 1}', "repeated"), (b" " * 4_000_001, "limit of 4 MB"), (b"\xff\xfe\xfa", "not valid")],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_a_damaged_file_is_bad_input(tmp_path, content, cause):
    (tmp_path / "c.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        verify(tmp_path / "c.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_verifies(tmp_path, encoding):
    text = json.dumps(saved("saga"), indent=1, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "c.json").write_bytes(text.encode(encoding))
    assert verify(tmp_path / "c.json").guarantee == verify(saved_path("saga")).guarantee


def test_verify_and_help_load_no_heavy_library_and_nothing_of_the_search():
    files = [str(saved_path(name)) for name in ("vr-agda-sdp", "vr-agda-recursion")]
    program = f"""
import sys
from lyapunov.cli import main
assert [main(["verify", file]) for file in {files}] + [main(["--help"])] == [0, 0, 0]
heavy = ("numpy", "scipy", "sympy", "numba", "matplotlib", "clarabel", "hypothesis", "lyapunov.search")
sys.exit(", ".join(name for name in heavy if name in sys.modules) or 0)
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("format-[23]/*.json")), ids=lambda path: path.stem)
def test_every_saved_file_of_a_later_format_verifies_and_opens_whole(path):
    given = own(path.stem[4:]) if path.stem.startswith("own-") else None
    document, reopened = json.loads(path.read_bytes()), verify(path, given).to_json()
    assert reopened.keys() == document.keys() and reopened["format"] == FORMAT
    for part in ("parameters", "guarantee"):
        assert reopened.pop(part) == pytest.approx(document.pop(part))
    assert [
        part for part in document.keys() - {"format", "statement", "assumptions"} if reopened[part] != document[part]
    ] == []
