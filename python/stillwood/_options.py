"""Parameters to and from the text that the core reads. The core alone checks them."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from stillwood._typing import Seed


def to_text(value: Any) -> str:
    if value is None or isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return repr(float(value))
    if not isinstance(value, str) and np.ndim(value) == 1:
        return "[" + ",".join(map(to_text, value)) + "]"
    return str(value)


def by_name(values: Any) -> str:
    """A dict, or a pandas Series, as text. A Series that has no names is read by position."""
    if not isinstance(values, Mapping) and list(values.keys()) == list(range(len(values))):
        return to_text(values)
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"'})
    pairs = (f'"{str(name).translate(escapes)}": {to_text(one)}' for name, one in values.items())
    return "{" + ", ".join(pairs) + "}"


def from_text(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return None if text == "none" else text


def draw_seed(random_state: Seed) -> Any:
    """A number is the seed itself, as in C and C++. Anything else is asked for one."""
    if isinstance(random_state, np.random.Generator):
        return random_state.integers(2**32)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return check_random_state(random_state).randint(2**32, dtype=np.int64)
    return random_state
