"""Spectral certificates from data, against exact second moments and through the other commands."""

import json
import math
from fractions import Fraction as F
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import lyapunov
import solvers
from lyapunov import Epochs, InputError, Point, Rejected, Snapshot, Step, method
from lyapunov.falsifier.data_sets.members import EqualRows
from lyapunov.falsifier.data_sets.stepping import on_data
from lyapunov.falsifier.dynamics.moments import Moments
from lyapunov.falsifier.dynamics.stages import epoch
from lyapunov.language.oracle import Proximal
from lyapunov.language.step import Replay
from lyapunov.proofs.spectral.proof import Spectral
from lyapunov.runs.potentials import ArrayMeasures
from lyapunov.runs.spectral import SpectralPotential

SAVED = Path(__file__).parents[1] / "fixtures" / "spectral.json"
DATA = Path(__file__).parents[3] / "shared" / "data"


@method(
    loop=Epochs(restart=True),
    x=Point("x"),
    y=Point("y"),
    u=Snapshot("x"),
    v=Snapshot("y"),
    alpha=Step("x"),
    beta=Step("y"),
)
def simultaneous(f, x, y, u, v, alpha, beta):
    fi = f.sample()
    G = fi.grad_x(x, y) - fi.grad_x(u, v) + f.grad_x(u, v)
    H = fi.grad_y(x, y) - fi.grad_y(u, v) + f.grad_y(u, v)
    return {"x": x - alpha * G, "y": y + beta * H}


class Drawn(Proximal):
    """Gradients at linear maps of the state, from the rows themselves. `rows` is None for the full gradient."""

    def __init__(self, problem, rows=None):
        self.A, self.n, self.rows, self.rho = problem.rows, problem.n, rows, float(getattr(problem, "rho", 0))
        self.chances = np.full(self.n, 1 / self.n) if problem.chances is None else problem.chances
        self.weights, self.ridge = (1, 0) if self.rho else (problem.weights, float(problem.ridge))

    def gradient(self, block, at):
        share = np.full(self.n, 1 / self.n)
        if self.rows:
            i = self.rows[block]
            share = np.eye(self.n)[i] / (self.n * self.chances[i] if block == "x" else 1)
        share, scores = (share * self.weights)[:, None], self.A @ at[0]
        if not self.rho:
            return self.A.T @ (share * scores) + self.ridge * at[0]
        return (
            2 * self.A.T @ (share * (scores - at[1]))
            if block == "x"
            else -2 * share * (scores + (self.rho - 1) * at[1])
        )


def second_moments(claim, problem):
    """Each step, and the start of an epoch, as a matrix on the whole second moment, over x in the span of the rows."""
    step, f, n = claim.step.map(float), Drawn(problem), problem.n
    span = np.eye(f.A.shape[1]) if f.ridge else np.linalg.svd(f.A)[2][: np.linalg.matrix_rank(f.A)].T
    bases = [span if slot.block == "x" else np.eye(n) for slot in step.state.values()]
    parts = np.split(np.eye(sum(basis.shape[1] for basis in bases)), np.cumsum([b.shape[1] for b in bases])[:-1])
    state = {name: basis @ part for name, basis, part in zip(step.state, bases, parts, strict=True)}

    def squared(changed):
        matrix = np.vstack([basis.T @ (state | changed)[name] for name, basis in zip(state, bases, strict=True)])
        return np.kron(matrix, matrix)

    def outcomes(path, draw):
        blocks = {call.block for call in path.operations if call.sample == draw}
        if blocks == {"x", "y"} and problem.chances is not None:
            return [(q / n, {"x": i, "y": j}) for (i, q), j in product(enumerate(f.chances), range(n)) if q]
        return [(q, {"x": i, "y": i}) for i, q in enumerate(f.chances if "x" in blocks else [1 / n] * n) if q]

    moved = 0
    for path in step.paths:
        for draws in product(*(outcomes(path, draw + 1) for draw in range(path.samples))):
            changed = Replay(path, f, state, [Drawn(problem, rows) for _, rows in draws]).changed()
            moved = moved + path.probability * math.prod(chance for chance, _ in draws) * squared(changed)
    return moved, squared({name: state[slot.source] for name, slot in step.state.items() if slot.source})


