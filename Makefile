BIN := .venv/bin
UV := $(or $(shell command -v uv),.tools/bin/uv)
NEEDS_UV := $(filter .tools/%,$(UV))
GROUPS := --group dev --group fandango
FUZZ_TIME ?= 60s
JOBS ?= auto
# The tests of the kit that need no target library.
KIT_TESTS := $(addprefix tests/,adapters campaign engine entropy findings grammar harness isolation native oracles projects reports scaffold tracing values)

.PHONY: setup fuzz test test-3.11 test-lowest test-rewritten test-junit lint docs bench bench-bugs bench-masked clang native clusterfuzz constraints

setup: .venv/.installed

# From /, because under pyenv `python3` fails here until the version in .python-version is installed.
.tools/bin/uv:
	cd / && { python3 -m venv "$(CURDIR)/.tools" && "$(CURDIR)/.tools/bin/pip" install --quiet uv \
		|| python3 -m pip install --quiet --upgrade --target "$(CURDIR)/.tools" uv; }

.venv/.installed: pyproject.toml constraints.txt .python-version | $(NEEDS_UV)
	"$(UV)" venv --quiet --allow-existing .venv
	"$(UV)" pip install --quiet --python .venv --constraints constraints.txt --compile-bytecode \
		--editable ".[suite,c,build]" $(GROUPS)
	touch $@

fuzz: setup
	$(BIN)/fuzzloom run --time $(FUZZ_TIME)

# Compiled first, since the tests start hundreds of interpreters, which may not be allowed to cache.
# The hash seed is the one that fuzzers run with: what they find can depend on the order of a set.
test: setup
	$(BIN)/python -m compileall -q src fuzz_atheris/support
	PYTHONHASHSEED=0 $(BIN)/pytest -q --numprocesses $(JOBS)

test-3.11: | $(NEEDS_UV)
	"$(UV)" venv --quiet --allow-existing --python 3.11 .tools/py311
	"$(UV)" pip install --quiet --python .tools/py311 --compile-bytecode --editable . atheris==3.0.0 --group dev
	.tools/py311/bin/python -m compileall -q src
	.tools/py311/bin/pytest -q --numprocesses $(JOBS) $(KIT_TESTS)

# The test tools have no lower bounds, so they come second, around what is already installed.
test-lowest: | $(NEEDS_UV)
	"$(UV)" venv --quiet --clear --python 3.11 .tools/lowest
	"$(UV)" pip install --quiet --python .tools/lowest --compile-bytecode --resolution lowest-direct --editable .
	"$(UV)" pip freeze --python .tools/lowest --exclude-editable > .tools/lowest/versions.txt
	"$(UV)" pip install --quiet --python .tools/lowest --constraints .tools/lowest/versions.txt \
		hypothesis junitparser pytest-xdist ruff scipy
	.tools/lowest/bin/python -m compileall -q src
	PYTHONHASHSEED=0 .tools/lowest/bin/pytest -q --numprocesses $(JOBS) $(KIT_TESTS)

# Real libraries' own tests, on their code as the engine rewrites it.
test-rewritten: setup
	UV="$(UV)" $(BIN)/python -m tools.rewritten

# The schema is not ours to commit, so it is fetched.
test-junit: setup
	JUNIT_SCHEMA="$$(UV="$(UV)" $(BIN)/python -m tools.junit_schema)" $(BIN)/pytest -q tests/reports/test_forms.py -k schema

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup
	$(BIN)/python -m tools.pages

bench: setup
	$(BIN)/python -m compileall -q src fuzz_atheris bench
	for name in overhead tracing suite commands page typed grammar entropy rare_results blackbox native; do \
		UV="$(UV)" $(BIN)/python -m bench.$$name || exit; done
	for name in conditions parsers given; do UV="$(UV)" $(BIN)/python -m bench.$$name --held-out || exit; done

# BUGS=--quick is the short form.
bench-bugs: setup
	$(BIN)/python -m compileall -q src fuzz_atheris bench
	UV="$(UV)" $(BIN)/python -m bench.bugs $(BUGS)

bench-masked: setup
	$(BIN)/python -m compileall -q src fuzz_atheris bench
	UV="$(UV)" $(BIN)/python -m bench.masked

CLANG := clang libclang-rt-dev llvm
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
clang:
	dpkg -s $(CLANG) > /dev/null 2>&1 || { $(SUDO) apt-get update -qq && $(SUDO) apt-get install -qqy $(CLANG); }

# A toy extension, and a real one that is built from its sdist as docs/c-extensions.md says.
native: setup clang
	export CC=clang CXX=clang++ CFLAGS="$$($(BIN)/python -c \
		'from fuzzloom.project.extensions import flags_for; print(flags_for("address"))')"; \
	CXXFLAGS="$$CFLAGS" "$(UV)" pip install --quiet --python .venv --target .tools/native --no-cache \
		--no-binary ujson ujson==4.0.2
	PYTHONPATH="$(CURDIR)/.tools/native" $(BIN)/pytest -q tests/native/with_clang.py

# ClusterFuzz is a cloud client too, so it runs with no network.
clusterfuzz: setup clang
	"$(UV)" venv --quiet --allow-existing --python 3.11 .tools/clusterfuzz
	"$(UV)" pip install --quiet --python .tools/clusterfuzz clusterfuzz==2.6.0 "setuptools<80"
	$(BIN)/python -m tests.clusterfuzz.build .tools/built
	unshare --map-root-user --net .tools/clusterfuzz/bin/python tests/clusterfuzz/drive.py .tools/built

constraints: | $(NEEDS_UV)
	"$(UV)" pip compile --quiet --no-header --no-annotate --all-extras $(GROUPS) pyproject.toml -o constraints.txt
