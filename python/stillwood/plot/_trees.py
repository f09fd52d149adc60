"""A fitted tree as a picture."""

import heapq
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from stillwood import _core
from stillwood._several_labels import by_label
from stillwood._text import OR_MISSING, named_model
from stillwood.plot._boxes import Box, draw_boxes
from stillwood.plot._canvas import BLUE, PALE, class_colours, tint

#: In characters. A line grows past its width to keep a word whole.
_TEST_WIDTH, _LEAF_WIDTH, _LONGEST_WORD = 26, 16, 40
_MOST_LINES = 6


def tree(
    model: Any,
    *,
    feature_names: Iterable[str] | None = None,
    class_names: Iterable[str] | None = None,
    max_depth: int | None = None,
    max_nodes: int | None = 63,
    precision: int | None = 4,
    ax: Axes | None = None,
) -> Axes:
    """Draw a fitted tree. A leaf has the colour of its class, and is paler the less pure it is.

    Parameters
    ----------
    model : fitted Stillwood tree
        For an ensemble, pass one of its ``estimators_``.
    feature_names, class_names : iterable of str, default=None
        Names to use in place of those that the model learned.
    max_depth : int, default=None
    max_nodes : int or None, default=63
        The most boxes to draw. The tests that most rows reach are opened first. A subtree that
        either limit leaves out is summed up in a dashed box.
    precision : int or None, default=4
        Significant digits, as in `export_text`. None gives the model's own thresholds.
    ax : Axes, default=None
        The text is scaled to fit it. By default a new figure is as large as the tree needs.
    """
    core = named_model(model, feature_names, class_names)
    return draw_model(core, max_depth=max_depth, max_nodes=max_nodes, precision=precision, ax=ax)


def draw_model(
    model: _core.Model,
    decorate: Callable[[int, Box], Box] | None = None,
    *,
    max_depth: int | None = None,
    max_nodes: int | None = 63,
    precision: int | None = 4,
    coloured_leaves: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a model of one tree. ``decorate(node, box)`` may give each test another box."""
    if model.n_trees != 1:
        raise ValueError(f"this model has {model.n_trees} trees; draw one of its estimators_")
    if max_depth is not None and max_depth < 0:
        raise ValueError(f"max_depth must be None or at least 0; got {max_depth}")
    if max_nodes is not None and max_nodes < 1:
        raise ValueError(f"max_nodes must be None or at least 1; got {max_nodes}")
    nodes = model.nodes()
    left, right = nodes["children_left"], nodes["children_right"]
    opened = _tests_to_open(nodes, max_depth, max_nodes)
    shown = sorted({0, *(int(side[node]) for node in opened for side in (left, right))})
    places = {node: place for place, node in enumerate(shown)}

    conditions = model.conditions(precision)
    leaf_box = _leaf_boxes(model, nodes, precision)
    boxes, children = [], []
    for node in shown:
        if node in opened:
            yes, no = conditions[node]
            answers = ("yes", f"no,{OR_MISSING}" if no.endswith(OR_MISSING) else "no")
            box = Box(wrap(yes), [_rows(nodes, node)], answers=answers)
            boxes.append(decorate(node, box) if decorate else box)
        else:
            box = leaf_box(node)
            boxes.append(box if coloured_leaves else replace(box, colour=PALE))
        children.append((places[left[node]], places[right[node]]) if node in opened else None)
    return draw_boxes(children, boxes, ax)


def _tests_to_open(nodes: dict[str, Any], max_depth: int | None, max_nodes: int | None) -> set[int]:
    opened: set[int] = set()
    waiting = [(0, 0)]
    while waiting and (max_nodes is None or 2 * len(opened) + 3 <= max_nodes):
        _, node = heapq.heappop(waiting)
        if nodes["children_left"][node] >= 0 and nodes["depth"][node] != max_depth:
            opened.add(node)
            for child in (nodes["children_left"][node], nodes["children_right"][node]):
                heapq.heappush(waiting, (-nodes["n_node_samples"][child], int(child)))
    return opened


def wrap(text: str, width: int = _TEST_WIDTH) -> list[str]:
    """Short lines. A long text loses its middle, since the end of a test holds its threshold."""
    width = max(width, min(_LONGEST_WORD, max(map(len, text.split()), default=0)))
    # An operator stays with what follows it.
    joined = text.replace(" <= ", " <=\0").replace(OR_MISSING, " or\0missing")
    lines = textwrap.wrap(joined, width, break_on_hyphens=False) or [""]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 3 : -2] = ["..."]
    return [line.replace("\0", " ") for line in lines]


def _rows(nodes: dict[str, Any], node: int) -> str:
    n_rows = nodes["n_node_samples"][node]
    return f"{n_rows:,} row{'' if n_rows == 1 else 's'}"


def _number(value: float, precision: int | None) -> str:
    if precision is None:
        return repr(value)
    return f"{value:.0f}" if 10**precision <= abs(value) < 1e15 else f"{value:.{precision}g}"


def _leaf_boxes(
    model: _core.Model, nodes: dict[str, Any], precision: int | None
) -> Callable[[int], Box]:
    values, names, several = nodes["value"], model.classes, model.output_classes
    colours = class_colours(len(names))
    halves = values[:, 0] / 2
    lowest, span = halves.min(), np.ptp(halves) or 1.0

    def box(node: int) -> Box:
        details = [_rows(nodes, node)]
        if several:
            parts = zip(several, by_label(values[node], several), strict=True)
            heading, colour = ", ".join(own[shares.argmax()] for own, shares in parts), PALE
        elif model.task == "regression":
            numbers = ", ".join(_number(value, precision) for value in values[node].tolist())
            heading, colour = numbers, tint(BLUE, 0.05 + 0.5 * (halves[node] - lowest) / span)
        else:
            best = values[node].argmax()
            share = values[node, best]
            percent = round(100 * share) if share == 1 else min(99, round(100 * share))
            details = [f"{percent}% of {nodes['n_node_samples'][node]:,}"]
            heading, colour = names[best], tint(colours[best], 0.5 * share**2)
        last = node
        while nodes["children_right"][last] >= 0:
            last = nodes["children_right"][last]
        if last != node:
            details.append(f"+ {last - node:,} nodes")
        return Box(wrap(heading, _LEAF_WIDTH), details, colour, dashed=last != node)

    return box
