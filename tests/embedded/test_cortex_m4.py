"""Exported C on a Cortex-M4: its predictions under QEMU, and its stated needs against the compiler.

`make embedded` runs this. It is no part of `make test`, and fails if a tool is missing.
"""

import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine
from test_export_files import Drawn, chain
from test_export_models import (
    CRISP,
    PATTERNS,
    SOFT,
    assert_close,
    fitted,
    outputs,
    pattern_tree,
    walks,
)
from test_export_pool import FORESTS as POOLS
from test_export_pool import assert_same_stream, pattern_forest, recording, signals, streamed

import stillwood as sw
from stillwood import export

HERE = Path(__file__).parent
GCC = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
COMPILE = ["-std=c99", "-Os", "-Werror", "-Wall", "-Wextra", "-Wconversion", "-Wdouble-promotion"]
LINK = ["--specs=nano.specs", "-nostartfiles", "-Wl,--gc-sections", "-T", HERE / "board.ld"]
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-nodefaults", "-display", "none", "-semihosting"]

#: Ten trees of depth 8.
FORESTS = {
    "wine": (sw.RandomForestClassifier, load_wine),
    "breast cancer": (sw.RandomForestClassifier, load_breast_cancer),
    "digits": (sw.RandomForestClassifier, load_digits),
    "diabetes": (sw.RandomForestRegressor, load_diabetes),
    "soft breast cancer": (sw.SoftForestClassifier, load_breast_cancer),
}
DRAWN = {f"random {seed}": seed for seed in range(12)}


@cache
def case(name):
    """A model, rows that float32 holds, and what the library predicts for them."""
    if name in DRAWN:
        drawn = Drawn(DRAWN[name], crisp=DRAWN[name] % 5 == 0)
        x = drawn.rows(200, np.float32)
        return drawn.model, x, drawn.model._model.predict(x)
    if name in FORESTS:
        kind, load = FORESTS[name]
        x, y = load(return_X_y=True)
        model, x = kind(10, max_depth=8, random_state=0).fit(x, y), np.float32(x[:200])
    elif name in PATTERNS:
        model, x = pattern_tree(name), walks(50, 30, 1)[0]
        x[::2, :, 5:8] = np.nan
    elif name in POOLS:
        model, x = pattern_forest(name), signals(name, 12, 1)[0]
    elif name == "chain":
        model, x = chain(100_000, levels=[0.2]), np.c_[[0.5, 777.25, 99_989]]
    else:
        model, new = fitted(name)
        return model, export.encode(model, new), outputs(model, new)
    return model, x, outputs(model, x)


def tool(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def deepest_frames(graph):
    """The most stack along any chain of calls within the file, by GCC's own account of each."""
    frames = re.findall(r'title: "([^"]+)" label: "[^"]*?(\d+) bytes \((\w+)', graph)
    assert {kind for _, _, kind in frames} == {"static"}
    sizes = {function: int(size) for function, size, _ in frames}
    calls = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    def depth(function, path):
        assert function not in path, "it recurses"
        below = [depth(to, {*path, function}) for caller, to in calls if caller == function]
        return sizes.get(function, 0) + max(below, default=0)

    return max(depth(function, set()) for function in sizes)


def run_on_board(x, dtype, *flags):
    """The outputs for each row, and the most stack that one took."""
    real = "-DREAL=float" if dtype == np.float32 else "-DREAL=double"
    board = [real, *flags, "-I.", "-Wl,--entry=reset", HERE / "board.c"]
    tool(*GCC, *COMPILE, *LINK, *board, "model.o", "-lm", "-o", "board.elf")
    np.ascontiguousarray(x, dtype).tofile("rows")
    tool(*QEMU, "-kernel", "board.elf")
    written = Path("outputs").read_bytes()
    found = np.frombuffer(written[:-4], dtype).reshape(len(x), -1)
    return found, int.from_bytes(written[-4:], "little")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", [*FORESTS, *CRISP, *SOFT, *PATTERNS, *POOLS, *DRAWN, "chain"])
def test_it_predicts_the_same_within_what_it_states(name, dtype, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, x, expected = case(name)
    source = export.to_c(model, dtype=dtype)
    stated = {what: int(size) for what, size in re.findall(r"MODEL_(\w+)_BYTES (\d+)", source)}
    Path("model.c").write_text(source)
    tool(*GCC, *COMPILE, "-fstack-usage", "-fcallgraph-info=su", "-c", "model.c")

    # On its own, with all that it calls.
    tool(*GCC, *LINK, "-Wl,--entry=model_predict", "model.o", "-lm", "-o", "alone.elf")
    text, data = map(int, tool("arm-none-eabi-size", "alone.elf").splitlines()[1].split()[:2])
    symbols = [line.split() for line in tool("arm-none-eabi-nm", "-S", "model.o").splitlines()]
    assert {symbol[-2] for symbol in symbols} <= set("TtrU")  # Nothing that takes RAM.
    tables = sum(int(symbol[1], 16) for symbol in symbols if symbol[-2] == "r")
    assert not re.search("alloc|sbrk", tool("arm-none-eabi-nm", "alone.elf"))

    found, painted = run_on_board(x, dtype)
    assert_close(found, expected, dtype)
    if name in POOLS:
        found, of_stream = run_on_board(recording(name).T, dtype, "-DSTREAM")
        assert_same_stream(found, streamed(model, recording(name)), dtype)
        painted = max(painted, of_stream)

    flash = text + data
    stack = max(painted, frames := deepest_frames(Path("model.ci").read_text()))
    print(
        f"\n{name:22} {dtype.__name__}  flash {flash:7} of {stated['FLASH']:7}  "
        f"stack {painted:4} ({frames:4} its own) of {stated['STACK']:4}",
        end=" ",
    )
    assert stated["TABLE"] - 64 <= tables <= stated["TABLE"]  # Tiny ones may be folded away.
    assert flash <= stated["FLASH"]
    assert stack <= stated["STACK"]
    if tables > 0:  # A model that is one constant compiles to nearly nothing.
        assert stated["FLASH"] < 1.01 * flash + 2500
        assert stated["STACK"] < stack + 256
    if name in FORESTS and not name.startswith("soft"):
        assert stated["FLASH"] < 20_000
