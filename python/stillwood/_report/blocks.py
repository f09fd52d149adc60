"""What a page is made of. The template knows how to show each, and escapes all their text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup


@dataclass(frozen=True)
class Bar:
    """A cell with a bar from ``start`` to ``end``, which are shares of its width."""

    text: str
    end: float
    start: float = 0
    is_negative: bool = False


@dataclass(frozen=True)
class Table:
    #: A heading that starts with ">" is that of numbers, which are set to the right.
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Bar]]
    #: The rows after so many are folded away.
    n_shown: int = 12
    #: Whether the first row is a start, and the last the total.
    is_sum: bool = False

    @property
    def amount_width(self) -> int:
        """In digits. All bars leave the same room for their text, and so have the same scale."""
        texts = (cell.text for row in self.rows for cell in row if isinstance(cell, Bar))
        return 1 + max(map(len, texts), default=0)


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    points: Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Curves:
    """A small chart that costs no time to draw. Places are shares of its width and height."""

    lines: Sequence[Line]
    x_marks: Sequence[tuple[float, str]]
    y_marks: Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Card:
    title: str
    body: Markup | Table | Curves
    caption: str = ""


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]
    is_small: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    #: Text is a paragraph.
    blocks: list[str | Table | Cards] = field(default_factory=list)


@dataclass(frozen=True)
class Finding:
    title: str
    text: str
    is_warning: bool = True
