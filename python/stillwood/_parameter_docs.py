"""Each parameter's documentation, written once and put into every class that has it."""

import inspect
import textwrap
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)

#: By name: the type, and the description.
PARAMETERS = {
    "n_estimators": (
        "int",
        'The number of trees. For boosted trees it is the number of rounds, and "auto" finds it '
        "by early stopping.",
    ),
    "loss": (
        "str or callable",
        'What the model minimises. "squared_error" predicts the mean, "absolute_error" the '
        'median, and "quantile" any other quantile. "huber" suits targets with outliers. '
        '"poisson" suits counts and rates, "gamma" positive amounts, and "tweedie" amounts that '
        'are often 0. Classifiers use "log_loss". Boosted trees also take a function ``f(y, raw) '
        "-> (gradient, hessian)``.",
    ),
    "tweedie_power": ("float", "The power of the Tweedie loss, between 1 (Poisson) and 2 (gamma)."),
    "huber_delta": (
        'float or "auto"',
        "The size of error, in the targets' units, at which the Huber loss changes from squared "
        'to linear. "auto" is about twice the median held-out error.',
    ),
    "ndcg_at": ("int", "How many of the top ranks of each query count in the NDCG."),
    "scoring": (
        "str, callable or None",
        'The metric for early stopping, where higher is better: "loss", the name of a '
        'scikit-learn scorer such as "roc_auc", or a function of (estimator, X, y). Survival '
        'models also take "concordance".',
    ),
    "n_iter_no_change": (
        'int, "auto" or None',
        "Stop boosting after this many rounds without a gain on held-out rows. `n_estimators` is "
        'then a maximum. "auto" is 50 (100 for a ranker), but does not stop early if you set '
        "`n_estimators` and give neither `scoring` nor a validation set. None never stops early.",
    ),
    "max_time": (
        "float, list or None",
        "The number of seconds that the fit may take. To reproduce such a fit exactly, pass its "
        "``reached_`` attribute instead.",
    ),
    "interaction_cst": (
        '"no_interactions", "pairwise", lists of names or indices, or None',
        "Groups of columns that may appear together on one branch of a tree. The columns that are "
        "not listed form one more group.",
    ),
    "quantile": ("float or None", 'The quantile that loss="quantile" predicts. None is 0.5.'),
    "learning_rate": (
        'float or "auto"',
        'The factor that shrinks each tree\'s contribution. "auto" is 0.04 with early stopping, '
        "and 0.1 if you set `n_estimators`. With vector leaves (see `multi_strategy`) it is 0.17 "
        "in either case. The 0.04 rises with the number of rows and classes, and the 0.17 with "
        "the number of rows.",
    ),
    "l2_regularization": (
        "float",
        "The L2 penalty on the values of leaves. It is added to each leaf's sum of hessians.",
    ),
    "max_bins": (
        "int",
        "The largest number of bins for a numeric feature, not counting the one for missing "
        "values. A feature with fewer distinct values is searched exactly.",
    ),
    "multi_strategy": (
        '"auto", "one_output_per_tree" or "multi_output_tree"',
        "Whether each round grows a tree for each class, or one tree whose leaves hold a value "
        'for every class (vector leaves). "auto" uses vector leaves for eight or more classes, '
        "unless you set `n_estimators`.",
    ),
    "soft": (
        "bool",
        "Whether the blend may include a soft forest. Prediction is faster without one. It is "
        "always left out under constraints.",
    ),
    "criterion": (
        "str",
        'How a split is scored. For classification: "gini", "entropy", "normalized_entropy", '
        '"gain_ratio", "kolmogorov_smirnov" or "misclassification". For regression: '
        '"squared_error". Decision trees, random forests and extra-trees also take '
        '"absolute_error", which predicts medians, and "poisson" for counts and rates.',
    ),
    "splitter": (
        "str",
        'How thresholds are found. "best" searches all of them, and is not available in '
        'extra-trees. "uniform", also called "random", draws one for each candidate feature. '
        '"gaussian" draws features and thresholds until a split scores at least `min_score`.',
    ),
    "min_score": (
        "float",
        'The score at which splitter="gaussian" accepts a split: its normalised entropy, or in '
        "regression the share of variance that it removes.",
    ),
    "max_features": (
        'int, float, "sqrt", "log2" or None',
        "How many features each node tries: a count, a fraction, a rule, or None for all. A "
        'pattern forest also takes "auto", a share that falls from 4% as the number of series '
        "grows.",
    ),
    "max_depth": ("int or None", "The maximum depth of a tree. None sets no limit."),
    "min_samples_split": (
        "int or float",
        "The fewest rows that a node needs to be split, as a count or a fraction.",
    ),
    "min_samples_leaf": (
        "int or float",
        "The fewest rows in a leaf, as a count or a fraction. Soft forests and boosted trees also "
        'take "auto": a soft forest then tunes it, and boosted trees usually take 10.',
    ),
    "min_weight_fraction_leaf": ("float", "The smallest share of the total weight in a leaf."),
    "max_leaf_nodes": (
        "int or None",
        "The maximum number of leaves. The best nodes are split first. None sets no limit.",
    ),
    "growth_order": (
        '"gain" or "impurity"',
        "Which node is split next under `max_leaf_nodes`: the one with the highest gain, or the "
        "one with the highest weight times entropy (in regression, times variance).",
    ),
    "min_impurity_decrease": (
        "float",
        "A node is split only if the decrease in impurity, times the node's share of the weight, "
        "is at least this.",
    ),
    "significance": (
        "float or None",
        "A node is split only if a G-squared test at this level finds the split related to the "
        "target. None turns the test off.",
    ),
    "pruning": (
        'float, "auto", "least_error" or None',
        'How the grown tree is pruned. "auto" keeps the smallest subtree whose log loss or '
        "squared error is within one standard error of the best, on the validation set or in "
        'cross-validation. "least_error" keeps the subtree with the lowest error. A number is a '
        "fixed cost for each split, in bits times rows for classification.",
    ),
    "ccp_alpha": (
        "float",
        "The cost of a split for cost-complexity pruning, on scikit-learn's scale.",
    ),
    "threshold": (
        "str",
        'Where the chosen feature is split: "best", "median", "smoothed", "aggregated", '
        '"averaged", "local_bootstrap" or "global_bootstrap". All but "best" change less from one '
        "sample to the next.",
    ),
    "threshold_strength": (
        'float, "auto" or None',
        'For "smoothed" and "aggregated" thresholds, the share of all thresholds that is used '
        '(None is 0.4). For "averaged" ones, how many standard deviations below the best score a '
        'threshold may be (None is 2). A decision tree also takes "auto", which chooses among '
        "four strengths on held-out rows.",
    ),
    "feature_choice": (
        "str",
        'How a node chooses its feature: the "best" one, or the one that wins most often in '
        'bootstrap samples of the node ("local_bootstrap") or of the whole tree '
        '("global_bootstrap").',
    ),
    "n_bootstraps": (
        "int",
        "The number of bootstrap samples for `threshold` and `feature_choice`.",
    ),
    "guide": (
        "fitted tree, its ``tree_``, or None",
        "A tree whose structure this one follows. There is a leaf wherever the guide ends or "
        "cannot split the rows.",
    ),
    "guide_mode": (
        '"features" or "thresholds"',
        "Whether to take only the features from `guide` and learn the thresholds, or to take both.",
    ),
    "bootstrap": (
        "bool",
        "Whether each tree learns from its own random sample of the rows, drawn in proportion to "
        "their weights.",
    ),
    "max_samples": (
        "int, float or None",
        "How many rows each tree draws, as a count or a fraction. None is all of them, or half in "
        "a random forest with replace=False.",
    ),
    "replace": ("bool", "Whether rows are drawn with replacement."),
    "perturbation": (
        "str or None",
        'Extra randomness in each tree\'s sample: random weights ("wagging"), noise on a '
        'regression\'s targets ("smearing"), or randomly changed labels ("flipping"). Set '
        "bootstrap=False to use it alone.",
    ),
    "perturbation_strength": (
        "float or None",
        'For "smearing", the noise in standard deviations of the target (None is 1). For '
        '"flipping", the share of labels that are redrawn (None is 0.25).',
    ),
    "fixed_structure": (
        "bool",
        "Whether all trees test the same features as one tree that is grown on all rows.",
    ),
    "voting": (
        '"soft" or "hard"',
        'Whether to average the trees\' probabilities ("soft") or to count their votes ("hard").',
    ),
    "oob_score": (
        "bool or callable",
        "Whether to compute ``oob_score_`` from the out-of-bag predictions. The score is the "
        "accuracy or R-squared, unless you pass a function of (y_true, y_pred).",
    ),
    "warm_start": (
        "bool",
        "Whether `fit` keeps the existing trees, and adds more up to `n_estimators`.",
    ),
    "oblique": (
        'bool or "auto"',
        'Whether a split may test a weighted sum of several features. "auto" decides on held-out '
        "rows.",
    ),
    "noise_level": (
        'float, array-like of shape (n_features,) or "auto"',
        "Makes prediction soft: the model predicts its average over Gaussian noise of this many "
        'standard deviations on each feature. 0 turns that off, and "auto" tunes it on held-out '
        "rows.",
    ),
    "calibrate": (
        'bool or "auto"',
        'Whether to calibrate the probabilities on held-out rows. "auto" does so in a pattern '
        "forest, and whenever the noise level is tuned.",
    ),
    "soft_cutoff": (
        'float or "auto"',
        "Soft prediction skips a branch whose probability is below this. 0 is exact, and 0.1 is "
        'many times faster. "auto" is 0.1 in an ensemble that tunes its noise level, and '
        "otherwise 0. A model without noise keeps it for `with_noise_level`.",
    ),
    "resample": (
        "int or None",
        "Bring every series to this many points first. It is saved with the model.",
    ),
    "resample_method": (
        '"interpolate" or "mean"',
        "The values at equally spaced instants, or the means of equally long segments.",
    ),
    "estimator": (
        "classifier or None",
        "Classifies the windows, whose columns run through the channels at each instant in turn. "
        "None is Stillwood's extra-trees. Any scikit-learn classifier will do, but only "
        "Stillwood's can be saved for C. This model's `random_state`, if set, seeds it.",
    ),
    "window": (
        'int or "auto"',
        'The samples in a window. "auto" tries lengths up to nine tenths of the shortest series, '
        "and judges them on whole series: those of the validation set, or else of five folds.",
    ),
    "max_windows": (
        "int or None",
        "The most windows to learn from, drawn evenly over the series. None is all of them.",
    ),
    "n_segments": (
        'int or "auto"',
        'The constant segments that a series is cut into. "auto": for each series, the number with '
        "which its even samples best predict its odd ones.",
    ),
    "max_segments": (
        "int",
        'The most that n_segments="auto" may choose. The search takes time in its cube.',
    ),
    "n_patterns": (
        "int",
        "The short patterns that are cut at random from the training series. The trees test "
        "their distances, their numbers of matches and the positions of some.",
    ),
    "ridge": (
        "bool",
        "Whether the trees are blended with a ridge regression on all tests. Without it, the model "
        "is smaller and less accurate.",
    ),
    "n_intervals": (
        "int",
        "The tests on intervals of time and bands of frequencies: their quantiles, extremes, "
        "moments and trends.",
    ),
    "max_tests": (
        "int or None",
        "The most distinct tests that the forest may keep. It chooses the most useful ones, and "
        'can then be exported to C. ``n_estimators="auto"`` is then 16 trees, and otherwise 150.',
    ),
    "contamination": (
        "float",
        "The share of new normal series that may be flagged, up to 0.5. The threshold comes from "
        "training series that were held out.",
    ),
    "class_weight": (
        'dict, list of dicts, "balanced" or None',
        "Weights by class label, which multiply the sample weights. Random forests and "
        'extra-trees also take "balanced_subsample". With several outputs, give a dict for each, '
        "and a row gets the product of its weights.",
    ),
    "uncertainty": (
        "bool",
        "Whether to enable `predict_interval` and `predict_quantiles`, or `predict_set`. The "
        "predictions stay the same, and no rows are set aside.",
    ),
    "categorical_features": (
        '"from_dtype", None, or a mask, indices or names',
        'The columns to treat as unordered categories. "from_dtype" takes those that hold strings '
        "or have an unordered categorical dtype.",
    ),
    "text_features": (
        '"auto", None, or a mask, indices or names',
        'The columns to treat as free text. "auto" takes those that hold sentences, or many names '
        "or titles.",
    ),
    "cv": (
        '"auto", "shuffled", "runs", "time", or a scikit-learn splitter',
        'How rows are held out for tuning and for uncertainty. "auto" detects time order and runs '
        "of related rows. ``validation_`` says what was chosen, and why.",
    ),
    "time_column": (
        '"auto", None, or a name or index',
        'The column of dates or numbers that orders the rows in time. "auto" looks for one among '
        "the dates, and None turns that off.",
    ),
    "group_column": (
        "None, or a name or index",
        "A column that says which rows belong together, like the ``groups`` argument of `fit`. It "
        "is not used as a feature.",
    ),
    "monotonic_cst": (
        "array-like of int, dict or None",
        "For each feature, or for some by name in a dict: 1 if the prediction must not fall as "
        "the feature rises, -1 if it must not rise, and 0 for no constraint. It applies to a "
        "single numeric output, or to the probability of the second of two classes.",
    ),
    "random_state": (
        "int, RandomState, Generator or None",
        "The seed. An integer gives the same model for any `n_jobs`, and in C and C++. None draws "
        "a new seed, which the model records.",
    ),
    "n_jobs": (
        "int or None",
        "The number of threads. -1 uses every core, within a container's quota. In Python, None "
        "is one thread unless `joblib.parallel_config` sets more. The model does not depend on "
        "it.",
    ),
    "verbose": ("int", "Any value above 0 shows a progress bar."),
}


def with_parameter_docs(cls: _Class) -> _Class:
    """Replace ``{parameters}`` in a class's docstring with those of its signature."""
    lines = ["Parameters", "----------"]
    for name, parameter in inspect.signature(cls).parameters.items():
        kind, description = PARAMETERS[name]
        lines.append(f"{name} : {kind}, default={parameter.default!r}")
        lines += textwrap.wrap(description, 80, initial_indent="    ", subsequent_indent="    ")
    cls.__doc__ = inspect.cleandoc(cls.__doc__ or "").replace("{parameters}", "\n".join(lines))
    return cls
