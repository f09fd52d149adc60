"""Several small pictures within one axes."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stillwood.plot._canvas import PLAIN, axes

#: In inches: the room for tick labels at the left and below, and for a title above.
_LEFT, _BELOW, _ABOVE = 0.6, 0.28, 0.42


def panels(
    ax: Axes | None, count: int, columns: int, size: tuple[float, float]
) -> tuple[Axes, list[Axes]]:
    """The host axes, and ``count`` panels in it. In a new figure each takes ``size`` inches."""
    columns = min(columns, count)
    rows = -(-count // columns)
    if ax is None:
        ax = axes(None, (columns * size[0], rows * size[1]))
        ax.set_position((0.005, 0.005, 0.98, 0.99))
    ax.set_axis_off()
    width, height = (pixels / ax.figure.dpi for pixels in ax.get_window_extent().size)
    left = min(_LEFT / width, 0.3 / columns)
    below, above = min(_BELOW / height, 0.2 / rows), min(_ABOVE / height, 0.3 / rows)
    made = []
    for row, column in (divmod(i, columns) for i in range(count)):
        x, y = column / columns + left, 1 - (row + 1) / rows + below
        panel = ax.inset_axes((x, y, 1 / columns - left, 1 / rows - below - above))
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=8)
        panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        made.append(panel)
    return ax, made


def title(ax: Axes, *lines: str) -> None:
    ax.set_title("\n".join(lines), loc="left", fontsize=9, **PLAIN)


def expect_model(model: Any, kind: type) -> None:
    if not isinstance(model, kind):
        name = kind.__name__.replace("BasePatternForest", "pattern forest")
        raise TypeError(f"expected a fitted {name}; got {type(model).__name__}")


def in_channel(model: Any, channel: int) -> str:
    """Nothing if the model has one channel with no name."""
    named = model.n_channels_ > 1 or model._layout["channel_names"]
    return f" in {model.channel_names_[channel]}" if named else ""
