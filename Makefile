BIN := .venv/bin
UV := $(or $(shell command -v uv),.tools/bin/uv)
GROUPS := --group dev --group fandango
FUZZ_TIME ?= 60s

.PHONY: setup fuzz test lint bench constraints

setup: .venv/.installed

# From /, because under pyenv `python3` fails here until the version in .python-version is installed.
.tools/bin/uv:
	cd / && { python3 -m venv "$(CURDIR)/.tools" && "$(CURDIR)/.tools/bin/pip" install --quiet uv \
		|| python3 -m pip install --quiet --upgrade --target "$(CURDIR)/.tools" uv; }

.venv/.installed: pyproject.toml constraints.txt .python-version | $(filter .tools/%,$(UV))
	"$(UV)" venv --quiet --allow-existing .venv
	"$(UV)" pip install --quiet --python .venv --constraints constraints.txt --editable ".[suite,c,build]" $(GROUPS)
	touch $@

fuzz: setup
	$(BIN)/fuzzloom run --time $(FUZZ_TIME)

test: setup
	$(BIN)/pytest -q --numprocesses auto

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m bench.overhead

constraints: | $(filter .tools/%,$(UV))
	"$(UV)" pip compile --quiet --no-header --no-annotate --all-extras $(GROUPS) pyproject.toml -o constraints.txt
