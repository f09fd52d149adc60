"""What the command says beside its output: notes, progress, and the package's errors."""

import re
import reprlib
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_SHORT = reprlib.Repr()
_SHORT.maxstring = 60
_MOST_LISTED = 8

#: The package advises those who write Python. Here is what those who run the command can do.
_ADVICE = {
    r"Convert it, as with pandas\.to_datetime.*": (
        "Pass --date-format, such as '%d/%m/%Y' for day first or '%m/%d/%Y' for month first, or "
        "name the column in --category or --ignore."
    ),
    r"Convert it, as with pandas\.to_timedelta.*": (
        "Write them as numbers, or name the column in --category or --ignore."
    ),
    r"Pass dates, or text such as (.*)\.$": r"Write it as \1, or pass --date-format or --missing.",
    r"make it a gap \(na_values in read_csv\)": "pass it to --missing",
    r"Convert the column, or drop it": "Convert the column, or name it in --ignore",
    r"name it in categorical_features": "name the column in --category",
    r",? as with tz_localize(\(.*?\))?( or)?": "",
    r"Fit it with soft=False, or use to_c": "Fit it with --set soft=false, or export a .c file",
    r"^X holds infinity (at row \d+), column \d+ \((.*)\); .*": (
        r"column \2 holds infinity \1. Correct it, or pass it to --missing."
    ),
    r" of X\b": "",
}


def quoted(text: str) -> str:
    """A user's text, short enough for a message and with no control characters."""
    return _SHORT.repr(text)


def listed(texts: Sequence[str]) -> str:
    more = len(texts) - _MOST_LISTED
    return ", ".join(map(quoted, texts[:_MOST_LISTED])) + (f" and {more} more" if more > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def note(message: str) -> None:
    tqdm.write(f"stillwood: {message}", file=sys.stderr)


def reworded(message: str) -> str:
    for theirs, ours in _ADVICE.items():
        message = re.sub(theirs, ours, message)
    return message


@contextmanager
def in_our_terms(place: Callable[[int], str] | None = None) -> Iterator[None]:
    """Give the package's errors the command's options, and each row's ``place`` in its file."""
    try:
        yield
    except (ValueError, TypeError) as error:
        message = reworded(str(error))
        if place:
            message = re.sub(r"\bat row (\d+)", lambda row: place(int(row[1])), message)
        raise ValueError(message) from error


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """One line for each warning, however many batches of rows raise it."""
    given: set[str] = set()

    def show(message: Warning | str, *where: Any, **more: Any) -> None:
        text = " ".join(reworded(str(message)).split())
        if (gist := text.partition(". ")[0]) not in given:
            given.add(gist)
            note(f"warning: {text}")

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


@contextmanager
def progress(description: str) -> Iterator[Callable[[float], None]]:
    """Yield ``show(share)``, which draws a bar if standard error is a terminal."""
    layout = "{l_bar}{bar}| [{elapsed}<{remaining}]"
    with tqdm(
        desc=description, total=1, bar_format=layout, disable=None, leave=False, delay=0.5
    ) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1) - bar.n)

        yield show
