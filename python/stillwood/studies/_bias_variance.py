"""The bias and variance of one estimator."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from stillwood._typing import Seed
from stillwood.studies._laboratory import Laboratory
from stillwood.studies._problem import Truth
from stillwood.studies._results import BiasVariance


def bias_variance(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    n_train: float | None = None,
    n_repeats: int = 50,
    X_test: Any = None,
    y_test: ArrayLike | None = None,
    test_size: float | None = None,
    groups: ArrayLike | None = None,
    groups_test: ArrayLike | None = None,
    replace: bool = True,
    truth: Truth = None,
    decomposition: str | None = None,
    n_seeds: int = 1,
    ambiguity: bool = False,
    fit_params: Mapping[str, Any] | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
    verbose: bool | None = None,
) -> BiasVariance:
    """Find how much of an estimator's error is bias, and how much is variance.

    The data is divided into a pool and a test set. A copy of the estimator, with new seeds, learns
    from each of many samples of the pool and predicts the test set (Geurts, 2002, section 3.2.4).

    Parameters
    ----------
    estimator : classifier, regressor or pipeline
        It is neither fitted nor changed.
    X : array, data frame, sparse matrix, or list of series
        Anything that the estimator takes, with one case per row or item.
    y : array-like
    n_train : int or float, default=None
        The rows in each sample, or their share of the pool. None is half the pool. The larger the
        pool is beside the samples, the nearer the figures are to those of fresh data.
    n_repeats : int, default=50
        The number of samples.
    X_test, y_test : default=None
        A test set of your own. All of X is then the pool.
    test_size : int or float, default=None
        Otherwise, the rows to hold out from X, or their share. None is 0.3.
    groups, groups_test : array-like, default=None
        Labels for rows that belong together, such as one patient's. A group is held out whole and
        drawn whole, standard errors count groups, and an estimator that takes ``groups`` gets them.
    replace : bool, default=True
        Whether a sample may hold a row twice. Stillwood's models keep such copies together when
        they tune themselves. Choose False for other estimators that do so, such as a grid search,
        which would otherwise judge each row by its own copy.
    truth : callable or array-like, default=None
        The true function, or the true probabilities of the sorted classes, which set noise apart
        from bias. A callable is given the test cases. An array has a row for each of ``X_test``,
        or without that, of X. Errors are then expectations over the noise.
    decomposition : str, default=None
        The one to show; see `BiasVariance.decomposition`, which also gives all the others. None is
        ``"tibshirani"`` for a classifier and ``"squared_error"`` for a regressor.
    n_seeds : int, default=1
        Fits per sample. Two or more split the variance between the sample and the seed.
    ambiguity : bool, default=False
        Whether to measure how much the members of an ensemble disagree.
    fit_params : dict, default=None
        Passed unchanged to every ``fit``, as ``X_val`` and ``y_val`` may be.
    random_state : int, RandomState, Generator or None, default=0
        Decides the split, the samples and every seed inside the estimator.
    n_jobs : int, default=-1
        joblib's workers. The figures do not depend on them.
    verbose : bool, default=None
        Whether to show a progress bar. None shows one in a terminal or a notebook.

    Returns
    -------
    result : BiasVariance

    Examples
    --------
    >>> from stillwood import DecisionTreeClassifier, bias_variance
    >>> from stillwood.datasets import make_twonorm
    >>> X, y = make_twonorm(3000, random_state=0)
    >>> result = bias_variance(DecisionTreeClassifier(), X, y, n_train=300, n_jobs=1)
    >>> result.variance > result.bias
    True
    """
    laboratory = Laboratory(
        [estimator],
        X,
        y,
        n_train=n_train,
        n_repeats=n_repeats,
        X_test=X_test,
        y_test=y_test,
        test_size=test_size,
        groups=groups,
        groups_test=groups_test,
        replace=replace,
        truth=truth,
        decomposition=decomposition,
        n_seeds=n_seeds,
        ambiguity=ambiguity,
        fit_params=fit_params,
        random_state=random_state,
        n_jobs=n_jobs,
        verbose=verbose,
    )
    name = type(estimator).__name__
    (tally,) = laboratory.run([laboratory.entry(name, estimator)], name)
    return laboratory.result(tally)