def radius(matrix):
    return np.abs(np.linalg.eigvals(matrix)).max()


def small_case(seed):
    """Heavy rows, rows of zeros, repeated columns, weights and ρ near 1, at steps near the largest that are safe."""
    rng = np.random.default_rng(seed)
    name = ["vr-agda", "vr-agda", "svrg", simultaneous, "vr-agda", "l-svrg", "page-gda", "page"][seed % 8]
    n, game = int(rng.integers(3, 6)), name in ("vr-agda", "page-gda", simultaneous)
    X = rng.normal(size=(n, int(rng.integers(1, 3))))
    X[0] *= rng.choice([1, 5])
    X[-1] *= rng.choice([1, 1, 0])
    X = np.hstack([X, X[:, :1]]) if rng.random() < 0.4 else X
    options = {"weights": rng.uniform(0.2, 2, n) if rng.random() < 0.3 else None}
    options["sampling"] = str(rng.choice(["uniform", "importance"]))
    if game:
        problem = solvers.RobustLeastSquares(
            X, rng.normal(size=n), str(rng.choice(["1.01", "1.1", "2", "8"])), **options
        )
    else:
        problem = solvers.LeastSquares(X, rng.normal(size=n), str(rng.choice(["0", "0.1"])), **options)
    pins = {"p": F(1, n)} if name in ("l-svrg", "page", "page-gda") else {"N": int(rng.integers(2, 13))}
    for scale in 2.0 ** -np.arange(12):
        step = scale * rng.uniform(0.7, 1) / float(problem.spectrum["R"])
        steps = {"alpha": step / 2, "beta": scale / float(problem.rho)} if game else {"eta": step}
        try:
            steps = {key: f"{value:.3g}" for key, value in steps.items()}
            return lyapunov.certify(name, problem, proof="spectral", **pins, **steps), problem
        except Rejected:
            continue
    return lyapunov.certify(name, problem, proof="spectral"), problem


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(8, 200))])
def test_the_exact_rate_never_exceeds_the_certified_one(seed):
    certificate, problem = small_case(seed)
    step, renewal = second_moments(certificate.checked.claim, problem)
    N, T = (certificate.parameters.get(name, 1) for name in "NT")
    epoch = renewal @ np.linalg.matrix_power(step, N)
    assert radius(epoch) <= (1 - certificate.guarantee["gamma"]) ** N
    if "T" in certificate.parameters and T <= 200:
        within, across = (
            sum(np.linalg.matrix_power(m, k) for k in range(count)) for m, count in ((step, N), (epoch, T))
        )
        assert radius(renewal @ within @ across) / (N * T) <= certificate.guarantee["factor"]


@pytest.mark.parametrize("seed", [0, 1, 2, 5, 6, 10, 14, 15])
def test_a_run_measures_a_potential_between_the_gap_and_upper_times_it(seed):
    certificate, problem = small_case(seed)
    claim, f, rng = certificate.checked.claim, ArrayMeasures(problem), np.random.default_rng(seed)
    potential = SpectralPotential(claim, problem).at(0)
    for _ in range(20):
        point = dict(zip("xy", (part + rng.normal(size=len(part)) for part in f.optima), strict=False))
        at = tuple(point.values())
        state = {
            name: f.gradient(slot.block, at) if slot.kind == "estimate" else point[slot.block]
            for name, slot in claim.step.state.items()
        }
        gap = problem.primal_gap(at[0]) + problem.dual_gap(*at) if claim.method.minimax else problem.gap(*at)
        assert gap <= potential(f, state) <= certificate.guarantee["upper"] * gap


