PYTHON ?= python3
BIN := .venv/bin
NATIVE := python/bayesreg/_native

.PHONY: lib
lib:
	$(BIN)/python bindings/build.py $(NATIVE)
