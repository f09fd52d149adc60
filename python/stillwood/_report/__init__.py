"""One page about a fitted model of tables."""

import html
import os
from numbers import Integral
from typing import Any

from numpy.typing import ArrayLike

from stillwood._report.quality import Quality, assess
from stillwood._report.rows import check_model, read
from stillwood._typing import TableLike
from stillwood._whole_file import whole_file


class Report:
    """What `stillwood.report` gives. A notebook shows it as the page.

    Attributes
    ----------
    html : str
        The whole page. It has no scripts, and loads nothing.
    quality : Quality or None
        The held-out quality, if it can be known. ``quality.basis`` says where it comes from, and
        each of ``quality.scores`` has a ``name``, a ``value`` and the best ``constant``'s value.
    findings : list of str
        What the page points out at its top, such as a likely leak.
    """

    def __init__(self, html: str, quality: Quality | None, findings: list[str]) -> None:
        self.html, self.quality, self.findings = html, quality, findings

    def __repr__(self) -> str:
        lines = [self.quality.basis, *map(str, self.quality.scores)] if self.quality else []
        return "\n  ".join(["Report; save(path) writes its page.", *lines, *self.findings])

    def _repr_html_(self) -> str:
        """In a frame of its own, so that neither the page nor the notebook styles the other."""
        # Without a base, the page's links to its own sections would lead to the notebook.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe sandbox title="Stillwood report" srcdoc="{html.escape(page)}" '
            'style="width: 100%; height: 760px; border: 1px solid #ddd; resize: vertical"></iframe>'
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page. A file at ``path`` is replaced in one step, or else left as it was."""
        with whole_file(os.fspath(path)) as file:
            file.write(self.html.encode())


def report(
    model: Any,
    X: TableLike = None,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    n_explained: int = 3,
) -> Report:
    """One self-contained HTML page about a fitted model of tables.

    It says how good the model is on held-out rows, which columns matter and how, how each was
    read, and how the model was validated. It points out a likely leak. Given new rows, it also
    shows how the quality and the columns have moved since training.

    Parameters
    ----------
    model : estimator
        Any of Stillwood's fitted trees or ensembles of tables, also a loaded or a converted one.
    X : array-like, sparse matrix, data frame or list of dicts, default=None
        The training table, or new rows. The report finds out which. Without it, the page has only
        what the model itself records.
    y : array-like, default=None
        The targets of those rows.
    sample_weight, groups, offset : array-like of shape (n_samples,), default=None
        As in ``fit``. With the training table, give those that the fit had.
    n_explained : int, default=3
        The number of rows whose predictions are explained, up to 12. The page shows some of their
        values. With 0, it shows no row.

    Returns
    -------
    report : Report
        A notebook shows it, and ``report.save("report.html")`` writes it.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> import stillwood
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> model = stillwood.BoostedTreesClassifier(random_state=0).fit(X, y)
    >>> page = stillwood.report(model, X, y)
    >>> [score.name for score in page.quality.scores]
    ['log loss', 'accuracy', 'balanced accuracy']
    >>> page.save("report.html")  # doctest: +SKIP
    """
    check_model(model)
    if not isinstance(n_explained, Integral) or not 0 <= n_explained <= 12:
        raise ValueError(f"n_explained must be a whole number from 0 to 12; got {n_explained!r}")
    if X is None and any(part is not None for part in (y, sample_weight, groups, offset)):
        raise ValueError("y, sample_weight, groups and offset belong to the rows of X; pass X too")
    # matplotlib takes long to import, so only those who want a page wait for it.
    from stillwood._report.page import render

    given = None if X is None else read(model, X, y, sample_weight, groups, offset)
    assessment = assess(model, given)
    page, findings = render(model, given, assessment, int(n_explained))
    return Report(page, assessment.held_out, findings)
