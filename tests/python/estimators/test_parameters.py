"""Parameters are checked by name, and none is ignored."""

import numpy as np
import pytest
from helpers import noisy

import stillwood as sw
from stillwood import _core
from stillwood._estimator import Estimator
from stillwood._table_estimator import TableEstimator

TREE, FOREST, EXTRA = sw.DecisionTreeClassifier, sw.RandomForestClassifier, sw.ExtraTreesClassifier


OF_TABLES = [kind for kind in Estimator._by_kind.values() if issubclass(kind, TableEstimator)]


@pytest.mark.parametrize("kind", OF_TABLES)
def test_python_and_the_core_have_the_same_defaults(kind):
    ours, cores = (
        kind()._core_options(None).texts,
        _core.Options(kind._learner, kind._task, {}).texts,
    )
    assert ours | {"random_state": "none"} == cores


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        (TREE, {"max_depth": 0}, "max_depth must be none or a count of at least 1; got '0'"),
        (TREE, {"max_depth": 2.5}, "max_depth must be"),
        (TREE, {"max_depth": True}, "max_depth must be"),
        (TREE, {"min_samples_split": 1}, "min_samples_split must be"),
        (TREE, {"min_samples_leaf": 2.0}, "min_samples_leaf must be"),
        (TREE, {"max_features": "auto"}, "max_features must be sqrt, log2"),
        (TREE, {"criterion": "squared_error"}, "criterion must be one of gini"),
        (sw.DecisionTreeRegressor, {"criterion": "entropy"}, "criterion must be squared_error"),
        (
            sw.DecisionTreeRegressor,
            {"criterion": "gini"},
            "must be squared_error, absolute_error or poisson",
        ),
        (TREE, {"noise_level": float("nan")}, "noise_level must be"),
        (TREE, {"noise_level": [0.1, 0.2]}, "one for each of 5 features"),
        (TREE, {"random_state": -1}, "random_state must be"),
        (TREE, {"n_jobs": 0}, "n_jobs must be"),
        (TREE, {"threshold_strength": 0.3}, "threshold_strength applies only with"),
        (TREE, {"threshold": "median", "splitter": "random"}, "threshold applies only with"),
        (TREE, {"n_bootstraps": 5}, "n_bootstraps applies only with"),
        (TREE, {"growth_order": "impurity"}, "growth_order applies only with max_leaf_nodes"),
        (TREE, {"guide_mode": "thresholds"}, "guide_mode applies only with a guide"),
        (TREE, {"guide": TREE()}, "guide must be a fitted"),
        (TREE, {"pruning": 1, "ccp_alpha": 0.1}, "ccp_alpha applies only with"),
        (TREE, {"monotonic_cst": [1, 0]}, "monotonic_cst has 2 values"),
        (TREE, {"categorical_features": [5]}, r"\[5\], which are not columns"),
        (TREE, {"class_weight": {0: -1}}, "class_weight must be"),
        (FOREST, {"perturbation": "smearing"}, "none, wagging or flipping for classification"),
        (FOREST, {"max_samples": 999, "replace": False}, "at most 200"),
        (FOREST, {"fixed_structure": True, "oob_score": True}, "has seen every row"),
        (EXTRA, {"max_samples": 0.5}, "max_samples applies only with bootstrap"),
        (EXTRA, {"oob_score": True}, "oob_score applies only with bootstrap"),
        (FOREST, {"oob_score": "no"}, "oob_score must be True or False"),
        (TREE, {"noise_level": {"a": 0.1}}, "noise_level is read by position"),
        (TREE, {"class_weight": {"0": 2}}, "class_weight names"),
        (EXTRA, {"min_score": 0.2}, "min_score applies only with"),
        (EXTRA, {"splitter": "gaussian", "max_features": 2}, "max_features applies only with"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(kind, parameters, message):
    with pytest.raises(ValueError, match=message):
        kind(**parameters).fit(*noisy())


def test_numpy_scalars_are_parameters_too():
    X, y = noisy()
    numpy = FOREST(
        np.int64(3), max_features=np.float32(0.5), bootstrap=np.False_, random_state=np.uint8(1)
    )
    plain = FOREST(3, max_features=0.5, bootstrap=False, random_state=1)
    assert np.array_equal(numpy.fit(X, y).apply(X), plain.fit(X, y).apply(X))


def test_a_random_state_is_asked_for_a_seed():
    X, y = noisy()

    def leaves(random_state):
        return EXTRA(2, random_state=random_state).fit(X, y).apply(X)

    for make in (np.random.RandomState, np.random.default_rng):
        assert np.array_equal(leaves(make(1)), leaves(make(1)))
    assert not np.array_equal(leaves(None), leaves(None))


def test_verbose_shows_a_bar_and_silence_is_the_default(capsys):
    FOREST(7).fit(*noisy())
    assert capsys.readouterr().err == ""
    FOREST(7, verbose=1).fit(*noisy())
    assert "7/7" in capsys.readouterr().err
