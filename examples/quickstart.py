"""Stillwood in a minute, on the breast cancer and digits data that scikit-learn ships."""

from pathlib import Path

from sklearn import ensemble
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import train_test_split

import stillwood


def read_a_tree() -> None:
    data = load_breast_cancer()
    tree = stillwood.DecisionTreeClassifier(
        threshold="averaged", pruning="auto", max_depth=3, random_state=0
    )
    tree.fit(data.data, data.target_names[data.target])
    print("A pruned tree with stable thresholds, for breast cancer:\n")
    print(stillwood.export_text(tree, feature_names=data.feature_names, precision=3))


def classify_series() -> None:
    X, y = stillwood.datasets.make_cbf_translated(400, random_state=0)
    forest = stillwood.series.PatternForestClassifier(random_state=0).fit(X[:200], y[:200])
    print(f"A pattern forest on generated time series: {forest.score(X[200:], y[200:]):.1%} right.")
    print(f"Its most important pattern: {forest.top_patterns(1)[0].description}\n")


def fit_a_table() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    model = stillwood.AutoForestClassifier(random_state=0).fit(X[::2], y[::2])
    print(f"The auto forest, for breast cancer: {model.score(X[1::2], y[1::2]):.1%} right.")
    print("It tuned itself, and is a blend of these recipes:\n")
    for member in model.members_:
        recipe, weight, loss = member["recipe"], member["weight"], member["held_out_loss"]
        print(f"{recipe:<14}{weight:5.0%}  held-out log loss {loss:.3f}")
    print()


def main() -> None:
    fit_a_table()
    read_a_tree()
    classify_series()

    X, y = load_digits(return_X_y=True)
    models = {
        "tree": stillwood.DecisionTreeClassifier(),
        "pruned tree": stillwood.DecisionTreeClassifier(pruning="auto"),
        "soft tree": stillwood.DecisionTreeClassifier(noise_level="auto"),
        "AdaBoost.M1": stillwood.AdaBoostM1Classifier(),
        "scikit-learn's forest": ensemble.RandomForestClassifier(),
        "random forest": stillwood.RandomForestClassifier(),
        "extra-trees": stillwood.ExtraTreesClassifier(),
        "soft forest": stillwood.SoftForestClassifier(),
    }
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
    print("Accuracy on held-out handwritten digits:\n")
    for name, model in models.items():
        model.set_params(random_state=0).fit(X_train, y_train)
        print(f"{name:<22}{model.score(X_test, y_test):7.1%}")

    print("\nIs the error bias or variance? Each model learns from the same small samples.\n")
    comparison = stillwood.compare(models, X, y, n_train=300, n_repeats=20, n_jobs=1)
    print(comparison)
    try:
        ax = stillwood.plot.comparison(comparison)
    except ImportError:
        print("\nInstall matplotlib to get this table as a picture.")
        return
    picture = Path("build" if Path("build").is_dir() else ".") / "comparison.png"
    ax.figure.savefig(picture, dpi=110)
    print(f"\nThe picture is in {picture}.")


if __name__ == "__main__":
    main()
