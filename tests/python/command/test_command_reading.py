"""Files as people save them are read like the clean one, or are refused with the remedy."""

import csv
import gzip
import json
from datetime import datetime, time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import stillwood


class Fitting(BaseException):
    pass


@pytest.fixture
def read(monkeypatch, fit):
    """The coded table and the targets that `stillwood fit` gives to the estimator."""

    def stop(self, X, y):
        raise Fitting(X, y, type(self))

    def call(data, *options, target="sold"):
        with monkeypatch.context() as patch:
            patch.setattr(stillwood.AutoForestClassifier, "fit", stop)
            patch.setattr(stillwood.AutoForestRegressor, "fit", stop)
            with pytest.raises(Fitting) as caught:
                fit(data, *options, target=target)
        return caught.value.args

    return call


@pytest.fixture
def is_clean(read, sales, model):
    """Holds a file to the records that it was written from."""
    fitted = stillwood.load(model)

    def check(data, *options):
        X, y, _ = read(data, *options)
        assert X.column_names == list(sales[0])[:-1]
        assert y.tolist() == [row["sold"] for row in sales]
        assert X["shop"].to_pylist() == [row["shop"] for row in sales]
        assert X["town"].to_pylist() == [row["town"] for row in sales]
        ours, theirs = (stillwood.export.encode(fitted, table) for table in (X, sales))
        return np.array_equal(ours, theirs, equal_nan=True)

    return check


def changed(records, **changes):
    return [
        row | {name: change(row[name]) for name, change in changes.items() if row[name] is not None}
        for row in records
    ]


def inserted(text, number, line):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[: number - 1], line, *lines[number - 1 :]])


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def test_the_model_is_the_one_that_python_fits_to_the_records(model, sales):
    y = [row.pop("sold") for row in sales]
    own = stillwood.AutoForestClassifier(soft=False, random_state=0).fit(sales, y)
    assert np.array_equal(stillwood.load(model).predict_proba(sales), own.predict_proba(sales))
    assert own.score(sales, y) > 0.8


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="Windows"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="old Mac"),
        pytest.param(lambda text: text.replace("\n", "\r\n", 9).rstrip(), id="mixed line ends"),
        pytest.param(lambda text: "\ufeff" + text, id="byte order mark"),
        pytest.param(lambda text: "Sales, 2024\n\n" + text, id="title"),
        pytest.param(lambda text: "Sold,,,,,,\n,,,,,,\n" + text, id="title like the target"),
        pytest.param(lambda text: 'sep=,\n# 5" nails\n' + text, id="lines for other programs"),
        pytest.param(lambda text: inserted(text, 5, "\n  \n,,,,,,\n") + "\n,,\n", id="empty rows"),
        pytest.param(lambda text: inserted(text, 30, text.splitlines(True)[0]), id="two files"),
        pytest.param(lambda text: text.replace("\n", ",,\n"), id="empty columns"),
        pytest.param(lambda text: text.replace("\n", ",\n", 1), id="a longer header"),
        pytest.param(
            lambda text: text.replace(",", ", ").replace("Mons,  ", "Mons, "), id="spaces"
        ),
        pytest.param(lambda text: text.replace("True", "TRUE").replace(",,", ",#N/A,"), id="Excel"),
    ],
)
def test_layouts(change, is_clean, saved, csv_text, sales):
    assert is_clean(saved(change(csv_text(sales))))


