PYTHON ?= python3
BIN := .venv/bin
WEB_LINT := .ci/web-lint
# One more than the cores, since many tests wait for a server or a browser.
WORKERS = $(shell $(PYTHON) -c 'import os; print(os.cpu_count() + 1)')

.PHONY: demo quick test soak bench lint sdks

demo: .venv/installed
	$(BIN)/fogline demo

# About two minutes: leaves out the commands and built-in bots, the browser, the SDK, PostgreSQL
# and the examples in the docs.
quick: .venv/dev-installed
	$(BIN)/pytest -q -n auto --dist worksteal -k 'not postgres' \
		$(addprefix --ignore=tests/,bench browser sdk scripts server/cluster docs/test_examples.py)

test: .venv/dev-installed sdks
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal

soak: .venv/dev-installed
	$(BIN)/pytest -q -s -m soak

ifdef RELEASE
bench: .venv/dev-installed .venv/release-$(RELEASE)/installed
	$(BIN)/python -m bench.release --venv .venv/release-$(RELEASE) $(ONLY)
else
bench: .venv/dev-installed
	$(BIN)/python -m bench $(ONLY)
endif

lint: .venv/dev-installed $(WEB_LINT)/node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd $(WEB_LINT) && npm run --silent lint

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Fogline needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@ .venv/installed

# The official Arena Hero SDK, one environment per version.
sdks: .venv/sdk-0.2.9/installed .venv/sdk-0.1.0/installed

.venv/sdk-%/installed: | $(BIN)/python
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/pip install -q arena-hero==$*
	@touch $@

# A commit of Fogline to measure against, on the same Python and with the same libraries.
.venv/release-%/installed: constraints.txt | $(BIN)/python
	$(BIN)/python -m venv --clear $(@D)
	git archive --prefix=fogline/ --output=$(@D)/fogline.tar $*
	$(@D)/bin/pip install -q -c constraints.txt '$(@D)/fogline.tar[env]'
	@touch $@

$(WEB_LINT)/node_modules/installed: $(WEB_LINT)/package.json
	cd $(WEB_LINT) && npm install --silent
	@touch $@
