"""The rules of the source tree."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
HEADERS = ROOT / "include" / "stillwood"
# The folders, each of which includes only those before it. fit.hpp is in ".".
LAYERS = """
    core simd simd/tree series/signal model model/format data predict series/predict data/training
    objective tree/targets tree/search tree/categories tree/columns tree/exact tree/random options
    tree forest validation learn tree/fit forest/fit soft boost cluster boost/fit auto . inspect
    explain series/training series/novelty series/pattern_tree series/pattern_forest series/windows
    series series/explain variance
""".split()  # noqa: SIM905


def folder_of(name):
    return Path(name).parent.as_posix()


def includes(path):
    return re.findall(r'"stillwood/(?!version\.h)([^"]+)"', path.read_text())


def is_entry_point(path):
    """Such a header declares nothing, and only programs include it."""
    return path.suffix == ".h" or (path.suffix == ".hpp" and "namespace" not in path.read_text())


def test_a_folder_includes_only_those_before_it():
    for path in HEADERS.rglob("*.*"):
        if not is_entry_point(path):
            rank = LAYERS.index(folder_of(path.relative_to(HEADERS)))
            assert {folder_of(name) for name in includes(path)} <= set(LAYERS[: rank + 1]), path


def test_a_program_that_predicts_includes_no_learning():
    met, waiting = set(), ["predict/uncertainty.hpp", "predict/series.hpp", "data/encoder.hpp"]
    while waiting:
        met.add(name := waiting.pop())
        waiting += set(includes(HEADERS / name)) - met
    assert max(LAYERS.index(folder_of(name)) for name in met) < LAYERS.index("data/training")


def test_no_standard_header_is_first_met_where_fusing_is_turned_off():
    def standard(path):
        return set(re.findall(r"#include <(\w+)>", path.read_text()))

    listed = standard(HEADERS / "core" / "unfused_begin.inc")
    for path in HEADERS.rglob("*.*"):
        assert standard(path) <= listed, f"add those of {path} to core/unfused_begin.inc"


def test_every_public_header_lies_within_the_guard_against_fused_arithmetic():
    """A header is public if it declares anything outside stillwood::detail."""
    begin, end = (f'#include "stillwood/core/unfused_{edge}.inc"' for edge in ("begin", "end"))
    for path in HEADERS.rglob("*.hpp"):
        text = path.read_text()
        if re.search(r"^namespace stillwood \{", text, re.MULTILINE):
            code = [x for x in text.splitlines() if x and not re.match(r"//|#include <\w+>", x)]
            assert (code[1], code[-1]) == (begin, end), path


def test_vector_code_lives_in_simd_alone():
    for path in HEADERS.rglob("*.*"):
        if HEADERS / "simd" not in path.parents:
            assert not re.search(r"intrin\.h|vector_size|_mm\d*_", path.read_text()), path


def test_the_c_librarys_elementary_functions_reach_no_model():
    for path in HEADERS.rglob("*.*"):
        assert not re.search(r"std::(log|log2|exp|pow|erfc?|sin|cos)\(", path.read_text()), path


@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF library")
def test_libstillwood_exports_its_api_and_nothing_else(program):
    library = Path(program("roundtrip_c")).parents[1] / "cpp" / "libstillwood.so"
    listed = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True)
    declarations = "".join(path.read_text() for path in (HEADERS / "c").glob("*.h"))
    declared = set(
        re.findall(r"^STILLWOOD_API[^;(]*?(stillwood_\w+)\(", declarations, re.MULTILINE)
    )
    assert {line.split()[-1] for line in listed.stdout.splitlines()} == declared


def test_the_bindings_handle_the_gil_in_one_place():
    for path in (ROOT / "bindings").glob("*.?pp"):
        assert "gil_scoped_" not in path.read_text(), f"{path.name}: see gil.hpp"