@pytest.mark.parametrize("delimiter", ";\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_delimiters(delimiter, quoting, is_clean, saved, csv_text, sales):
    assert is_clean(saved("Sales, all\n" + csv_text(sales, delimiter=delimiter, quoting=quoting)))


def test_other_formats(is_clean, saved, csv_text, sales):
    pq.write_table(pa.Table.from_pylist(sales), "data.parquet")
    assert is_clean("data.parquet")
    lines = [json.dumps(row, default=str) for row in sales]
    assert is_clean(saved("\r\n\r\n".join(lines), "DATA.JSONL"))
    assert is_clean(saved("\n".join(lines), "data.txt"), "--format", "jsonl")
    assert is_clean(saved(gzip.compress(csv_text(sales).encode()), "data.csv.gz"))


def test_a_name_is_only_a_name(is_clean, saved, sales):
    saved(sales[:5], "data1.csv")
    assert is_clean(saved(sales, "data[1].csv"))


@pytest.mark.parametrize(
    ("changes", "delimiter", "said", "options"),
    [
        ({"price": european}, ";", "--decimal ,", ["--decimal", ","]),
        ({"price": "${:,}".format}, ",", "--decimal .", ["--decimal", "."]),
        ({"units": "{:,} kg".format}, ",", "--decimal .", ["--decimal", "."]),
        ({"day": "{:%d/%m/%Y}".format}, ",", "--date-format", ["--date-format", "%d/%m/%Y"]),
        ({"day": "{:%b %d, %y}".format}, ",", "--date-format", ["--date-format", "%b %d, %y"]),
    ],
)
def test_an_ambiguous_spelling_gets_its_option(
    changes, delimiter, said, options, is_clean, refusal, saved, csv_text, sales
):
    data = saved(csv_text(changed(sales, **changes), delimiter=delimiter))
    message = refusal("fit", data, "-t", "sold", "-o", "m")
    assert said in message
    assert f"column '{next(iter(changes))}'" in message
    assert "on line" in message
    assert is_clean(data, *options)


def test_a_point_among_semicolons_may_group_thousands(read, refusal, saved):
    data = saved("units;sold\n950;yes\n1.250;no\n")
    assert "'1.250' on line 3" in refusal("fit", data, "-t", "sold", "-o", "m")
    assert read(data, "--decimal", ",")[0]["units"].to_pylist() == [950, 1250]
    assert read(data, "--decimal", ".")[0]["units"].to_pylist() == [950, 1.25]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for(encoding, is_clean, refusal, saved, csv_text, sales):
    data = saved(csv_text(sales).encode(encoding))
    assert "--encoding" in refusal("fit", data, "-t", "sold", "-o", "m")
    assert is_clean(data, "--encoding", encoding)


@pytest.mark.parametrize(
    ("number", "line", "said"),
    [
        (4, "2024-01-01,007\n", "line 4 of data.csv has 2 cells"),
        (40, "2024-01-01,007,Mons,1,5,3,True,no\n", "line 40 of data.csv has 8 cells"),
        (40, "2024-01-01,007,Mons,1,5,3,True,\n", "line 40 of data.csv has 8 cells"),
        (9, '2024-01-01,007,Mons,1.5,3,True,"no\n', "a quote on line 9"),
        (62, '2024-01-01,007,Mons,1.5,3,True,"no\n', "a quote on line 62"),
        (7, "2024-01-01,007,Mons,about 5,3,True,no\n", "'about 5' on line 7"),
        (7, "2024-01-01,007,Mons,1.5,3 dozen,True,no\n", "'3 dozen' on line 7"),
        (7, "2024-01-01,007,Mons,inf,3,True,no\n", "'price' holds infinity on line 7"),
        (7, "2024-02-30,007,Mons,1.5,3,True,no\n", "'2024-02-30' on line 7"),
        (7, "2024-01-01,007,Mons,1.5,3,True,NA\n", "--missing 'NA'"),
    ],
)
def test_a_faulty_row_is_named_by_its_line(number, line, said, refusal, saved, csv_text, sales):
    data = saved(inserted(csv_text(sales), number, line))
    assert said in refusal("fit", data, "-t", "sold", "-o", "m")


def test_lines_are_counted_past_titles_and_cells_of_several_lines(refusal, saved):
    data = saved('Title\n\n"unit\nprice";sold\n1;"y\nes"\n\n2;no;3\n')
    assert "line 8 of data.csv has 3 cells" in refusal("fit", data, "-t", "sold", "-o", "m")


def test_a_row_of_totals_is_not_learned(refusal, saved, csv_text, sales):
    total = f",,Total,{sum(row['price'] for row in sales):.0f},,,\n"
    message = refusal("fit", saved(csv_text(sales) + total), "-t", "price", "-o", "m")
    assert "on line 62, which is the sum" in message


@pytest.mark.parametrize(
    ("content", "name", "said"),
    [
        ("", "data.csv", "is empty"),
        ("a,sold\n", "data.csv", "no rows"),
        ("a,solds\n1,2\n", "data.csv", "Did you mean 'solds'?"),
        ("1,1\n3,4\n", "data.csv", "A row must name the columns"),
        ("a,a,sold\n1,2,3\n", "data.csv", "2 columns named 'a'"),
        ("sold\nyes\nno\n", "data.csv", "no column to learn from"),
        ("a,sold\n1,yes\n2,yes\n", "data.csv", "nothing to learn"),
        ('[{"a": 1, "sold": 2}]', "data.json", "not one JSON object"),
        ("a,sold\n1,2\n", "data.parquet", "cannot read data.parquet"),
        (gzip.compress(b"a,sold\n1,2\n")[:-9], "data.csv.gz", "cannot read data.csv.gz"),
        pytest.param(
            "".join(f'{{"{i}": 1}}\n' for i in range(10_001)),
            "ids.jsonl",
            "different keys",
            id="ids",
        ),
        ("PK", "data.xlsx", "Save the sheet as CSV"),
    ],
)
def test_a_file_that_cannot_be_learned_from(content, name, said, refusal, saved):
    assert said in refusal("fit", saved(content, name), "-t", "sold", "-o", "m")


def test_rows_that_look_like_comments_or_quotes_are_rows(read, saved):
    X, *_ = read(saved("a,sold\n#1,yes\n'tis,no\ndogs',yes\n5\" nail,no\n"))
    assert X["a"].to_pylist() == ["#1", "'tis", "dogs'", '5" nail']
    X, *_ = read(saved('a\tsold\n"So" it goes\tyes\n"No\tno\n'), "--no-quotes")
    assert X["a"].to_pylist() == ['"So" it goes', '"No']


def test_what_is_left_out_is_told(fit, saved, csv_text, sales):
    sales[3]["sold"] = sales[8]["sold"] = None
    done = fit(saved("Sales\n" + csv_text([{"": i} | row for i, row in enumerate(sales)])))
    assert "58 rows, 6 columns" in done.out
    assert done.err.splitlines() == [
        "stillwood: left out 1 line above the header, on line 2",
        "stillwood: left out column 1, which has no name in the header",
        "stillwood: left out 2 rows with no 'sold', the first on line 6",
    ]


def test_a_column_is_typed_by_all_of_its_rows(read, saved):
    rows = [{"code": 100 + i % 7, "amount": i % 5, "sold": i % 2} for i in range(10_500)]
    rows[-1] = {"code": "007", "amount": 2.5, "sold": 0, "late": "key"}
    X, *_ = read(saved("\n".join(map(json.dumps, rows)), "data.jsonl"))
    assert X.slice(len(rows) - 2).to_pylist() == [
        {"code": "105", "amount": 3, "late": None},
        {"code": "007", "amount": 2.5, "late": "key"},
    ]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["12345678901234567", "12345678901234568"], [], None),
        (["10115", "80331"], ["--category", "a"], None),
        (["008", "250.01"], [], None),
        (["08", "11"], ["--number", "a"], [8, 11]),
        (["None", "-"], [], None),
        (["NA", "None", "EU"], [], None),
        (["A1", "2 cats", "3 dogs"], [], None),
        (["$1.50", "-$2", "($3)", "$-4", "n/a"], [], [1.5, -2, -3, -4, np.nan]),
        (["12.5%", "7 %", "\N{MINUS SIGN}1%"], [], [12.5, 7, -1]),
        (["1e3", "+.5", "?", "-999"], ["--missing", "-999"], [1000, 0.5, np.nan, np.nan]),
        (["1\N{NO-BREAK SPACE}234,5 €", "7 €"], ["--decimal", ","], [1234.5, 7]),
        (["201234", "201111"], ["--date-format", "%Y%m%d"], [201234, 201111]),
        (
            ["31012024", "NA"],
            ["--date-format", "%d%m%Y"],
            [datetime(2024, 1, 31).isoformat(), None],
        ),
        (["9:30 AM", "1:05 PM"], ["--date-format", "%I:%M %p"], [str(time(9, 30)), "13:05:00"]),
    ],
)
def test_cells(cells, options, expected, read, saved):
    X, *_ = read(saved([{"a": cell, "sold": i % 2} for i, cell in enumerate(cells)]), *options)
    np.testing.assert_equal(X["a"].to_pylist(), expected or cells)


