"""Options are parsed once, and a certificate says only what was checked."""

import inspect
import os
import pickle
import subprocess
import sys
from fractions import Fraction as F

import pytest
from samples import SAVED, own, saved, saved_path

import lyapunov
from lyapunov import Given, InputError, Point, Step, certify, method, verify
from lyapunov.api.certify import pose
from lyapunov.api.options import OPTIONS
from lyapunov.api.request import Request
from lyapunov.checker.reading import FORMAT
from lyapunov.cli import main
from lyapunov.methods.registry import built_in

TENTH = {"L": 1, "mu": 0.1}


def question(name, **options):
    defined = built_in(name) if isinstance(name, str) else name
    return pose(defined, None, Request.parse(defined, None, options))


@pytest.mark.parametrize(
    ("name", "options", "meant"),
    [
        ("gd", {"etta": 1}, "eta"),
        ("gd", {"asume": "pl"}, "assume"),
        ("gd", {"assume": "strongly_convex"}, "strongly-convex"),
        ("gd", {"Mu": 1}, "mu"),
        ("gd", {"pin": {"et": 1}}, "eta"),
        ("gd", {"proof": "spd"}, "sdp"),
        ("vr-agda", {"n": 9, "variant": "restarts"}, "restart"),
        ("sagaa", {}, "saga"),
    ],
)
def test_a_mistyped_name_gets_the_one_that_was_meant(name, options, meant):
    with pytest.raises(InputError, match=rf"did you mean {meant}\?"):
        certify(name, **TENTH, **options)


@pytest.mark.parametrize("pin", [{"eta": "1/2"}, ["eta=0.5"], "eta = 1/2"])
def test_a_pin_has_a_python_form(pin):
    assert question("gd", pin=pin, **TENTH).pins == {"eta": F(1, 2)}


@pytest.mark.parametrize("pin", ["eta", {"L": 2}, {"momentum": 0}, [3], {1: 2}])
def test_a_malformed_or_repeated_pin_is_refused(pin):
    with pytest.raises(InputError, match="--pin"):
        question("heavy-ball", pin=pin, momentum=0.5, **TENTH)


def test_parsing_leaves_the_options_as_they_were():
    options = {"L": 1, "mu": "0.1", "pin": {"eta": 1}, "assume": ["pl"], "proof": None}
    before = pickle.dumps(options)
    assert Request.parse(built_in("gd"), None, options).constants == {"L": 1, "mu": F(1, 10)}
    assert pickle.dumps(options) == before


@pytest.mark.parametrize("name", ["rho", "delta", "lower", "l1", "short", "sampling", "pin", "intercept"])
def test_a_parameter_keeps_a_name_that_became_an_option(name):
    def update(f, x, **step):
        return {"x": x - step[name] * f.grad(x)}

    update.__signature__ = inspect.Signature([inspect.Parameter(n, 1) for n in ("f", "x", name)])
    assert name in OPTIONS
    assert question(method(x=Point(), **{name: Step()})(update), **TENTH, **{name: 0.5}).pins == {name: F(1, 2)}


def test_a_parameter_cannot_take_the_name_of_a_command_s_argument():
    with pytest.raises(InputError, match="`seed` is reserved"):
        question(method(x=Point(), seed=Given())(lambda f, x, seed: {}), **TENTH)


@pytest.mark.parametrize(
    ("name", "options", "assumed", "quantity"),
    [
        ("gd", TENTH, "strongly-convex", "gap"),
        ("gd", {"L": 1}, "convex", "gap"),
        ("page", {"L": 1, "n": 9, "assume": "nonconvex"}, "nonconvex nonconvex-components", "gradient"),
        (
            "saga",
            {"n": 9, "assume": "composite"} | TENTH,
            "strongly-convex strongly-convex-components composite",
            "gap",
        ),
        ("extragradient", TENTH, "strongly-convex-strongly-concave", "distance"),
        ("extragradient", {"L": 1}, "convex-concave", "gradient"),
        ("agda", {"assume": "composite"} | TENTH, "strongly-convex-strongly-concave composite", "distance"),
        ("gd", {"quantity": "Distance"} | TENTH, "strongly-convex", "distance"),
    ],
)
def test_what_is_assumed_and_bounded_follows_from_what_is_given(name, options, assumed, quantity):
    asked = question(name, **options)
    assert (asked.setting.names, asked.quantity) == (("smooth", *assumed.split()), quantity)


def test_a_certificate_cannot_be_edited_into_saying_something_else():
    document = saved("vr-agda-sdp-restart-data")
    certificate = verify(document)
    before = certificate.to_json()
    document["data"]["rows"] = 1
    for part in ("constants", "parameters", "guarantee", "assumptions", "data"):
        getattr(certificate, part).clear()
    certificate.data["preprocessing"].append("edited")
    certificate.to_json()["multipliers"]["step 0"].clear()
    for name in ("guarantee", "statement", "method", "plan", "notes"):
        with pytest.raises(AttributeError):
            setattr(certificate, name, None)
    assert certificate.to_json() == before and certificate.guarantee["gamma"] == F(before["guarantee"]["gamma"])


def test_a_certificate_survives_pickling():
    certificate = verify(saved("saga") | {"statement": "reworded"})
    again = pickle.loads(pickle.dumps(certificate))
    assert (again.to_json(), again.notes) == (certificate.to_json(), certificate.notes) and again.notes


def test_a_plan_for_diminishing_steps_says_what_it_shrinks():
    statement = verify(saved("stochastic-agda-diminishing")).statement
    assert "E V_k ≤ t_k·max(V_0, 2·noise/γ)" in statement and "plan shrinks the bound on V" in statement


@pytest.mark.parametrize("name", SAVED)
def test_a_file_of_format_1_is_written_again_in_the_newest(name):
    assert verify(saved(name), own(name[4:]) if name.startswith("own-") else None).to_json()["format"] == FORMAT


@pytest.mark.parametrize("out", ["new/", "new/.", "."])
def test_an_output_that_names_a_folder_is_refused(out, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["certify", "gd", "--L", "1", "--mu", "0.1", "--out", out]) == 2
    assert "is a folder" in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["verify", str(saved_path("gd"))], ["--help"], ["verify", "absent", "--json"]])
def test_a_closed_pipe_is_not_a_rejection(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "lyapunov", *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 141 and b"Traceback" not in done.stderr


def test_ctrl_c_during_start_up_prints_no_traceback():
    program = """
import runpy, sys
class Interrupting:
    def find_spec(self, name, *_):
        if name in ("typer", "fractions", "lyapunov.language"):
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupting())
runpy.run_module("lyapunov", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "interrupted: stopped at your request\n")


def test_every_public_name_resolves():
    assert [name for name in lyapunov.__all__ if getattr(lyapunov, name).__name__ != name] == []
