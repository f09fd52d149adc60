from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def program():
    """Find one of the C or C++ programs that `make cpp` builds, such as "roundtrip_c"."""

    def find(name):
        path = ROOT / "build" / "cpp" / "tests" / name
        if not path.exists():
            pytest.skip(f"{name} is not built; run `make cpp`")
        return str(path)

    return find
