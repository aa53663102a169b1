import json
import os
import subprocess
import sys
from fractions import Fraction as F
from importlib.metadata import version

import pytest
from samples import own, saved_path

from lyapunov import certify
from lyapunov.certificates.numbers import write_number
from lyapunov.cli import COMMANDS, main, progress
from lyapunov.language.numbers import read_input

GD = "certify gd --L 1 --mu 0.1 --eta 1"
VR = "certify vr-agda --L 1 --mu 0.1 --n 100"
BLOCKS = "--mu-g 1 --L-g 1 --L-xx 1 --L-xy 1 --L-yy 1 --v-xx 1 --v-xy 1 --v-yx 1 --v-yy 1 --n 5"


def test_certify_then_verify(tmp_path, capsys):
    assert main([*GD.replace("gd", "GD").split(), "--json", "--out", str(tmp_path / "c.json")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads((tmp_path / "c.json").read_bytes())
    assert main(["verify", str(tmp_path / "c.json")]) == 0
    assert capsys.readouterr().out.startswith("verified: gd")


def test_greek_letters_survive_a_locale_that_lacks_them():
    command = [sys.executable, "-m", "lyapunov", "verify", saved_path("gd")]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "γ" in done.stdout.decode()


def test_the_version_is_shown(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"lyapunov {version('lyapunov')}\n"


def test_names_are_read_in_any_case(capsys):
    assert main([*GD.split(), "--proof", "SDP", "--variant", "Last-Iterate"]) == 0
    assert main(["falsify", "VR-AGDA", "--misprint", "D-Term"]) == 1
    assert "refuted" in capsys.readouterr().out


def test_a_users_method_with_a_pin_of_its_own(tmp_path):
    file = str(tmp_path / "c.json")
    options = "--L 1 --mu 0.1 --eta 1 --pin momentum=1/3"
    assert main(["certify", own("nesterov"), *options.split(), "--out", file]) == 0
    assert json.loads((tmp_path / "c.json").read_bytes())["parameters"]["momentum"] == "1/3"
    assert [
        main(["verify", file, *more]) for more in ([], ["--method", own("nesterov")], ["--method", own("sgd")])
    ] == [2, 0, 1]


def test_no_certificate_is_status_1_and_still_json(capsys):
    assert main([*GD.replace("--eta 1", "--eta 3").split(), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["status"] == "not certified"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("certify vr-agda --L 1 --mu 2 --n 5", "mu cannot exceed L"),
        (f"certify vr-agda --mu-y 10 {BLOCKS}", "mu_y cannot exceed L_yy"),
        (f"certify vr-agda {BLOCKS}", "need --mu-y"),
        (f"certify vr-agda --mu-y 1 --L 1 {BLOCKS}", "--L is not a constant here"),
        ("certify vr-agda --L 0 --mu 0 --n 5", "must be positive"),
        ("certify vr-agda --L -1 --mu 0.1 --n 5", "L must be positive"),
        ("certify vr-agda --L nan --mu 0.1 --n 5", "finite number"),
        ("certify vr-agda --L 1/0 --mu 0.1 --n 5", "finite number"),
        ("certify vr-agda --L 1 --mu 1e-999999999 --n 5", "between 1e-300"),
        ("certify vr-agda --L 1 --mu 1e-200 --n 5", "100 digits"),
        ("certify vr-agda --L 1 --mu 0.1 --n 2.5", "whole number"),
        ("certify vr-agda --L 1 --mu 0.1", "give --n"),
        ("certify gd --L 1 --assume pl", "need --mu"),
        (f"{VR} --N 0", "whole number"),
        (f"{VR} --alpha 1 --k1 1", "not both"),
        (f"{VR} --eta 1", "--eta does not apply"),
        (f"{VR} --lam1 1 --proof sdp", "--lam1 does not apply"),
        (f"{VR} --T 5 --variant last-iterate", "--T"),
        (f"{VR} --proof recursion --variant last-iterate", "only the variant restart"),
        (f"{VR} --proof guess", "recursion or sdp"),
        (f"{VR} --eps 2", "between 0 and 1"),
        (f"{VR} --assume convex", "no assumption for vr-agda"),
        (f"{VR} --pin tau", "NAME=X"),
        (f"{VR} --pin seed=1", "NAME=X"),
        (f"{VR} --target y", "describes data"),
        (f"{VR} --colour", "No such option"),
        (f"{GD} --proof recursion", "no hand proof"),
        (f"{GD} --batch 2", "--batch does not apply"),
        ("certify heavy-ball --L 1 --mu 0.1 --momentum 1", "less than 1"),
        ("certify l-svrg --L 1 --mu 0.1 --n 5 --p 2", "at most 1"),
        ("certify saga --L 1 --mu 0.1 --n 5 --batch 5", "below n"),
        ("certify svrg++ --L 1 --n 5 --growth 1", "more than 1"),
        ("certify svrg++ --L 1 --n 5 --eps 0.1", "--delta0"),
        ("certify adam --L 1", "unknown method"),
        ("certify missing.py:mine --L 1", "no such file"),
        ("certify vr-agda missing.csv", "missing.csv"),
        ("certify vr-agda --problem nonconvex-pl --L 1", "measured from the problem"),
    ],
)
def test_bad_input_is_one_line_and_leaves_the_output_alone(tmp_path, capsys, command, cause):
    (tmp_path / "c.json").write_text("precious")
    assert main([*command.split(), "--out", str(tmp_path / "c.json")]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_an_output_that_cannot_be_written_is_refused(tmp_path, capsys):
    assert [main([*GD.split(), "--out", str(path)]) for path in (tmp_path, tmp_path / "no" / "c.json")] == [2, 2]
    assert capsys.readouterr().err.count("cannot write") == 2


def test_text_from_a_file_cannot_forge_a_line_of_output(tmp_path, capsys):
    document = json.loads(saved_path("gd").read_bytes()) | {
        "data": {"source": "a\nverified: \x1b[2J", "preprocessing": 3}
    }
    (tmp_path / "c.json").write_text(json.dumps(document))
    assert main(["verify", str(tmp_path / "c.json")]) == 2
    document["data"]["preprocessing"] = []
    (tmp_path / "c.json").write_text(json.dumps(document))
    assert main(["verify", str(tmp_path / "c.json")]) == 0
    assert r"a\nverified: \x1b[2J" in capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example_and_offers_json(capsys, command):
    assert main([command, "--help"]) == 0
    text = capsys.readouterr().out
    assert f"lyapunov {command}" in text.split("Example:")[1]
    assert "--json" in text


def test_numbers_are_read_exactly_and_written_back_so():
    assert {read_input(value, "mu") for value in ("0.1", "1/10", "1e-1", " 0.10 ", 0.1, F(1, 10))} == {F(1, 10)}
    assert read_input("1e6", "n") == read_input(1e6, "n") == 10**6
    for number in (F(1, 3), F(1, 10**40), F(123456789 * 10**20), F(-5, 4), F(0), 1 - F(1, 10**30), F(1, 2**70)):
        assert F(write_number(number)) == number


@pytest.mark.parametrize("command", ["certify gd", "falsify", "derive"])
def test_an_input_is_never_overwritten(tmp_path, capsys, command):
    file = tmp_path / "input.md"
    file.write_bytes(saved_path("gd").read_bytes())
    assert main([*command.split(), str(file), "--out", str(file)]) == 2
    assert "already reads" in capsys.readouterr().err
    assert file.read_bytes() == saved_path("gd").read_bytes()


def test_ctrl_c_is_reported(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lyapunov.search.best.best_certificate", interrupt)
    assert main(GD.split()) == 130
    assert "interrupted" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "options"),
    [("", {}), ("--no-standardise", {"standardise": False}), ("--no-intercept", {"intercept": False})],
)
def test_a_switch_means_what_its_keyword_does(tmp_path, capsys, flags, options):
    data = tmp_path / "data.csv"
    data.write_text("a,b,y\n1,5,0\n2,3,1\n4,9,0\n3,1,1\n5,8,1\n2,2,0\n")
    assert main(["certify", "gd", str(data), "--eta", "0.001", "--json", *flags.split()]) == 0
    assert json.loads(capsys.readouterr().out) == certify("gd", data, eta="0.001", **options).to_json()


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_progress_goes_to_standard_error(monkeypatch, capsys, on_a_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_a_terminal)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", -1)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress_bar("running") as show:
        show(0.5)
    out, err = capsys.readouterr()
    assert (out, "50%" in err, "running: 50%\n" in err) == ("", True, not on_a_terminal)


def test_compare_says_that_the_steps_of_a_noisy_method_diminish(capsys):
    numbers = ["--L", "1", "--mu", "0.5", "--sigma2", "1", "--delta0", "1", "--eps", "1e-3"]
    assert main(["compare", *numbers, "--only", "--method", "sgd"]) == 0
    out = capsys.readouterr().out
    assert "with the steps scaled by 2/(2 + γk) at step k, for γ = 0." in out
    assert "if the first f − min f is at least 1; from a smaller one, it reaches 0.001" in out


def test_compare_gives_the_constants_that_an_update_reads(capsys):
    assert main(["compare", "--L", "2", "--mu", "0.5", "--n", "4", "--only", "--method", "l-katyusha"]) == 0
    assert "its update reads L=2  mu=0.5" in capsys.readouterr().out


def test_compare_says_all_that_is_needed_to_follow_a_plan(tmp_path, capsys):
    (tmp_path / "own.py").write_text(
        "from lyapunov import *\n@method(x=Point(), gamma=Step())\ndef own(f, x, gamma):\n"
        "    return {'x': x - gamma * f.grad(x)}\n"
    )
    methods = [f"--method={name}" for name in (f"{tmp_path / 'own.py'}:own", "saga", "svrg++")]
    assert main(["compare", "--L", "1", "--n", "20", "--batch", "2", "--eps", "0.1", "--only", *methods]) == 0
    out = capsys.readouterr().out
    needed = (
        "gamma_hat=",
        "is the method's own gamma",
        "batch=2",
        "distinct rows",
        "last snapshot",
        "mean over the iterates",
    )
    assert [text for text in needed if text not in out] == []
