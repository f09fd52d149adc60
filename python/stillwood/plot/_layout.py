"""Where the boxes of a binary tree go: Reingold and Tilford's tidy layout, for any widths.

Two subtrees are pushed together until their outlines touch, and their parent is centred above
them. The time is linear in the number of nodes, and nothing recurses.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class _Outline:
    """A subtree's left and right edges at each level, deepest first, less ``shift``."""

    lefts: list[float]
    rights: list[float]
    shift: float = 0.0


def horizontal_positions(
    children: Sequence[tuple[int, int] | None], widths: Sequence[float], gap: float
) -> list[float]:
    """The centre of each node, with the root at 0. A parent must come before its children."""
    outlines: dict[int, _Outline] = {}
    spreads = [0.0] * len(children)
    for node in reversed(range(len(children))):
        pair = children[node]
        if pair is None:
            outline = _Outline([], [])
        else:
            outline, spreads[node] = _join(outlines.pop(pair[0]), outlines.pop(pair[1]), gap)
        outline.lefts.append(-widths[node] / 2 - outline.shift)
        outline.rights.append(widths[node] / 2 - outline.shift)
        outlines[node] = outline

    centres = [0.0] * len(children)
    for node, pair in enumerate(children):
        if pair is not None:
            centres[pair[0]] = centres[node] - spreads[node]
            centres[pair[1]] = centres[node] + spreads[node]
    return centres


def _join(left: _Outline, right: _Outline, gap: float) -> tuple[_Outline, float]:
    """The outline of two siblings, and how far each stands from their middle."""
    shared = min(len(left.lefts), len(right.lefts))
    overlap = max(a - b for a, b in zip(left.rights[-shared:], right.lefts[-shared:], strict=True))
    spread = (overlap + left.shift - right.shift + gap) / 2
    left.shift -= spread
    right.shift += spread
    # The deeper outline is kept, so the work is only that of the shallower one.
    if len(left.lefts) >= len(right.lefts):
        left.rights[-shared:] = [edge + right.shift - left.shift for edge in right.rights]
        return left, spread
    right.lefts[-shared:] = [edge + left.shift - right.shift for edge in left.lefts]
    return right, spread
