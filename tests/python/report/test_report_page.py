"""What a report's page says, shows and keeps to itself."""

import html
import os
import re
from html.parser import HTMLParser

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.linear_model import LinearRegression

import stillwood as sw
from stillwood._report.effects import effects, importances
from stillwood._report.rows import read
from stillwood.plot import _quality as plots


class Page(HTMLParser):
    """The tags and the texts that a browser would see."""

    def __init__(self, report):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(report.html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if data.strip() and self.lasttag != "style":
            self.texts.append(data.strip())


def table(n, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.normal(40, 10, n),
            "income": rng.lognormal(size=n),
            "plan": rng.choice(["basic", "plus", "gold"], n),
            "noise": rng.random(n),
        }
    )
    y = X.age / 10 + np.log(X.income) + 2 * (X.plan == "gold") + rng.normal(size=n)
    return X, y.rename("spend")


X, y = table(600, 0)
X_new, y_new = table(600, 1)


def findings(model, *data):
    return sw.report(model, *data, n_explained=0).findings


@pytest.fixture(scope="module")
def model():
    return sw.BoostedTreesRegressor(uncertainty=True, random_state=0).fit(X, y)


@pytest.fixture(scope="module")
def report(model):
    return sw.report(model, X_new, y_new)


def test_a_page_has_every_section_and_no_false_alarm(model, report):
    page = Page(report)
    low, high = model.predict_interval(X_new).T
    for expected in [
        "Boosted trees for “spend”",
        f"{model.score(X_new, y_new):.3f}",
        f"intervals hold {np.mean((low <= y_new) & (y_new <= high)):.1%} of 600",
        "Residuals",
        "No column was found to have moved",
        "category, 3 known",
        model.validation_["reason"],
        "Training curve",
    ]:
        assert expected in page.text
    assert report.findings == []
    for row in re.findall(r"Row (\d+), counting", page.text):
        own = X_new.iloc[[int(row)]]
        assert f"A prediction of {model.predict(own)[0]:.3f}" in page.text
        shown = page.text.partition(f"A prediction of {model.predict(own)[0]:.3f}")[2]
        [step] = re.match(rf".*?plan = {own.plan.item()} (\S+)", shown).groups()
        assert float(step) == pytest.approx(model.explain(own).values[0, 2], abs=0.006)
    assert page.text.count("counting from 0") == 3


def test_a_page_loads_nothing_and_is_the_same_under_any_style(model, report):
    for tag, attributes in Page(report).tags:
        assert tag not in ("script", "img", "image", "iframe", "object")
        for name in attributes.keys() & {"href", "xlink:href", "src"}:
            assert attributes[name].startswith(("#", "data:"))
    assert not re.search(r"@import|url\((?!#)", report.html)
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        assert sw.report(model, X_new, y_new).html == report.html
        assert matplotlib.rcParams["text.usetex"]


def test_a_notebook_gets_the_page_in_a_frame_of_its_own(report):
    outer, inner = re.fullmatch(
        r'(<iframe .*?)srcdoc="([^"]*)"[^<>]*></iframe>', report._repr_html_(), re.S
    ).groups()
    assert "sandbox" in outer
    assert html.unescape(inner).endswith(report.html.partition("<head>")[2])


def test_a_file_is_written_whole_or_not_at_all(report, tmp_path, monkeypatch):
    report.save(path := tmp_path / "report.html")
    assert path.read_text(encoding="utf-8") == report.html
    path.write_text("earlier")

    def fail(_):
        raise OSError("the disk is full")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="full"):
        report.save(path)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.filterwarnings("error")
def test_names_are_shown_as_typed():
    names, classes = ["<i>", "$x_1$", 'a"b', "</script>価格"], ["<b>&amp;", "$\\bad$ {{ 1 }}"]
    frame = X.set_axis(names, axis=1).replace({"gold": "</svg>Ж"})
    labels = pd.Series(np.where(y > 5.5, *classes), name="</title>")
    report = sw.report(
        sw.RandomForestClassifier(10, random_state=0).fit(frame, labels), frame, labels
    )
    page = Page(report)
    assert not {"i", "b", "script"} & {tag for tag, attributes in page.tags if not attributes}
    assert {*names, *classes, "</svg>Ж", "Random forest for “</title>”"} <= set(page.texts)
    assert 'a"b = </svg>Ж' in page.texts


def test_no_free_text_group_or_rare_category_is_shown():
    rng = np.random.default_rng(0)
    people = X[["age", "plan"]][:200].assign(
        mail=pd.Categorical([f"secret{i}@example.org" for i in range(200)]),
        note=[" ".join(rng.choice(["secret", "dry", "old", "seal"], 8)) for _ in range(200)],
        clinic=[f"secret {i // 20}" for i in range(200)],
    )
    model = sw.BoostedTreesRegressor(group_column="clinic", random_state=0)
    model.fit(people, y[:200])
    page = sw.report(model, people, y[:200])
    assert "secret" not in page.html
    assert {"note (not shown)", "mail (a rare value)"} <= set(Page(page).texts)
    assert "Explained rows" not in sw.report(model, people, n_explained=0).html


def test_a_leak_is_pointed_out():
    rng, leaves = np.random.default_rng(0), y > 6
    for target, column in [
        (leaves, np.where(leaves, rng.random(600), np.nan)),  # It is filled in only afterwards.
        (leaves, np.where(leaves ^ (rng.random(600) < 0.01), "closed", "open")),
        (y, np.exp(y)),
    ]:
        kind = sw.BoostedTreesRegressor if target is y else sw.BoostedTreesClassifier
        frame = X.assign(later=column)
        [found] = findings(kind(10, cv=2, random_state=0).fit(frame, target), frame, target)
        assert found.startswith("“later” may be a leak")


