"""matplotlib's pictures as SVG that stands in a page. Their text stays text."""

import io
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, FuncFormatter, MaxNLocator, ScalarFormatter

from stillwood._report.wording import short_text

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "stillwood",
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans"],
    "text.parse_math": False,
    "text.hinting": "none",
    "text.color": "#333b45",
    "axes.labelcolor": "#5b6673",
    "axes.edgecolor": "#c3cad2",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,
    "xtick.color": "#c3cad2",
    "ytick.color": "#c3cad2",
    "xtick.labelcolor": "#5b6673",
    "ytick.labelcolor": "#5b6673",
    "legend.fontsize": 8.5,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.0,
}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
#: matplotlib's style is global.
_LOCK = threading.Lock()


@contextmanager
def own_style() -> Iterator[None]:
    """Pictures are drawn within this, whatever style the user has chosen."""
    with _LOCK, matplotlib.style.context(["default", _STYLE]):
        yield


def picture(draw: Callable[[Axes], Any]) -> Markup:
    """Its margins are fixed, as measuring them would double the time."""
    figure = Figure((4.7, 3.0), frameon=False)
    ax = figure.add_axes((0.155, 0.165, 0.805, 0.805))
    draw(ax)
    ax.set_title("")  # The page has a caption instead.
    for axis in (ax.xaxis, ax.yaxis):
        if type(axis.get_major_locator()) is AutoLocator:
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        if isinstance(axis.get_major_formatter(), ScalarFormatter):
            axis.set_major_formatter(FuncFormatter(short_text))
    ax.xaxis.set_label_coords(0.5, -0.125)
    ax.yaxis.set_label_coords(-0.15, 0.5)
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=_NO_METADATA)
    # Each picture numbers its groups from 1, and a page may have an id only once.
    svg = re.sub(r'<g id="[^"]*"', "<g", text.getvalue().partition("<svg")[2])
    return Markup("<svg" + re.sub(r">\s+<", "><", svg))
