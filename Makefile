# Each target creates the environment and installs what it needs. Python 3.15 is enough.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BENCHMARKS := $(basename $(notdir $(shell grep -l '^if __name__' benchmarks/[a-z]*.py)))

.PHONY: verify baseline test lint coq explore reproduce bench mutants

verify: $(VENV)/has-core
	@$(BIN)/evocert verify --baseline reports/baseline.json

baseline: $(VENV)/has-core
	@$(BIN)/evocert verify --baseline reports/baseline.json --update-baseline

test: $(VENV)/has-test
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

coq: $(VENV)/has-test
	$(BIN)/python -m checks.coq --library --transitions --catalogues \
		tests/data/open.toml tests/data/sums.toml tests/data/theorems.toml tests/data/runtime-rules.toml
	$(BIN)/pytest -q -m coq -n 2 --dist loadfile tests/proofs/export

explore: $(VENV)/has-core
	$(BIN)/python -m evocert.gallery

reproduce: $(VENV)/has-core
	$(BIN)/evocert experiment all --out reports/reproduce

bench: $(VENV)/has-bench
	@failed=0; for name in $(BENCHMARKS); do \
		printf '\n## %s\n\n' $$name; $(BIN)/python -m benchmarks.$$name || failed=1; \
	done; exit $$failed

mutants: $(VENV)/has-test
	$(BIN)/python -m benchmarks.mutants

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("evocert needs Python 3.15 or later: try make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)

# Wheels only: a missing wheel fails at once with its name, instead of starting a long build.
$(VENV)/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --quiet --disable-pip-version-check --only-binary :all: \
		-c constraints.txt -e '.$(if $(filter core,$*),,[$*])'
	@$(BIN)/python -m compileall -q evocert proofs evolve checks
	@touch $@