@pytest.mark.parametrize("sampling", ["uniform", "importance"])
def test_the_falsifier_follows_equal_rows_as_if_it_kept_them_all(sampling):
    rows, sizes = [(F(1), F(1, 2)), (F(1), F(-1)), (F(0), F(0))], [3, 2, 1]
    problem = solvers.RobustLeastSquares(
        np.repeat(np.array(rows, float), sizes, axis=0), np.ones(6), 3, sampling=sampling
    )
    claim = lyapunov.certify("vr-agda", problem, proof="spectral", alpha="0.1", beta="0.2", N=3).checked.claim
    chances = [F(1, 6)] * 3 if sampling == "uniform" else [F(5, 31), F(8, 31), F(0)]
    run, gap = on_data(claim, tuple(map(EqualRows, sizes, rows, chances)), float)
    moments = Moments(run, gap, epoch(3), run.start(run.optima))
    step, renewal = second_moments(claim, problem)
    whole = radius(renewal @ np.linalg.matrix_power(step, 3))
    assert radius(moments.operator(epoch(3))) == pytest.approx(whole, rel=1e-9)


def test_falsify_spares_a_true_certificate():
    finding = lyapunov.falsify(SAVED, cases=12)
    assert (finding.status, finding.cases) == ("not refuted", 12)
    assert 0.5 < finding.worst_ratio <= 1


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("gamma", "0.12"),
        *(pytest.param(*edit, marks=pytest.mark.long) for edit in (("factor", "0.1"), ("upper", "0.5"))),
    ],
)
def test_falsify_refutes_an_overstated_certificate_and_replays_it(tmp_path, field, value):
    document = json.loads(SAVED.read_text())
    document["guarantee"][field] = value
    finding = lyapunov.falsify(document, cases=30, out=tmp_path / "found.json")
    assert finding.status == "refuted" and "the data set is in the class" in str(finding)
    found = json.loads((tmp_path / "found.json").read_text())
    assert lyapunov.falsify(found).status == "refuted"
    found["rows"][0]["row"][0] = "100"
    with pytest.raises(InputError, match="not in the certificate's class"):
        lyapunov.falsify(found)


def test_derive_and_recursion_print_it():
    text = lyapunov.derive(SAVED).markdown()
    assert "Bernstein" in text and r"v_{1} = 4 R" in text and "multiple of $N$" in text
    rows = lyapunov.recursion(SAVED)
    assert [row["k"] for row in rows] == list(range(13))
    assert rows[0]["c_k"] > rows[-1]["c_k"] == 0 and "m_k" not in rows[0]
    assert rows[0]["a1"] <= rows[-1]["a1"]


@pytest.fixture(scope="module")
def fit():
    rng = np.random.default_rng(0)
    return rng.normal(size=(60, 3)) * [1, 1, 0.4], rng.normal(size=60)


def test_it_is_the_default_only_where_it_is_better(fit):
    assert lyapunov.certify("agda", fit, alpha="0.2", beta=3).proof == "spectral"
    assert lyapunov.certify("gd", fit, eta="0.5").proof == "sdp"


@pytest.mark.slow
def test_a_run_holds_and_its_parameters_can_be_pinned_again(fit):
    run = lyapunov.run(
        "vr-agda", fit, proof="spectral", sampling="importance", N=16, alpha="0.04", beta="0.3", workers=1
    )
    assert run.verdict == "holds" and run.step_check.passed
    parameters, guarantee = run.certificate.parameters, run.certificate.guarantee
    assert guarantee["factor"] == 1 / (parameters["N"] * parameters["T"] * guarantee["gamma"]) < 1
    pins = {name: parameters[name] for name in ("alpha", "beta", "lam", "N", "T")}
    again = lyapunov.certify("vr-agda", fit, proof="spectral", sampling="importance", **pins).guarantee
    assert (again["variant"], again["gamma"]) == ("restart", guarantee["gamma"])