@pytest.mark.parametrize(
    ("targets", "options", "expected"),
    [
        (["007", "012"], [], ["007", "012"]),
        (["007", "012"], ["--task", "regression"], [7.0, 12.0]),
        (["0", "1.0"], [], [0, 1]),
        (["3", "1", "2"], [], [3, 1, 2]),
        (["3", "1", "2"], ["--set", "loss=poisson"], [3.0, 1.0, 2.0]),
        (["0.5", "1.5"], [], [0.5, 1.5]),
        (["0.5", "1.5"], ["--task", "classification"], ["0.5", "1.5"]),
        (["$3", "$5.5"], [], [3.0, 5.5]),
        (["TRUE", "False", "true"], [], ["TRUE", "False", "TRUE"]),
        (["NA", "EU"], ["--task", "classification"], ["NA", "EU"]),
        (list(map(str, range(13))), [], list(map(float, range(13)))),
    ],
)
def test_the_task_follows_from_the_target(targets, options, expected, read, saved):
    _, y, kind = read(saved([{"a": 1, "sold": cell} for cell in targets * 6]), *options)
    assert list(map(repr, y.tolist())) == list(map(repr, expected * 6))
    assert (kind is stillwood.AutoForestRegressor) == isinstance(expected[0], float)


@pytest.mark.parametrize(
    ("spell", "said"),
    [("{},5", "--decimal"), ("id{}", "--task classification"), ("2024-01-{:02}", "times")],
)
def test_text_is_not_taken_for_classes_if_it_is_something_else(spell, said, refusal, saved):
    data = saved([{"a": i, "sold": spell.format(i)} for i in range(1, 30)])
    assert said in refusal("fit", data, "-t", "sold", "-o", "m")
