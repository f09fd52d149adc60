"""Several small pictures within one axes."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stillwood.plot._canvas import PLAIN, axes

#: In inches: the room for tick labels at the left and below, and for each line of a title above.
_LEFT, _BELOW, _ABOVE = 0.6, 0.28, 0.21
_LEAST_FONT = 7


def panels(
    ax: Axes | None, count: int, columns: int, size: tuple[float, float], title_lines: int = 2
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
    below, above = min(_BELOW / height, 0.2 / rows), min(title_lines * _ABOVE / height, 0.3 / rows)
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
    """A title that ends within its panel: in smaller letters if need be, and then cut short."""
    text = ax.set_title("\n".join(lines), loc="left", fontsize=9, **PLAIN)
    room = ax.get_window_extent().width
    while text.get_window_extent().width > room and (longest := max(map(len, lines))) > 2:
        if (size := float(text.get_fontsize())) > _LEAST_FONT:
            text.set_fontsize(size - 1)
            continue
        kept = int((longest - 2) * room / text.get_window_extent().width)
        lines = tuple(line[:kept] + "…" if len(line) > kept + 1 else line for line in lines)
        text.set_text("\n".join(lines))


def expect_model(model: Any, *kinds: type) -> None:
    if not isinstance(model, kinds):
        name = " or ".join(kind.__name__ for kind in kinds).replace(
            "BasePatternForest", "pattern forest"
        )
        raise TypeError(f"expected a fitted {name}; got {type(model).__name__}")


def in_channel(model: Any, channel: int) -> str:
    """Nothing if the model has one channel with no name."""
    named = model.n_channels_ > 1 or model._layout["channel_names"]
    return f" in {model.channel_names_[channel]}" if named else ""