def test_it_says_where_it_cannot_help(fit):
    with pytest.raises(InputError, match="keeps a table"):
        lyapunov.certify("saga", fit, proof="spectral")
    with pytest.raises(InputError, match="needs data for least squares"):
        lyapunov.certify("svrg", (fit[0], fit[1] > 0), problem="logistic", proof="spectral")
    with pytest.raises(Rejected, match="standardise the columns"):
        lyapunov.certify("svrg", (fit[0] * [1, 1, 1e-4], fit[1]), ridge=0, proof="spectral")
    with pytest.raises(Rejected, match="try smaller steps"):
        lyapunov.certify("svrg", fit, proof="spectral", eta=5, N=1000)


def test_the_size_of_a_proof_does_not_grow_with_the_epoch(fit):
    proofs = [
        lyapunov.certify("svrg", fit, proof="spectral", N=N, eta=F(1, N)).checked.claim.proof for N in (10**3, 10**9)
    ]
    assert len({(len(proof.numbers.edges), len(proof.numbers.schedule.knots)) for proof in proofs}) == 1


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "file", "sampling", "most"),
    [
        ("vr-agda", None, "uniform", 16.5),
        ("vr-agda", None, "importance", 6.8),
        ("vr-agda", "qsar_aquatic_toxicity.csv", "uniform", 8),
        ("vr-agda", "qsar_aquatic_toxicity.csv", "importance", 3.1),
        ("vr-agda", "winequality-red.csv", "uniform", 5.5),
        ("vr-agda", "winequality-red.csv", "importance", 2.9),
        ("svrg", "qsar_aquatic_toxicity.csv", "importance", 2),
    ],
)
def test_real_data_is_certified_near_its_hand_tuned_cost(name, file, sampling, most):
    if file and not (DATA / file).exists():
        pytest.skip("the data is not here")
    run = lyapunov.run(name, file and DATA / file, sampling=sampling, workers=1)
    assert (run.certificate.proof, run.verdict) == ("spectral", "holds")
    assert run.certificate.guarantee["cost"] <= most * run.certificate.constants["n"]


@pytest.mark.long
def test_importance_sampling_tames_one_long_row_in_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 5))
    X[0] *= 30
    y = X @ rng.normal(size=5) + rng.normal(size=300) > 0
    uniform, importance = (
        lyapunov.certify("l-svrg", (X, y), problem="logistic", sampling=sampling).guarantee["cost"]
        for sampling in ("uniform", "importance")
    )
    assert uniform >= 5 * importance


EIGHT_ROWS = np.array(
    [
        [0.073, 0.467, -0.808, 3.699, -0.619, -2.444, -1.195, -1.771],
        [-0.077, 0.076, 0.546, 2.686, -1.113, 0.162, -0.112, -1.041],
        [0.903, 0.094, -0.743, -0.922, -0.458, 0.220, -1.010, -0.209],
    ]
).T


def on_eight_rows(**options):
    data = EIGHT_ROWS[:, :2], EIGHT_ROWS[:, 2]
    return lyapunov.certify("vr-agda", data, standardise=False, proof="spectral", sampling="importance", **options)


@pytest.mark.parametrize("pins", [{}, {"N": 4}, {"N": 5}])
def test_an_epoch_of_a_few_steps_is_proved_at_the_first_attempt(pins, monkeypatch):
    check, verdicts = Spectral.check, []

    def counted(proof, claim):
        verdicts.append(claim)
        return check(proof, claim)

    monkeypatch.setattr(Spectral, "check", counted)
    assert on_eight_rows(**pins).guarantee["cost"] < 25
    assert len(verdicts) == 1


def test_a_proof_that_the_checker_rejects_is_followed_by_another(monkeypatch):
    check, seen = Spectral.check, []

    def rejects_the_first(proof, claim):
        seen.append(claim)
        if len(seen) == 1:
            raise Rejected("spoilt")
        return check(proof, claim)

    monkeypatch.setattr(Spectral, "check", rejects_the_first)
    assert on_eight_rows().proof == "spectral"
    assert len(seen) == 2
