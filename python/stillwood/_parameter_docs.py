"""Each parameter's documentation, written once and put into every class that has it."""

import inspect
import textwrap
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)

#: By name: the type, and the description.
PARAMETERS = {
    "n_estimators": (
        "int",
        'The number of trees. For boosted trees, the rounds; "auto" stops where held-out rows say.',
    ),
    "loss": (
        "str or callable",
        '"squared_error" predicts the mean, "absolute_error" the median and "quantile" any other. '
        '"poisson" and "gamma" predict a positive mean through its logarithm: the first suits '
        "counts, or rates with their exposure as the weight, and the second amounts. "
        '"tweedie" suits amounts that are often 0, and "huber" targets with outliers. A classifier '
        'has "log_loss". Boosted trees also take ``f(y, raw) -> (gradient, hessian)``.',
    ),
    "tweedie_power": ("float", "With loss=\"tweedie\": between 1, Poisson's, and 2, gamma's."),
    "huber_delta": (
        'float or "auto"',
        'With loss="huber", the error at which it turns from squared to linear. "auto" is about '
        "twice the median held-out error.",
    ),
    "ndcg_at": ("int", "The ranks of each query that count."),
    "scoring": (
        "str, callable or None",
        'What the rounds are judged by: "loss", the name of a scorer of scikit-learn\'s, such as '
        '"roc_auc", or a function of (estimator, X, y). Higher is better. Survival also has '
        '"concordance".',
    ),
    "n_iter_no_change": (
        'int, "auto" or None',
        "The rounds without a gain on held-out rows after which boosting stops; ``n_estimators`` "
        'is then a cap. "auto" is 50, unless the rounds are given and nothing judges them. None '
        "never stops.",
    ),
    "max_time": (
        "float, list or None",
        "The seconds that the fit may take. Or the ``reached_`` of such a fit, to repeat it.",
    ),
    "interaction_cst": (
        '"no_interactions", "pairwise", lists of names or indices, or None',
        "The columns that one branch of a tree may test together. Those in no list make one more.",
    ),
    "quantile": ("float or None", 'With loss="quantile", the level. None is 0.5.'),
    "learning_rate": (
        'float or "auto"',
        'The share of each Newton step that is taken. "auto" is 0.1 for a given number of rounds; '
        "else it is 0.04, and more for many rows or classes.",
    ),
    "l2_regularization": ("float", "Added to the sum of hessians in each leaf, which shrinks it."),
    "max_bins": (
        "int",
        "The most bins of a numeric feature, up to 255. One of fewer values is searched exactly.",
    ),
    "multi_strategy": (
        '"auto", "one_output_per_tree" or "multi_output_tree"',
        "Whether a round grows a tree for each class, or one tree with a step for every class in "
        'its leaves. "auto" is the latter for eight classes or more, if `n_estimators` is "auto".',
    ),
    "soft": (
        "bool",
        "Whether a soft forest may be a member, which under `monotonic_cst` it cannot. Without it, "
        "prediction is faster.",
    ),
    "criterion": (
        "str",
        'The score of a test. For classification "gini", "entropy", "normalized_entropy", '
        '"gain_ratio", "kolmogorov_smirnov" or "misclassification"; for regression '
        '"squared_error", or in a tree, a random forest or extra-trees "absolute_error", whose '
        'leaves hold medians, or "poisson": for counts, or rates with their exposure as the '
        "weight.",
    ),
    "splitter": (
        "str",
        '"best" (not in extra-trees) searches every threshold. "uniform", also called "random", '
        'draws one threshold per candidate feature. "gaussian" draws features and thresholds '
        "until a test scores at least `min_score`.",
    ),
    "min_score": (
        "float",
        'With splitter="gaussian", the normalised entropy, or share of variance removed, that is '
        "good enough.",
    ),
    "max_features": (
        'int, float, "sqrt", "log2" or None',
        "The candidate features per node: a count, a fraction, a rule, or all of them. "
        'A pattern forest also takes "auto": from 4% for a few series down to 1% for many.',
    ),
    "max_depth": ("int or None", "The greatest depth of a leaf."),
    "min_samples_split": ("int or float", "The rows, or share of them, that a test needs."),
    "min_samples_leaf": (
        "int or float",
        'The rows, or share of them, that a leaf needs. Where "auto" is the default, the fit '
        "chooses.",
    ),
    "min_weight_fraction_leaf": ("float", "The share of the weight that a leaf needs."),
    "max_leaf_nodes": ("int or None", "Grow best first, up to this many leaves."),
    "growth_order": (
        '"gain" or "impurity"',
        "With `max_leaf_nodes`, split the node of the highest gain next, or that of the highest "
        "weight times entropy (in regression, variance).",
    ),
    "min_impurity_decrease": (
        "float",
        "The fall in impurity, times the node's share of the weight, that a test needs.",
    ),
    "significance": (
        "float or None",
        "Pre-pruning: keep a test only if a G-squared test at this level finds it related to the "
        "target.",
    ),
    "pruning": (
        'float, "auto", "least_error" or None',
        'Post-pruning at a price per test, beta, in bits times rows. "auto" keeps the smallest '
        "subtree whose log loss or squared error is within a standard error of the least, on the "
        'validation set or else in cross-validation. "least_error" keeps the one that errs least.',
    ),
    "ccp_alpha": ("float", "Post-pruning on scikit-learn's cost-complexity scale."),
    "threshold": (
        "str",
        'How the chosen feature is cut: "best", "median", "smoothed", "aggregated", "averaged", '
        '"local_bootstrap" or "global_bootstrap". All but the first vary less between samples.',
    ),
    "threshold_strength": (
        'float, "auto" or None',
        "The share of all thresholds that is smoothed over or aggregated (None: 0.4), or the "
        "standard deviations of the score that are averaged over (None: 2). For a tree of "
        'tables, "auto" chooses among four by the validation set, or else by cross-validation.',
    ),
    "feature_choice": (
        "str",
        '"best", or the feature that most bootstrap samples choose: those of the node '
        '("local_bootstrap") or of the whole tree ("global_bootstrap").',
    ),
    "n_bootstraps": ("int", "The samples behind a bootstrap `threshold` or `feature_choice`."),
    "guide": (
        "fitted tree, its tree_, or None",
        "A tree to follow. There is a leaf wherever the guide ends or cannot split the rows.",
    ),
    "guide_mode": (
        '"features" or "thresholds"',
        "Follow the guide's features and learn the thresholds, or follow its whole tests.",
    ),
    "bootstrap": ("bool", "Whether each tree draws its own rows, in proportion to their weights."),
    "max_samples": (
        "int, float or None",
        "The rows, or share of them, that each tree draws. None: all, or in a random forest "
        "without replacement, half.",
    ),
    "replace": ("bool", "Whether rows are drawn with replacement."),
    "perturbation": (
        "str or None",
        'A further change to each tree\'s sample: random weights ("wagging"), noise on the targets '
        '("smearing", regression) or redrawn labels ("flipping", classification). Set '
        "bootstrap=False to use it alone.",
    ),
    "perturbation_strength": (
        "float or None",
        "Smearing's noise in standard deviations (None: 1), or the share of labels that flipping "
        "draws anew (None: 0.25).",
    ),
    "fixed_structure": (
        "bool",
        "Whether all trees follow the features of one tree grown on all rows.",
    ),
    "voting": ('"soft" or "hard"', "Average the trees' probabilities, or count their votes."),
    "oob_score": (
        "bool or callable",
        "Whether to score the out-of-bag predictions, by accuracy or R-squared, or by a function "
        "of (y_true, y_pred).",
    ),
    "warm_start": ("bool", "Keep the fitted trees, and add more up to `n_estimators`."),
    "oblique": ('bool or "auto"', "Whether a test may weigh several features."),
    "noise_level": (
        'float, array-like of shape (n_features,) or "auto"',
        "Predict the mean over Gaussian noise of this many standard deviations on each feature. "
        "0 is the crisp model.",
    ),
    "calibrate": (
        'bool or "auto"',
        "Whether to fit a slope and an intercept per class to the log probabilities, on held-out "
        'rows. "auto": in a pattern forest, or if the noise level is tuned.',
    ),
    "soft_cutoff": (
        'float or "auto"',
        "In soft prediction, a branch less probable than this is moved to its sibling. 0 is exact; "
        '0.1 is many times faster. "auto": 0.1 in a forest that tunes its noise level, else 0.',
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
        "Weights by class label, which multiply the sample weights. Random forests and extra-trees "
        'also take "balanced_subsample". With several outputs, a dict for each; a row takes their '
        "product.",
    ),
    "uncertainty": (
        "bool",
        "Whether to keep what `predict_interval` and `predict_quantiles`, or `predict_set`, need. "
        "The predictions stay the same, and no row is set aside.",
    ),
    "categorical_features": (
        '"from_dtype", None, or a mask, indices or names',
        'The columns that are split by subsets. "from_dtype": those of text and of unordered '
        "categories.",
    ),
    "text_features": (
        '"auto", None, or a mask, indices or names',
        'The columns whose words are learned from. "auto": those that hold sentences, or many '
        "names or titles.",
    ),
    "cv": (
        '"auto", "shuffled", "runs", "time", or a scikit-learn splitter',
        'How rows are held out for tuning and for uncertainty. "auto" finds out whether they '
        "depend on their neighbours or on a date. ``validation_`` says what was chosen, and why.",
    ),
    "time_column": (
        '"auto", None, or a name or index',
        "The column of dates or numbers in which later rows will lie beyond those of training. "
        "None: no column is a clock.",
    ),
    "group_column": (
        "None, or a name or index",
        "A column that says which rows belong together, as ``groups`` does. It is not a feature.",
    ),
    "monotonic_cst": (
        "array-like of int, dict or None",
        "For each feature, or in a dict for some by name: 1 if the prediction may only rise with "
        "it, -1 if it may only fall, and 0 if it is free. It applies to one output, or to the "
        "probability of the second of two classes.",
    ),
    "random_state": (
        "int, RandomState, Generator or None",
        "The seed. An int gives the same model for any `n_jobs`, and in C and C++.",
    ),
    "n_jobs": (
        "int or None",
        "Threads. None is one, unless `joblib.parallel_config` sets it; -1 is one per core.",
    ),
    "verbose": ("int", "Whether to show a progress bar."),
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
