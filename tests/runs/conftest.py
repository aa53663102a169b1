import numpy as np
import pytest

from lyapunov.cli import main


@pytest.fixture(scope="session")
def table():
    """Thirty rows with two well-conditioned features, far from standard units."""
    random = np.random.default_rng(0)
    X = random.choice([-1.0, 1.0], (30, 2)) * [10, 0.1] + [50, 1]
    return X, X @ [0.3, -20] + 7 + 0.1 * random.standard_normal(30)


@pytest.fixture
def csv_file(table, tmp_path):
    def write(header="a,b,y", name="data.csv"):
        path = tmp_path / name
        np.savetxt(path, np.column_stack(table), delimiter=",", header=header, comments="", encoding="utf-8")
        return path

    return write


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main([*map(str, arguments), "--workers", "1"])
        return status, *capsys.readouterr()

    return call
