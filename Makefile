PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A URL reaches the command through the environment and unexpanded, so `$`, `&` and quotes in it stay text.
unexport URL
export START := $(value URL)

.PHONY: crawl test test-windows lowest lint bench scrapyd cluster

crawl: $(VENV)/.runtime
ifeq ($(value URL),)
	@$(BIN)/python crawler.py --failon never --reports reports/demo $(ARGS) demo/site
else
	@$(BIN)/python crawler.py --failon never $(ARGS) -- "$$START"
endif

# Many tests wait on a process or a timer. A worker that runs out of tests takes some of another's.
test: $(VENV)/.development
	$(BIN)/python -m pytest -n 4 --dist worksteal $(ARGS)

# The oldest versions that pyproject.toml allows, under the tests that use libraries most.
lowest: ARGS ?= tests/test_packaging.py tests/core/test_urls.py tests/engine/test_cluster.py tests/fetch/test_client.py \
	tests/judge/test_audit_rules.py tests/judge/test_suggestions.py tests/parse/test_markdown.py tests/parse/test_mdx.py \
	tests/parse/test_parse.py tests/parse/test_pdf.py tests/parse/test_readers.py tests/reports/test_reports.py \
	tests/reports/test_terminal.py tests/reports/test_workbook.py tests/spiders/test_scrapyd.py tests/store/test_fingerprints.py
lowest: $(VENV)/.runtime
	$(BIN)/python -m pip install --quiet uv==0.14.0
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python var/lowest
	$(BIN)/uv pip install --quiet --python var/lowest --resolution lowest-direct --all-extras --requirement pyproject.toml
	grep -E '^(axe|build|hypothesis|networkx|openpyxl|psutil|pytest|ruamel|trustme)' requirements-dev.txt \
		| $(BIN)/uv pip install --quiet --python var/lowest --requirement -
	PATH="$(CURDIR)/var/lowest/bin:$$PATH" PYTHONPATH="$(CURDIR)" var/lowest/bin/python -m pytest $(ARGS)

test-windows:
	tests/under-wine -n 2 --dist worksteal $(ARGS)

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.development var/bench/node_modules
	$(BIN)/python -m benchmarks $(ARGS)

var/bench/node_modules:
	npm install --silent --prefix var/bench linkinator@8.1

scrapyd: $(VENV)/.scrapyd
	@PATH="$(abspath $(BIN)):$$PATH" deploy/run-scrapyd

cluster: $(VENV)/.development
	@PATH="$(abspath $(BIN)):$$PATH" deploy/run-cluster

$(VENV)/.runtime: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

$(VENV)/.scrapyd: $(VENV)/.runtime requirements-scrapyd.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-scrapyd.txt
	@touch $@

$(VENV)/.development: $(VENV)/.runtime requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	@touch $@
