# Each target sets up what it needs under .venv/ and build/, and changes nothing outside them.
PYTHON ?= python3
VENV ?= .venv
DATA ?= data
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

CORE := $(shell find include -type f) CMakeLists.txt

.PHONY: demo test test-cpp test-python python cpp clean
.DEFAULT_GOAL := demo

demo: python
	$(BIN)/python examples/quickstart.py

test: test-cpp test-python

test-cpp: cpp
	ctest --test-dir build/cpp --output-on-failure --parallel $(JOBS)

# The Python tests also run the C and C++ programs.
test-python: python cpp $(VENV)/.dev
	$(BIN)/python -m pytest -q

python: build/python/.installed

# At -O1, which builds faster. The Python tests hold its results to those of the package's -O3.
cpp: $(VENV)/.tools build/catch2/.found
	cmake -S . -B build/cpp -G Ninja -DSTILLWOOD_BUILD_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
	  -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DCMAKE_PREFIX_PATH=$(abspath build/catch2/usr) > /dev/null
	cmake --build build/cpp --parallel $(JOBS)

$(VENV)/.tools:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet cmake ninja "scikit-build-core>=0.11" "pybind11>=3"
	touch $@

$(VENV)/.dev: requirements-dev.txt $(VENV)/.tools
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

build/python/.installed: $(VENV)/.tools pyproject.toml $(CORE) $(wildcard bindings/*)
	$(BIN)/pip install --quiet --no-build-isolation --editable ".[plot]" \
	  --config-settings=build-dir=build/python \
	  --config-settings=cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON
	touch $@

build/catch2/.found: $(VENV)/.tools
	scripts/find-catch2 build/catch2
	touch $@

clean:
	rm -rf build $(VENV)

-include $(wildcard make/*.mk)
