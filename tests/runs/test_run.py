import json
import math
import shlex
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from samples import own

import lyapunov
import solvers

SHARED = Path(__file__).parents[3] / "shared" / "data"
QUICK = {
    "vr-agda": {"proof": "recursion", "N": 5},
    "svrg++": {},
    "agda": {},
    "stochastic-agda": {"budget": 3000},
    "svrg": {"eta": "0.1", "N": 30},
    "l-svrg": {"eta": "0.1", "p": "0.05"},
    "saga": {"eta": "0.1"},
    "gd": {},
    "heavy-ball": {"eta": "0.5", "momentum": "0.1"},
    "svrg-averaged": {"eta": "0.1", "N": 100},
    "page": {"eta": "0.1", "p": "0.05"},
    "extragradient": {"eta": "0.2"},
}


@pytest.mark.slow
@pytest.mark.parametrize("method", QUICK)
def test_every_method_holds(method, csv_file, capsys):
    run = lyapunov.run(method, csv_file(), **QUICK[method])
    assert run.verdict == "holds", run.reason
    assert len(run.passes) == len(run.potential) == len(run.bound) > 1
    assert run.bound[0] >= run.potential[0] * (1 - 1e-12) and run.potential[0] > 100 * run.potential[-1]
    assert run.passes[-1] <= 1.2 * run.plan.passes
    assert capsys.readouterr() == ("", "")


def test_the_first_run_on_bundled_data(cli):
    status, out, _ = cli("run", "svrg++", "--json", "--out", "c.json", "--eps", "0.005")
    run = json.loads(out)
    assert run["status"] == run["verdict"]
    assert (status, run["verdict"], run["data"]["rows"], run["data"]["features"]) == (0, "holds", 569, 30)
    assert run["potential"][0] > 100 * run["potential"][-1]
    assert run["bound"][1] == pytest.approx(run["bound"][0] / 2)
    assert lyapunov.verify("c.json").to_json() == run["certificate"]
    problem, _ = solvers.load_problem()
    L, distance = float(run["certificate"]["constants"]["L"]), problem.optimum @ problem.optimum
    assert run["parameters"]["m0"] == math.ceil(L * distance / problem.gap(problem.start))
    assert run["quantity"][0] == pytest.approx(problem.gap(problem.start))


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["last-iterate", "restart"])
def test_a_searched_proof_on_the_nonconvex_problem_with_a_batch(variant):
    pins = {"alpha": "0.0015", "beta": "0.03", "lam": 1, "N": 10, "batch": 2}
    run = lyapunov.run("vr-agda", problem="nonconvex-pl", proof="sdp", variant=variant, **pins)
    assert run.verdict == "holds" and run.step_check.passed
    assert run.potential[0] > 100 * run.potential[-1]
    epochs = run.parameters["T"] if variant == "restart" else 1
    assert run.passes[1] == pytest.approx(epochs * (100 + 2 * 2 * 10) / 100)


def test_diminishing_steps_follow_the_certified_schedule(csv_file):
    run = lyapunov.run("stochastic-agda", csv_file(), variant="diminishing", eps=0.05, alpha="0.002", beta="0.1", lam=1)
    assert run.verdict == "holds"
    assert run.parameters["decay"] == run.certificate.guarantee["gamma"]
    assert run.bound[-1] == pytest.approx(0.05 * run.bound[0], rel=0.01)


@pytest.mark.parametrize("name", ["doubling", "buffered", "contraction"])
def test_a_users_method_runs(name, csv_file):
    pins = {"eta": "0.5", "momentum": "0.1"} if name == "buffered" else {}
    assert lyapunov.run(own(name), csv_file(), eps=0.05, seeds=3, **pins).verdict == "holds"


def test_declared_functions_run_and_a_false_constant_is_caught():
    centres = np.array([1.0, 3.0])

    def problem(smoothness):
        functions = (lambda i, x: (x[0] - centres[i]) ** 2), (lambda i, x: 2 * (x - centres[i]))
        constants = {"component_smoothness": smoothness, "component_strong_convexity": 1}
        return solvers.DeclaredMinimisation(*functions, n=2, start=[0.0], **constants)

    assert lyapunov.run("gd", problem(4)).verdict == "holds"
    with pytest.raises(lyapunov.InputError, match="contradicts what was declared"):
        lyapunov.run("gd", problem(1.5))