@pytest.mark.parametrize(
    ("change", "remark"),
    [
        ({"age": X_new.age + 8}, "higher: the mean was about"),
        ({"age": X_new.age.mask(X_new.noise < 0.5)}, "of the rows are missing"),
        ({"plan": X_new.plan.mask(X_new.noise < 0.5, "gold")}, "another mix of categories"),
        ({"plan": X_new.plan.mask(X_new.noise < 0.3, "free")}, "have a category that is new"),
    ],
)
def test_a_column_that_has_moved_is_named(model, change, remark):
    page = sw.report(model, X_new.assign(**change), n_explained=0)
    assert page.findings == [f"1 column has moved since training. It is “{next(iter(change))}”."]
    assert remark in page.html


def test_a_fall_in_quality_and_a_useless_model_are_pointed_out(model):
    [found] = findings(model, X_new, y_new + X_new.noise * 2)
    assert found.startswith("The quality has fallen")
    useless = sw.DecisionTreeRegressor().fit(X[["noise"]], y)
    assert "no better than a constant" in findings(useless, X[["noise"]], y)[0]


def test_effects_are_those_of_a_known_function():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(2000), "idle": rng.random(2000)})
    frame["when"] = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(9000, size=2000), "h")
    target = 3 * frame.x + 4 * (frame.when.dt.hour >= 12)
    tree = sw.DecisionTreeRegressor(max_depth=6).fit(frame, target)
    rows = read(tree, frame).rows
    moves = importances(tree, rows)
    # Two uniform draws are a third apart on average, and half of all hours change sides.
    assert [moves[2], moves[0], moves.get(1, 0)] == pytest.approx([2, 1, 0], abs=0.25)
    by_hour, by_x = effects(tree, rows, [2, 0], 6)
    assert by_hour.means[:, 0] - by_hour.means[0] == pytest.approx(
        4 * (by_hour.values >= 12), abs=0.1
    )
    assert np.polyfit(by_x.values, by_x.means[:, 0], 1)[0] == pytest.approx(3, abs=0.1)


def test_calibration_and_survival_curves_are_counted_right():
    ax = Figure().subplots()
    chances, happened = np.repeat([0.1, 0.8], 100), np.arange(200) % 100 < np.repeat([30, 60], 100)
    plots.calibration(ax, chances, happened, np.ones(200))
    assert ax.lines[1].get_xydata() == pytest.approx(np.array([[0.1, 0.3], [0.8, 0.6]]))

    ax = Figure().subplots()
    outcomes = np.array([[1, 1.0], [0, 2], [1, 3], [0, 9]])
    plots.survival_by_risk(ax, np.zeros(4), outcomes, np.ones(4))
    assert np.interp([0.5, 2.5, 4], *ax.lines[0].get_data()) == pytest.approx([1, 0.75, 0.375])


NUMBERS, GRADES = X.drop(columns="plan").to_numpy()[:120], np.digitize(y[:120], [4, 5.5])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("model", "data", "target", "expected"),
    [
        (sw.AutoForestClassifier(), X[:60], GRADES[:60], "Sets of classes"),
        (sw.AdaBoostM1Classifier(n_estimators=5), NUMBERS, GRADES > 0, "Calibration of “False”"),
        (sw.ExtraTreesClassifier(5), sparse.csr_array(NUMBERS), GRADES, "The commonest mistakes"),
        (sw.BoostedTreesRegressor(5, cv=2), NUMBERS, X[["age", "noise"]][:120], "Residuals, noise"),
        (sw.DecisionTreeClassifier(), NUMBERS, np.c_[GRADES, GRADES > 0], "Predicts 2 labels"),
        (sw.BoostedTreesRanker(5, group_column="plan"), X[:120], GRADES, "Relevance by place"),
        (sw.BoostedTreesSurvival(5), NUMBERS, np.c_[GRADES > 0, 4 - GRADES], "Survival by risk"),
        (sw.DecisionTreeClassifier(), [[1.0]], ["only"], "No column changes these predictions"),
        (sw.DecisionTreeRegressor(), NUMBERS * 1e290, y[:120] * 1e290, "e+290"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_model_has_a_page(model, data, target, expected):
    model.set_params(random_state=0).fit(data, target)
    text = Page(sw.report(model, data, target, n_explained=1)).text
    assert expected in text
    assert "on its training table" in text
    assert not re.search(r"\b(nan|inf)\b", text)


def test_a_model_alone_shows_what_it_records(model):
    text = Page(sw.report(model)).text
    assert f"{np.sqrt(-model.validation_score_.max()):.3f}" in text
    assert "Training curve" in text
    assert "Explained rows" not in text


def test_bad_input_is_refused_by_name(model):
    classifier = sw.DecisionTreeClassifier(max_depth=1).fit(X, y > 5)
    for arguments, more, kind, message in [
        ([LinearRegression()], {}, TypeError, "got LinearRegression"),
        ([sw.series.PatternForestClassifier()], {}, TypeError, "is one of series"),
        ([sw.DecisionTreeRegressor()], {}, ValueError, "not fitted"),
        ([model, None, y], {}, ValueError, "pass X too"),
        ([model, X, y[:5]], {}, ValueError, "y has 5 rows, but X has 600"),
        ([model, X, y.mask(y.index == 7)], {}, ValueError, "at row 7"),
        ([model, X.drop(columns="age")], {}, ValueError, "age"),
        ([model, X, y], {"sample_weight": -1}, ValueError, "sample_weight must"),
        ([model, X], {"n_explained": 99}, ValueError, "n_explained must"),
        ([classifier, X, X.plan], {}, ValueError, "none of the model's classes"),
    ]:
        with pytest.raises(kind, match=message):
            sw.report(*arguments, **more)
