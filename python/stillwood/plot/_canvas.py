"""What all pictures share: axes, colours, and text that is shown as it was typed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb

#: Keywords for any text that may hold a user's words: a "$" must not start a formula.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}

INK, GREY, PALE = "#222222", "#777777", "#f3f3f3"
#: Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = _PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#f0e442",
)


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.0)) -> Axes:
    """The caller's axes, or those of a new figure of ``size`` inches."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=size, layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def feature_name(names: Sequence[str], index: int) -> str:
    return names[index] if names else f"x{index}"


def class_colours(n_classes: int) -> list[str]:
    if n_classes <= len(_PALETTE):
        return list(_PALETTE[:n_classes])
    if n_classes <= 10:
        return [to_hex(colormaps["tab10"](c)) for c in range(n_classes)]
    return [to_hex(colour) for colour in colormaps["turbo"](np.linspace(0.05, 0.95, n_classes))]


def tint(colour: Any, strength: float) -> str:
    """White at strength 0, and the colour itself at 1."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def legend(ax: Axes, handles: Sequence[Artist], labels: Sequence[str], **options: Any) -> None:
    # Given at once, a label that starts with "_" would be dropped.
    box = ax.legend(handles, ["-"] * len(labels), **({"frameon": False} | options))
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **PLAIN)
    box.get_title().set(**PLAIN)


def expect(result: Any, kind: type, source: str) -> None:
    if not isinstance(result, kind):
        raise TypeError(f"expected the result of stillwood.{source}; got {type(result).__name__}")
