"""Ensembles of LightGBM, XGBoost and scikit-learn as our own models. See docs/converting.md."""

from typing import Any

from stillwood._typing import TableLike


def convert(model: Any, X: TableLike | None = None) -> Any:
    """Convert a fitted ensemble of LightGBM, XGBoost or scikit-learn to a Stillwood estimator.

    The result makes the same predictions, and can be explained, saved and exported. A model that
    cannot be represented exactly raises an error. This needs treelite, from the ``export`` extra.

    Parameters
    ----------
    model : estimator or Booster
        Of LightGBM or XGBoost; or scikit-learn's random forest, extra-trees, gradient boosting or
        histogram gradient boosting.
    X : pandas frame, default=None
        Any rows of the training table. It is needed only where the model does not tell its
        categories in full, and the error then says so.

    Returns
    -------
    estimator : BoostedTreesClassifier, BoostedTreesRegressor, or a random forest

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.ensemble import HistGradientBoostingClassifier
    >>> import stillwood
    >>> X, y = load_wine(return_X_y=True)
    >>> theirs = HistGradientBoostingClassifier(max_iter=10).fit(X, y)
    >>> bool((stillwood.convert(theirs).predict(X) == theirs.predict(X)).all())
    True
    """
    try:
        from treelite import TreeliteError
    except ImportError:
        raise ImportError("convert needs treelite, which the [export] extra installs") from None
    from stillwood._convert._building import estimator_of
    from stillwood._convert._sources import source_of

    try:
        return estimator_of(source_of(model, X))
    except (TreeliteError, NotImplementedError) as error:
        raise ValueError(f"this {type(model).__name__} cannot be converted: {error}") from None
