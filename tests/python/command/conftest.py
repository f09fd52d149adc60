"""A small table as its clean CSV file, and the command run in this process."""

import csv
import io
import random
from datetime import date, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from _stillwood_launcher import run


def _sales():
    rng, rows = random.Random(0), []
    for _ in range(60):
        shop, price = rng.choice(["007", "012", "100"]), round(rng.uniform(1, 3000), 2)
        day = date(2024, 1, 1) + timedelta(rng.randrange(300))
        rows.append(
            {
                "day": day,
                "shop": shop,
                "town": rng.choice(["Liège", "Mons, centre", "NA", 'the "Marolles"']),
                "price": price,
                "units": rng.choice([rng.randrange(5000), rng.randrange(50), None]),
                "member": rng.random() < 0.5,
                "sold": "yes" if (shop == "007") + (price < 1500) + (day.month > 5) > 1 else "no",
            }
        )
    return rows


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sales():
    """Records of Python's own types."""
    return _sales()


def _csv_text(records, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), **{"lineterminator": "\n"} | dialect)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


@pytest.fixture
def csv_text():
    return _csv_text


@pytest.fixture
def saved():
    """Write records, text or bytes to a file, and give its name."""

    def save(content, name="data.csv"):
        content = _csv_text(content) if isinstance(content, list) else content
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def command(capfd):
    """Run the command, which must succeed. Its `rows` are its output, read as CSV."""

    def call(*arguments):
        status = run(list(map(str, arguments)))
        out, err = capfd.readouterr()
        assert status == 0, err
        return SimpleNamespace(out=out, err=err, rows=list(csv.DictReader(io.StringIO(out))))

    return call


@pytest.fixture
def refusal(capfd):
    """Run the command, which must fail in one line and leave the folder as it was."""

    def call(*arguments):
        before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
        status = run(list(map(str, arguments)))
        out, err = capfd.readouterr()
        *notes, last = err.splitlines() or [""]
        assert (status, out) == (1, ""), err
        assert last.startswith("stillwood: error: ")
        assert all(note.startswith("stillwood: left out") for note in notes)
        assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before
        return err

    return call


@pytest.fixture
def fit(command):
    """Fit quickly, into m.stillwood."""

    def call(data, *options, target="sold"):
        quick = ["--set", "soft=false", "n_jobs=1"]
        return command("fit", data, "-t", target, "-o", "m.stillwood", *quick, *options)

    return call


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The file of the command's model of the clean table."""
    folder = tmp_path_factory.mktemp("model")
    (folder / "sales.csv").write_bytes(_csv_text(_sales()).encode())
    path = str(folder / "sales.stillwood")
    quick = ["--set", "soft=false", "n_jobs=1"]
    assert run(["fit", str(folder / "sales.csv"), "-t", "sold", "-o", path, *quick]) == 0
    return path
