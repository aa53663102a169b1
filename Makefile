PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal

.PHONY: run test test-slow test-long mutants lint docs pages notebook benchmarks

run: .venv/has-test
	mkdir -p out
	$(BIN)/lyapunov run vr-agda --proof spectral --out out/certificate.json --plot out/decay.png --report out/report.html
	$(BIN)/python benchmarks/four_proofs.py out/proofs.png out/certificate.json

test: .venv/has-test
	$(PYTEST)

test-slow: .venv/has-test
	LYAPUNOV_PROFILE=slow $(PYTEST) -m slow

test-long: .venv/has-test
	LYAPUNOV_PROFILE=long $(PYTEST)

mutants: .venv/has-mutants
	$(BIN)/mutmut run
	$(BIN)/mutmut results

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-dev
	$(BIN)/zensical build --clean --strict

pages: .venv/has-test
	$(BIN)/python -m lyapunov.documents.pages docs

notebook: .venv/has-notebook
	$(BIN)/python -c "import nbclient, nbformat, sys; book = nbformat.read(sys.argv[1], 4); \
		nbformat.write(nbclient.execute(book, record_timing=False), sys.argv[1])" docs/researcher.ipynb

benchmarks: .venv/has-benchmarks
	$(BIN)/python benchmarks/certifying.py
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/spectral.py

# Each target installs the extra that it needs, once for each change of pyproject.toml.
.venv/has-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[$*]'
	touch $@
