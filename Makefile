# Each target sets up what it needs under .venv/ and build/, and changes nothing outside them.
PYTHON ?= python3
VENV ?= .venv
DATA ?= data
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
# Packages are installed without bytecode, and many tests start a Python. Each compiles a module once.
export PYTHONPYCACHEPREFIX := $(abspath build/pycache)
unexport PYTHONDONTWRITEBYTECODE

CORE := $(shell find include src cmake -type f) CMakeLists.txt
CORE_LIBRARY := build/cpp/src/libstillwood_core.a
PIP := $(BIN)/pip install --quiet --no-compile

.PHONY: demo test test-quick test-cpp test-python python cpp clean
.DEFAULT_GOAL := demo

demo: python
	mkdir -p build/demo
	$(BIN)/python examples/deliveries.py > build/demo/deliveries.csv
	@head -n 5 build/demo/deliveries.csv && echo
	$(BIN)/stillwood fit build/demo/deliveries.csv --target late \
	  --output build/demo/late.stillwood --report build/demo/late.html
	@echo "Open file://$(abspath build/demo/late.html) in a browser."

test: test-cpp test-python

# All of the C and C++ tests, and the Python tests that are not marked as slow.
test-quick: test-cpp python $(VENV)/.dev
	$(BIN)/python -m pytest -q -m "not slow"

test-cpp: cpp
	ctest --test-dir build/cpp --output-on-failure --parallel $(JOBS)

# The Python tests also run the C and C++ programs.
test-python: python cpp $(VENV)/.dev
	$(BIN)/python -m pytest -q --numprocesses $(JOBS) --maxprocesses 4 --dist loadfile

python: build/python/.installed

# The Python package, the C API and the tests all link this one.
$(CORE_LIBRARY): $(VENV)/.tools $(CORE)
	cmake -S . -B build/cpp -G Ninja > /dev/null
	cmake --build build/cpp --target stillwood_core --parallel $(JOBS)
	touch $@

cpp: $(CORE_LIBRARY) build/catch2/.found
	cmake -S . -B build/cpp -G Ninja -DSTILLWOOD_BUILD_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
	  -DCMAKE_PREFIX_PATH=$(abspath build/catch2/usr) > /dev/null
	cmake --build build/cpp --parallel $(JOBS)

$(VENV)/.tools:
	$(PYTHON) -m venv $(VENV)
	$(PIP) cmake ninja "scikit-build-core>=0.11" "pybind11>=3"
	touch $@

$(VENV)/.dev: requirements-dev.txt $(VENV)/.tools
	$(PIP) -r requirements-dev.txt
	touch $@

build/python/.installed: $(VENV)/.tools pyproject.toml $(CORE_LIBRARY) $(wildcard bindings/*)
	$(PIP) --no-build-isolation --editable . \
	  --config-settings=build-dir=build/python \
	  --config-settings=cmake.define.STILLWOOD_PREBUILT_CORE=$(abspath $(CORE_LIBRARY)) \
	  --config-settings=cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON
	touch $@

build/catch2/.found: $(VENV)/.tools
	scripts/find-catch2 build/catch2
	touch $@

clean:
	rm -rf build $(VENV)

-include $(wildcard make/*.mk)
