import hashlib
import shutil
import subprocess

import pytest

from lyapunov.documents.coq.units import library


@pytest.fixture(scope="session")
def coqc():
    if shutil.which("coqc") is None:
        pytest.skip("coqc is not on the PATH; on Debian, `apt install coq`")

    def run(folder, *arguments):
        return subprocess.run(["coqc", "-q", *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture(scope="session")
def compiled_library(coqc, request, tmp_path_factory):
    """The whole library as one module. It takes longer than most exports do, so it is kept between runs."""
    source, folder = "\n".join(unit.body for unit in library().values()), tmp_path_factory.mktemp("library")
    key = hashlib.sha256((source + coqc(folder, "--version").stdout).encode()).hexdigest()[:16]
    kept = request.config.cache.mkdir(f"coq-{key}") if hasattr(request.config, "cache") else folder
    if not (kept / "Library.vo").exists():
        (folder / "Library.v").write_text(source, "utf-8")
        result = coqc(folder, "-Q", ".", "Whole", "Library.v")
        assert result.returncode == 0, result.stderr
        # In two moves, so that another worker never sees half a file.
        shutil.move(folder / "Library.vo", kept / folder.parent.name).replace(kept / "Library.vo")
    return kept


@pytest.fixture
def coq_errors(coqc, compiled_library, tmp_path):
    """What Coq objects to in a source that may use the library, or "" if it accepts it."""

    def check(*sources):
        (tmp_path / "Case.v").write_text("\n".join(["From Whole Require Import Library.", *sources]), "utf-8")
        result = coqc(tmp_path, "-Q", compiled_library, "Whole", "Case.v")
        return (result.stderr or "coqc was stopped") if result.returncode else ""

    return check