def test_the_solution_is_in_the_users_units(csv_file, table):
    solution = lyapunov.run("gd", csv_file(), ridge=0, eps=1e-16).solution
    exact = np.linalg.lstsq(np.column_stack([table[0], np.ones(30)]), table[1])[0]
    assert [*solution["coefficients"].values(), solution["intercept"]] == pytest.approx(exact, rel=1e-5)


def test_a_run_stops_above_the_rounding_floor(csv_file):
    run = lyapunov.run("saga", csv_file(), eta="0.1", eps="1e-60")
    assert run.verdict == "holds" and "rounding floor" in run.plan.notes[0]
    assert 1e-22 < run.potential[-1] / run.potential[0] < 1e-15


def test_a_start_at_the_optimum_shows_nothing(table):
    start = solvers.LeastSquares(*table).optimum
    run = lyapunov.run("svrg++", solvers.LeastSquares(*table, start=start), proof="recursion")
    assert (run.verdict, len(run.passes)) == ("inconclusive", 1) and "optimum" in run.reason


@pytest.mark.slow
@pytest.mark.parametrize("short", [("--budget", "1"), ("--eps", "0.9"), ("--seeds", "1")])
def test_a_short_run_is_inconclusive_and_its_remedy_works(short, cli, csv_file):
    command = ("run", "saga", csv_file(), "--eta", "0.1", "--json", *short)
    status, out, _ = cli(*command)
    assert (status, json.loads(out)["verdict"]) == (1, "inconclusive")
    remedy = json.loads(out)["reason"].split("; ")[1].split()[:2]
    assert remedy[0] == short[0] and cli(*command, *remedy)[0] == 0


@pytest.mark.parametrize("variant", ["constant", "diminishing"])
@pytest.mark.parametrize("start", [1e-3, 0.02])
def test_a_bound_that_noise_keeps_above_the_start_tests_nothing(variant, start):
    steps = {"alpha": "0.0003", "beta": "0.0033", "lam": 1, "variant": variant}
    run = lyapunov.run("stochastic-agda", problem="nonconvex-pl", start=(start, start), eps=0.1, **steps)
    assert run.verdict == "inconclusive" and run.bound[-1] > run.potential[0]
    assert ("noise floor" if variant == "constant" else "--eps") in run.reason


def test_a_potential_that_falls_only_as_its_epochs_grow_tests_nothing(cli):
    command = ("run", "svrg++", "--proof", "recursion", "--pin", "m0=1", "--json")
    run = json.loads(cli(*command, "--eps", "0.05")[1])
    assert run["verdict"] == "inconclusive" and run["potential"][-1] < run["potential"][0] / 10
    assert cli(*command, *run["reason"].split("; ")[1].split()[:2])[0] == 0


def test_the_terminal_shows_the_answer_before_the_assumptions(cli, csv_file):
    status, out, err = cli("run", "saga", csv_file(), "--eta", "0.1")
    first_words = [line.split()[0] for line in out.splitlines() if line]
    assert status == 0 and first_words[:3] == ["holds:", "steps", "rate"] and "assuming" in first_words[3:]
    assert err.startswith("running saga: ")


@pytest.mark.slow
def test_large_data_is_measured_less_often(table, monkeypatch):
    def plan():
        return lyapunov.run("svrg", table, eta="1e-5", N=30, proof="sdp", seeds=1, budget=300)

    often = plan()
    for module in ("experiment", "one_step"):
        monkeypatch.setattr(f"lyapunov.runs.{module}.measure_nanoseconds", lambda problem: 1e8)
    seldom = plan()
    assert len(seldom.passes) == 3 < len(often.passes) and seldom.potential[-1] == often.potential[-1]
    assert often.step_check.passed and seldom.step_check is None


def test_a_restart_that_no_budget_could_finish_is_not_begun(csv_file):
    run = lyapunov.run("vr-agda", csv_file(), proof="recursion", alpha="1e-30", N=1)
    assert (run.verdict, run.passes) == ("inconclusive", [0]) and "--budget" in run.reason


