PYTHON ?= python3
BIN := .venv/bin
TOO_OLD := datapool needs Python 3.14 or later. Name one, as in: make demo PYTHON=python3.14
NO_VENV := Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv.

.PHONY: help demo test lint faults fuzz benchmark messages pins python

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

demo: .venv/installed ## Install, then serve a pool with sample suppliers
	$(BIN)/datapool demo

test: .venv/installed-dev ## Run the tests on all cores; ARGS goes to pytest
	$(BIN)/pytest --numprocesses logical --dist worksteal $(ARGS)

lint: .venv/installed-dev ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The rounds mostly wait, so four pools take them side by side.
faults: .venv/installed-dev ## Kill processes and fill the disk, in ROUNDS=200 rounds from SEED=1
	FAULT_ROUNDS=$(or $(ROUNDS),200) FAULT_SEED=$(or $(SEED),1) \
		$(BIN)/pytest tests/faults --numprocesses 4 --maxfail 1 $(ARGS)

fuzz: .venv/installed-dev .venv/installed-fuzz ## Fuzz each reader for 45 seconds; ARGS=--help says more
	$(BIN)/python -m tests.fuzzing $(ARGS)

benchmark: .venv/installed-benchmark ## Time the pool beside its peer; ARGS goes to the benchmark
	$(BIN)/python -m benchmarks $(ARGS)

messages: .venv/installed ## Bring the list of messages to translate, nl.po, up to date
	$(BIN)/python -m datapool.translations.extraction

# pyftpdlib is published as source only, and pip resolves for another Python from wheels alone.
pins: python ## Pin the newest versions that work on the oldest supported Python
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT \
	&& $(PYTHON) -m venv "$$scratch" \
	&& "$$scratch/bin/pip" wheel --quiet --no-deps --wheel-dir "$$scratch/wheels" pyftpdlib \
	&& "$$scratch/bin/pip" install --quiet --no-compile --python-version 3.14.0 --only-binary :all: \
		--find-links "$$scratch/wheels" --target "$$scratch/packages" '.[dev,fuzz,benchmark]' \
	&& "$$scratch/bin/pip" freeze --path "$$scratch/packages" --exclude datapool > "$$scratch/pins" \
	&& { echo '# Written by `make pins`.'; cat "$$scratch/pins"; } > constraints.txt

python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || { echo '$(TOO_OLD)' >&2; exit 1; }

$(BIN)/pip:
	@$(MAKE) --no-print-directory python
	@$(PYTHON) -m venv .venv || { echo '$(NO_VENV)' >&2; exit 1; }

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@ .venv/installed
