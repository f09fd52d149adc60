"""`stillwood predict` gives the package's predictions, in a file that is whole and inert."""

import csv
import gzip
import json
import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import stillwood


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


@pytest.fixture
def expected(model, sales):
    return stillwood.load(model).predict_proba(sales)[:, 1]


def test_each_row_is_copied_beside_its_prediction(command, model, saved, sales, expected):
    rows = command("predict", model, saved(sales)).rows
    assert list(rows[0]) == [*sales[0], "prediction", "probability_no", "probability_yes"]
    assert [(row["shop"], row["town"]) for row in rows] == [(r["shop"], r["town"]) for r in sales]
    assert [row["prediction"] for row in rows] == stillwood.load(model).predict(sales).tolist()
    assert np.array_equal(column(rows, "probability_yes"), expected)


def test_columns_are_found_by_name(command, model, saved, sales, expected):
    shuffled = [
        {"id": i} | {f" {name.upper()}": row[name] for name in reversed(row) if name != "sold"}
        for i, row in enumerate(sales)
    ]
    rows = command("predict", model, saved(shuffled), "--keep", "id").rows
    assert list(rows[0]) == ["id", "prediction", "probability_no", "probability_yes"]
    assert np.array_equal(column(rows, "probability_yes"), expected)


def test_a_file_is_read_as_the_models_columns_were(command, model, saved, sales, expected):
    alone = [i for i, row in enumerate(sales) if row["shop"] == "100" and row["units"] is None]
    rows = command("predict", model, saved([sales[i] for i in alone])).rows
    assert np.array_equal(column(rows, "probability_yes"), expected[alone])

    resaved = [row | {"shop": int(row["shop"])} for row in sales]  # As a spreadsheet does.
    pq.write_table(pa.Table.from_pylist(resaved), "data.parquet")
    for data in (saved(resaved), "data.parquet"):
        rows = command("predict", model, data).rows
        assert np.array_equal(column(rows, "probability_yes"), expected)


def test_the_model_remembers_how_its_file_was_spelt(
    command, refusal, fit, saved, csv_text, sales, expected
):
    local = [
        row | {"day": f"{row['day']:%d/%m/%Y}", "price": f"{row['price']} €".replace(".", ",")}
        for row in sales
    ]
    data = saved(csv_text(local, delimiter=";"))
    fit(data, "--decimal", ",", "--date-format", "%d/%m/%Y")
    for same in (data, saved(sales, "clean.csv")):
        rows = command("predict", "m.stillwood", same).rows
        assert np.array_equal(column(rows, "probability_yes"), expected)
    dollars = saved([sales[0] | {"price": "$5"}])
    assert "'$5' on line 2, where the model expects numbers in €" in refusal(
        "predict", "m.stillwood", dollars
    )
    assert "--decimal" in refusal("predict", "m.stillwood", saved([sales[0] | {"price": "1.250"}]))


def test_rows_go_in_batches_and_a_late_fault_leaves_no_output(
    command, refusal, model, saved, sales, expected, monkeypatch
):
    sizes, predict = [], stillwood.AutoForestClassifier.predict_proba
    monkeypatch.setattr(
        stillwood.AutoForestClassifier,
        "predict_proba",
        lambda self, X: sizes.append(len(X)) or predict(self, X),
    )
    command("predict", model, saved(sales * 200), "-o", "out.parquet")
    assert sizes == [10_000, 2_000]
    assert np.array_equal(pq.read_table("out.parquet")["probability_yes"], np.tile(expected, 200))

    data = saved([*sales * 200, sales[0] | {"day": "soon"}])
    for output in ([], ["-o", "out.parquet"]):
        assert "'soon' on line 12002" in refusal("predict", model, data, *output)


def test_every_format_holds_the_same(command, model, saved, sales, expected):
    for name in ("out.tsv", "out.jsonl", "out.csv.gz"):
        assert command("predict", model, saved(sales), "-o", name).out == ""
    with open("out.tsv", encoding="utf-8") as tabs, gzip.open("out.csv.gz", "rt") as packed:
        tables = [list(csv.DictReader(tabs, delimiter="\t")), list(csv.DictReader(packed))]
    tables.append(list(map(json.loads, Path("out.jsonl").read_bytes().splitlines())))
    for rows in tables:
        assert np.array_equal(column(rows, "probability_yes"), expected)


