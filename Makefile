PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: install demo test lint protos lock peers benchmark

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# transformers holds tokenizers below 1.0 in .venv, so the faster one is tested from a folder of its own.
.venv/tokenizers-1: .venv/installed
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $@ 'tokenizers>=1,<2'
	touch $@

demo: install
	rm -rf out/demo out/tokens out/crawl.warc.gz
	$(BIN)/python examples/make_crawl.py out/crawl.warc.gz
	$(BIN)/sakin run out/crawl.warc.gz -o out --snapshot demo --set url.block_lists=examples/block-list
	$(BIN)/python examples/show_result.py out/demo
	$(BIN)/sakin build examples/build.yaml -o out/tokens

test: install .venv/tokenizers-1
	$(BIN)/python -m pytest --numprocesses 2 --dist loadscope -m "not alone"
	$(BIN)/python -m pytest -m alone

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

protos: install
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=services --pyi_out=services protos/sakin/v1/*.proto

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements.lock

peers: .peers/datatrove .peers/dolma .peers/hojichar

.peers/%: benchmarks/peers/%.txt
	$(PYTHON) -m venv $@
	$@/bin/python -m pip install --quiet -r $< || { rm -rf $@; false; }
	touch $@

benchmark: install .venv/tokenizers-1 peers
	$(BIN)/python -m benchmarks.run $(DATA)
