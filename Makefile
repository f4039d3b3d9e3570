PYTHON ?= python3
# The public corpora, laid out as benchmarks/README.md describes.
CORPORA ?= corpora
BIN := .venv/bin
# Only the modules that are used get compiled, and the tests start hundreds of processes that need them.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint reference accuracy bench formats linking findings serving reproduce models

demo: .venv/base
	$(BIN)/dmner detect docs/sample.txt | $(BIN)/dmner match

test: .venv/dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/dev node_modules/installed
	node_modules/.bin/biome ci --error-on-warnings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy dmner dmner_cli

reference: .venv/dev
	$(BIN)/python -m docs.make_reference

accuracy: .venv/dev
	$(BIN)/python -m benchmarks.accuracy --corpora $(CORPORA)
	$(BIN)/python -m benchmarks.fine_tuning --corpora $(CORPORA)

bench: .venv/dev build/oger/installed
	$(BIN)/python -m benchmarks.bench --corpora $(CORPORA) $(BENCH)

formats: .venv/dev
	$(BIN)/python -m benchmarks.formats --corpora $(CORPORA)

serving: .venv/dev
	$(BIN)/python -m benchmarks.serving --corpora $(CORPORA) --model fast

linking: .venv/dev
	$(BIN)/python -m benchmarks.linking --corpora $(CORPORA) $(LINKING)
	$(BIN)/python -m benchmarks.variants --corpora $(CORPORA)

findings: .venv/dev
	$(BIN)/python -m benchmarks.context --corpora $(CORPORA)
	$(BIN)/python -m benchmarks.relations --corpora $(CORPORA)

reproduce: .venv/dev
	$(BIN)/python -m benchmarks.reproduce all --corpora $(CORPORA)

models: .venv/dev
	$(BIN)/python -m recipes.detectors $(CORPORA) build/round $(ROUND)
	rm -r models/default models/fast
	mv build/round/default build/round/fast models/
	rm -r build/round

$(BIN)/python:
	$(PYTHON) -m venv .venv

node_modules/installed: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts
	touch $@

# OGER is only measured, so its dependencies stay out of ours.
build/oger/installed:
	$(PYTHON) -m venv build/oger
	build/oger/bin/python -m pip install --quiet oger==1.5
	touch $@

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --requirement requirements-dev.txt
	touch $@