def test_text_stays_text_in_a_spreadsheet(command, fit, saved):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-A1"]
    notes = [*risky, "-2.5", "+1e3", "-", "a=b", "x\r=1"]
    table = {"=note": notes * 3, "a": range(36), "sold": ["=yes"] * 18 + ["no"] * 18}
    pq.write_table(pa.table(table), "data.parquet")
    fit("data.parquet", "--ignore", "=note")
    rows = command("predict", "m.stillwood", "data.parquet").rows
    safe = [f"'{text}" for text in risky] + ["-2.5", "+1e3", "-", "a=b", "x\n=1"]
    assert [row["'=note"] for row in rows] == safe * 3
    assert {row["prediction"] for row in rows} == {"'=yes", "no"}
    command("predict", "m.stillwood", "data.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["=note"].to_pylist() == notes * 3


def test_no_input_is_written_over(refusal, model, saved, sales):
    data = saved(sales)
    os.symlink(data, "link.csv")
    os.link(data, "twin.csv")
    for output in (data, "./data.csv", "link.csv", "twin.csv", model):
        assert "would overwrite" in refusal("predict", model, data, "-o", output)
    assert "would overwrite" in refusal("fit", data, "-t", "sold", "-o", data)
    assert "would overwrite" in refusal("fit", data, "-t", "sold", "-o", "m", "--report", "m")
    assert "no folder" in refusal("fit", data, "-t", "sold", "-o", "nowhere/m")


def test_a_replaced_file_keeps_its_link_and_its_permissions(command, model, saved, sales):
    os.chmod(saved("old", "private.csv"), 0o600)
    os.symlink("private.csv", "out.csv")
    command("predict", model, saved(sales), "-o", "out.csv")
    assert Path("private.csv").read_bytes().startswith(b"day,")
    assert os.stat("private.csv").st_mode & 0o777 == 0o600


def test_sets_and_explanations_of_classes(command, model, saved, sales, expected):
    rows = command("predict", model, saved(sales), "--coverage", "0.8", "--explain").rows
    sets = [[row[f"possible_{label}"] == "true" for label in ("no", "yes")] for row in rows]
    assert sets == stillwood.load(model).predict_set(sales, 0.8).tolist()
    assert {row["explained"] for row in rows} == {"log_odds of yes"}
    total = sum(column(rows, name) for name in rows[0] if name.startswith(("effect_", "base_")))
    assert np.allclose(1 / (1 + np.exp(-total)), expected)


def test_intervals_and_explanations_of_numbers(command, fit, saved, sales):
    fit(saved(sales), "--set", "group_column=TOWN", target="price")
    without_groups = saved([{k: v for k, v in row.items() if k != "town"} for row in sales])
    rows = command("predict", "m.stillwood", without_groups, "--coverage", "0.8", "--explain").rows
    fitted = stillwood.load("m.stillwood")
    assert fitted.group_column == "town"
    ends = np.column_stack([column(rows, "lower"), column(rows, "upper")])
    assert np.array_equal(ends, fitted.predict_interval(sales, 0.8))
    total = sum(column(rows, name) for name in rows[0] if name.startswith(("effect_", "base_")))
    assert np.allclose(total, column(rows, "prediction"))


def test_a_model_from_python_explains_its_likeliest_class(command, saved, sales):
    X = [{"price": row["price"], "member": row["member"]} for row in sales]
    tree = stillwood.DecisionTreeClassifier(max_depth=3).fit(X, [row["shop"] for row in sales])
    tree.save("tree.stillwood")
    rows = command("predict", "tree.stillwood", saved(sales), "--explain").rows
    assert [row["explained"] for row in rows] == [f"probability of {c}" for c in tree.predict(X)]
    total = sum(column(rows, name) for name in ("base_value", "effect_price", "effect_member"))
    assert np.allclose(total, tree.predict_proba(X).max(axis=1))


def test_what_cannot_be_predicted(refusal, model, saved, sales):
    assert "no column 'day', 'shop'" in refusal("predict", model, saved("price\n5\n"))
    assert "'cheap' on line 2" in refusal("predict", model, saved([sales[0] | {"price": "cheap"}]))
    assert "--keep" in refusal("predict", model, saved([sales[0] | {"prediction": "yes"}]))
    assert "no such file" in refusal("predict", model, "absent.csv").lower()
    assert "model" in refusal("predict", "data.csv", "data.csv")
    stillwood.DecisionTreeRegressor().fit([[0], [1]], [0, 1]).save("bare.stillwood")
    assert "fitted on an array" in refusal("predict", "bare.stillwood", "data.csv")
