"""The thesis' tables on tabular problems: its chapters 3 to 9 and appendix C."""

from collections.abc import Iterator

from . import _errors, _problems, _thresholds
from ._frame import Settings, Table

PAGE = "thesis.md"


def tables(settings: Settings) -> Iterator[Table]:
    problems = [problem for name in _problems.SIZES if (problem := _problems.load(name, settings))]
    measured = [_errors.Measurements(problem) for problem in problems]
    yield _errors.summary_table(measured)
    yield _errors.regression_table(settings)
    for table in sorted([*_errors.TITLES, *_thresholds.TITLES], key=lambda name: int(name[2:])):
        if table in _thresholds.TITLES:
            yield _thresholds.threshold_table(table, problems)
        else:
            yield _errors.appendix_table(table, measured)
