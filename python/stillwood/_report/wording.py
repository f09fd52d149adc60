"""Numbers as a page writes them."""

import math
from typing import Any

_SUFFIXES = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]


def figure_text(value: float, digits: int = 4) -> str:
    """About so many digits, with no exponent unless the number is huge or tiny."""
    if math.isnan(value):
        return "n/a"
    if value and not 1e-5 <= abs(value) < 1e12:
        return f"{value:.{digits - 1}e}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value) or 1)))}f}"


def share_text(share: float) -> str:
    """A share that is not quite none or all does not look so."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def short_text(value: float, _: Any = None) -> str:
    """For the marks of an axis, such as "250k"."""
    size, suffix = next((pair for pair in _SUFFIXES if 1e4 <= abs(value) >= pair[0]), (1, ""))
    text = f"{value / size:.6g}{suffix}" if abs(value) < 1e15 else f"{value:.3g}"
    return text.replace("-", "\N{MINUS SIGN}", int(value < 0))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