def test_steps_with_no_certificate_are_run_anyway(cli, csv_file):
    command = ("run", "svrg++", csv_file(), "--proof", "recursion", "--json", "--out", "c.json")
    status, out, err = cli(*command, "--eta", "0.3")
    run = json.loads(out)
    assert (status, run["verdict"], run["certificate"], run["bound"]) == (1, "uncertified", None, None)
    assert run["observed_cost"] > 0 and not run["diverged"]
    assert "not written" in err and not Path("c.json").exists()
    for step in (3, "1e30"):
        run = json.loads(cli(*command, "--eta", step)[1])
        assert run["diverged"] and "diverges" in run["reason"] and run["solution"] is None
    assert cli(*command, "--eta", 3, "--report", "r.html")[0] == 1 and "No certificate" in Page("r.html").texts[None]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts, self.place = set(), [], {}, None
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.place = dict(attrs).get("id")
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_endtag(self, tag):
        self.place = None

    def handle_data(self, data):
        self.texts[self.place] = self.texts.get(self.place, "") + data


@pytest.mark.slow
def test_the_report_stands_alone_keeps_text_as_text_and_repeats_the_run(cli, csv_file):
    path = csv_file(r"<script>,=1+1,\input{x}", r"$\bad$ <i>é.csv")
    status, out, _ = cli("run", "saga", path, "--eta", "1/10", "--seed", 3, "--report", "r.html", "--out", "p.svg")
    page = Page("r.html")
    assert status == 0 and not page.tags & {"script", "i"} and all(link.startswith("data:") for link in page.links)
    assert all(name in page.texts[None] for name in ("<script>", "=1+1", "input{x}", path.name, "holds"))
    assert Path("p.svg").read_text("utf-8").count("<svg") == 1
    Path("c.json").write_bytes(b64decode(page.links[-1].partition(",")[2]))
    assert lyapunov.verify("c.json").to_json() == json.loads(page.texts["certificate"])
    assert cli(*shlex.split(page.texts["command"])[1:])[1] == out


@pytest.mark.slow
def test_a_report_on_arrays_gives_the_python_call(table, tmp_path):
    lyapunov.run("gd", table, weights=np.ones(30), report=tmp_path / "r.html")
    assert Page(tmp_path / "r.html").texts["command"].startswith("lyapunov.run('gd', data, weights=weights,")


@pytest.mark.parametrize(
    "flags",
    ["--seeds 0", "--seeds 99999", "--seed -1", "--eps 1", "--eps nan", "--budget 0", "--plot p.txt", "--L 1",
     "--report r.docx", "--report missing/r.html", "--out data.csv", "--out same.png --plot same.png", "--pin m0=3"],
)  # fmt: skip
def test_bad_input_gets_one_line_and_damages_nothing(flags, cli, csv_file):
    path = csv_file()
    before = path.read_bytes()
    status, out, err = cli("run", "gd", path, *flags.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and "unexpected" not in err
    assert path.read_bytes() == before and list(Path().iterdir()) == [Path(path.name)]


def test_an_interrupt_leaves_the_old_file(csv_file, tmp_path):
    def interrupt(plan, share):
        if share:
            raise KeyboardInterrupt

    (tmp_path / "r.html").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        lyapunov.run("gd", csv_file(), report=tmp_path / "r.html", progress=interrupt)
    assert (tmp_path / "r.html").read_text() == "old"


@pytest.mark.long
@pytest.mark.skipif(not SHARED.is_dir(), reason="the public data sets are not beside this checkout")
@pytest.mark.parametrize(
    ("method", "name", "options"),
    [
        ("vr-agda", "qsar_aquatic_toxicity.csv", {}),
        ("vr-agda", "winequality-red.csv", {}),
        ("saga", "winequality-red.csv", {"problem": "least-squares", "l1": 0.02, "ridge": 0}),
        ("saga", "a9a", {"l1": 1e-4, "ridge": 1e-4}),
        ("svrg++", "heart_scale", {}),
        ("svrg++", "a9a", {}),
        ("svrg++", "mushrooms", {}),
        ("svrg++", "penguins.csv", {"drop_missing": True, "one_hot": True}),
        ("svrg++", "wisc_bc_data.csv", {"target": "diagnosis", "drop": ["id"]}),
    ],
)
def test_public_data_as_published(method, name, options):
    run = lyapunov.run(method, SHARED / name, **options)
    assert run.verdict == "holds" and run.potential[0] > 100 * run.potential[-1]
