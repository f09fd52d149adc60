"""Drawing a binary tree of boxes, whatever is in them.

Lengths are in points at the natural size of the text. The text scales with the axes, so it fits
its box in a figure of any size, and at any zoom.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from stillwood.plot._canvas import GREY, INK, PALE, PLAIN, axes
from stillwood.plot._layout import horizontal_positions

_HEADING, _DETAIL = 10.0, 8.5
_LEADING = 1.25
_PADDING, _GAP, _LEVEL_GAP, _MARGIN = 5.0, 8.0, 26.0, 6.0
_LARGEST_FIGURE = 60 * 72.0
_LARGEST_ZOOM = 1.3


@dataclass(frozen=True)
class Box:
    """What a node shows, from top to bottom: a heading, a picture and details."""

    heading: Sequence[str]
    details: Sequence[str] = ()
    colour: str = PALE
    #: Draws into the small axes that it is given, which are ``picture_size`` points large.
    picture: Callable[[Axes], None] | None = None
    picture_size: tuple[float, float] = (110.0, 50.0)
    #: The words on the edges to the left and right children.
    answers: tuple[str, str] = ("yes", "no")
    dashed: bool = False

    def size(self) -> tuple[float, float]:
        widths = [_width(line, _HEADING) for line in self.heading]
        widths += [_width(line, _DETAIL) for line in self.details]
        height = _LEADING * (_HEADING * len(self.heading) + _DETAIL * len(self.details))
        if self.picture is not None:
            widths.append(self.picture_size[0])
            height += self.picture_size[1] + _PADDING
        return max(widths, default=0) + 2 * _PADDING, height + 2 * _PADDING


@lru_cache(maxsize=1024)
def _width(line: str, font_size: float) -> float:
    font = FontProperties(size=font_size)
    # Hinting makes small text a little wider than its outline.
    return 1.04 * float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0])


class _ScaledText(Text):
    """Text whose size is in the units of its axes."""

    natural_size: float

    def draw(self, renderer: Any) -> None:
        (start, _), (end, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_fontsize(self.natural_size * abs(end - start) / renderer.points_to_pixels(1.0))
        super().draw(renderer)


def _write(ax: Axes, x: float, y: float, line: str, size: float, **style: Any) -> None:
    style = {"ha": "center", "va": "center_baseline", "color": INK} | style
    text = _ScaledText(x, y, line, fontsize=size, in_layout=False, **PLAIN, **style)
    text.natural_size = size
    ax.add_artist(text)


def _draw_box(ax: Axes, box: Box, x: float, top: float, size: tuple[float, float]) -> None:
    width, height = size
    ax.add_artist(
        FancyBboxPatch(
            (x - width / 2, top - height),
            width,
            height,
            boxstyle="round,pad=0,rounding_size=4",
            facecolor=box.colour,
            edgecolor=GREY,
            linewidth=0.7,
            linestyle="--" if box.dashed else "-",
            zorder=2,
        )
    )
    y = top - _PADDING
    for line in box.heading:
        _write(ax, x, y - _LEADING * _HEADING / 2, line, _HEADING)
        y -= _LEADING * _HEADING
    if box.picture is not None:
        across, down = box.picture_size
        bounds = (x - across / 2, y - down - _PADDING / 2, across, down)
        inset = ax.inset_axes(bounds, transform=ax.transData, xticks=[], yticks=[])
        inset.set_in_layout(False)
        inset.spines[:].set_visible(False)
        box.picture(inset)
        y -= down + _PADDING
    for line in box.details:
        _write(ax, x, y - _LEADING * _DETAIL / 2, line, _DETAIL, color="#444444")
        y -= _LEADING * _DETAIL


def _frame(ax: Axes | None, left: float, right: float, height: float) -> Axes:
    """Axes that show the given extent undistorted, at no more than about its natural size."""
    width = right - left
    shrink = min(1.0, _LARGEST_FIGURE / max(width, height))
    ax = axes(ax, (max(3.0, shrink * width / 72 + 0.1), max(1.0, shrink * height / 72 + 0.1)))
    room = ax.get_window_extent().width * 72 / ax.figure.dpi
    spare = max(0.0, room / _LARGEST_ZOOM - width) / 2
    ax.set(xlim=(left - spare, right + spare), ylim=(_MARGIN - height, _MARGIN), aspect="equal")
    ax.set_axis_off()
    return ax


def draw_boxes(
    children: Sequence[tuple[int, int] | None], boxes: Sequence[Box], ax: Axes | None = None
) -> Axes:
    """Draw a tree whose root is node 0, and in which a parent comes before its children.

    Without ``ax``, the new figure is as large as the tree needs.
    """
    sizes = [box.size() for box in boxes]
    widths, heights = np.array(sizes).T
    xs = np.array(horizontal_positions(children, widths.tolist(), _GAP))
    depths = np.zeros(len(boxes), dtype=np.int64)
    for node, pair in enumerate(children):
        if pair is not None:
            depths[list(pair)] = depths[node] + 1
    level_heights = np.zeros(depths.max() + 1)
    np.maximum.at(level_heights, depths, heights)
    level_tops = -np.concatenate([[0], np.cumsum(level_heights + _LEVEL_GAP)])
    tops = level_tops[depths]
    left, right = (xs - widths / 2).min() - _MARGIN, (xs + widths / 2).max() + _MARGIN
    ax = _frame(ax, left, right, 2 * _MARGIN - _LEVEL_GAP - level_tops[-1])

    edges = []
    for node, (box, pair) in enumerate(zip(boxes, children, strict=True)):
        x, top = xs[node], tops[node]
        _draw_box(ax, box, x, top, sizes[node])
        for child, answer in zip(pair or (), box.answers, strict=False):
            fork = tops[child] + _LEVEL_GAP / 2
            edges.append(
                [(x, top - heights[node]), (x, fork), (xs[child], fork), (xs[child], tops[child])]
            )
            side, align = (-4, "right") if xs[child] < x else (4, "left")
            _write(ax, x + side, fork + 6, answer, _DETAIL - 1, color=GREY, ha=align)
    ax.add_collection(LineCollection(edges, colors=GREY, linewidths=0.8, zorder=1), autolim=False)
    return ax
