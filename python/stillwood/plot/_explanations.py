"""One prediction, feature by feature."""

import math
import textwrap
from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from stillwood._explanation import Explanation
from stillwood._typing import Floats, Integers
from stillwood.plot._canvas import BLUE, GREY, INK, PLAIN, RED, axes, expect

SCALES = {
    "value": "prediction",
    "log_value": "logarithm of the prediction",
    "probability": "probability",
    "log_odds": "log-odds",
    "logits": "logit",
}


def _cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if math.isnan(cell):
        return "missing"
    return f"{cell:,.0f}" if 1e5 <= abs(cell) < 1e15 else f"{cell:.6g}"


def amount_format(largest: float) -> str:
    """With three digits of the largest step, and as many decimals for all other amounts."""
    if not 1e-6 <= largest < 1e12:
        return ".3g"
    return f",.{max(0, 2 - math.floor(math.log10(largest)))}f"


def largest_steps(values: Floats, most: int) -> tuple[Integers, Floats]:
    """The features of the largest values, and those values with the sum of any others last."""
    shown, rest = np.split(np.argsort(-np.abs(values), kind="stable"), [most])
    return shown, np.append(values[shown], values[rest].sum()) if len(rest) else values[shown]


def explanation(
    result: Explanation,
    row: int = 0,
    *,
    output: Any = None,
    max_features: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """How each feature moves one prediction from the base value, with the largest on top.

    Where the values are estimates, whiskers span two standard errors each way.

    Parameters
    ----------
    result : Explanation
        From ``model.explain(X)``.
    row : int, default=0
        The row's position in X.
    output : class label or int, default=None
        Which of several to show. By default the predicted class, or the first output.
    max_features : int, default=10
        The other features share one bar.
    ax : matplotlib Axes, default=None
    """
    expect(result, Explanation, "<model>.explain")
    n_rows = len(result.values)
    if not isinstance(row, Integral) or not -n_rows <= row < n_rows:
        raise ValueError(f"row must be the position of one of the {n_rows} rows; got {row!r}")
    if not isinstance(max_features, Integral) or max_features < 1:
        raise ValueError(f"max_features must be a whole number of at least 1; got {max_features!r}")
    if output is None and result.values.ndim == 3:
        classes = result.scale in ("probability", "logits")
        output = result.output_names[int(result.output[row].argmax()) if classes else 0]
    if output is not None:
        result = result.of_output(output)

    shown, steps = largest_steps(result.values[row], max_features)
    labels = [
        f"{result.feature_names[j]} = {_cell_text(result.display_data[row, j])}" for j in shown
    ]
    if n_others := len(result.feature_names) - len(shown):
        labels.append(f"{n_others} other feature{'s' * (n_others > 1)}")
    base, total = result.base_values[row], result.output[row]
    ends = base + np.cumsum(steps[::-1])[::-1]
    places = np.arange(len(steps))
    reach = np.pad(2 * result.standard_errors[row, shown], (0, len(steps) - len(shown)))

    ax = axes(ax, (7.2, 1.4 + 0.32 * len(steps)))
    ax.use_sticky_edges = False
    ax.barh(places, steps, 0.62, ends - steps, color=np.where(steps > 0, RED, BLUE).tolist())
    if not result.exact:
        ax.hlines(places, ends - reach, ends + reach, color=INK, linewidth=1)
    spec = amount_format(np.abs(steps).max())
    for place, step, end, whisker in zip(places.tolist(), steps, ends, reach, strict=True):
        ax.annotate(
            f"{step:+{spec}}",
            (max(end - step, end + whisker), place),
            (4, 0),
            textcoords="offset points",
            va="center",
            color=INK,
            fontsize="small",
            bbox={"color": ax.get_facecolor(), "pad": 0.5},  # Lines pass behind the amounts.
        )
    ax.axvline(base, color=GREY, linewidth=0.8, linestyle=":", zorder=0)
    ax.axvline(total, color=GREY, linewidth=0.8, zorder=0)
    ax.margins(x=0.14)
    ax.set_yticks(places, [textwrap.fill(label, 44, max_lines=2) for label in labels], **PLAIN)
    ax.set_ylim(len(steps) - 0.4, -0.6)
    name = SCALES[result.scale] + "".join(f" of {name}" for name in result.output_names)
    ax.set_xlabel(name, **PLAIN)
    ax.set_title(f"from a base value of {base:{spec}} to {total:{spec}}", loc="left")
    return ax
