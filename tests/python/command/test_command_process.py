"""The other commands, and how the process starts and ends."""

import os
import re
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from sklearn.metrics import accuracy_score

import stillwood
from _stillwood_launcher.arguments import parser

ROOT = Path(__file__).resolve().parents[3]
LAUNCH = [sys.executable, "-c", "from _stillwood_launcher import main; main()"]
posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def test_fit_prints_the_held_out_quality(fit, saved, sales):
    out = fit(saved(sales), "--seed", "3").out
    y = [row.pop("sold") for row in sales]
    own = stillwood.AutoForestClassifier(soft=False, random_state=3).fit(sales, y)
    right = accuracy_score(y, own.classes_[own.held_out_predictions_.argmax(axis=1)])
    commonest = max(y.count("yes"), y.count("no")) / len(y)
    assert re.search(rf"^accuracy +{right:.1%} +{commonest:.1%}$", out, re.MULTILINE)
    assert re.search(r"Numbers +price, units, member\nCategories +shop, town\nTimes +day", out)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--set", "depth=3"], "no parameter 'depth'. It has class_weight"),
        (["--set", "loss=huber", "--task", "classification"], "classification has no parameter"),
        (["--set", "random_state=1"], "--seed"),
        (["--set", "max_time=soon"], "max_time"),
        (["--ignore", "prize"], "Did you mean 'price'?"),
        (["--date-format", "dd/mm/yyyy"], "'%d/%m/%Y'"),
        (["--encoding", "ansi-ish"], "is unknown"),
    ],
)
def test_a_wrong_option_is_named(options, said, refusal, saved, sales):
    assert said in refusal("fit", saved(sales), "-t", "sold", "-o", "m", *options)


def test_exports(command, refusal, sales):
    y, model = [row.pop("sold") for row in sales], "sales.stillwood"
    fitted = stillwood.RandomForestClassifier(3, random_state=0).fit(sales, y)
    fitted.save(model)
    command("export", model, "-o", "sales.c", "--name", "sales")
    assert Path("sales.c").read_bytes().decode() == stillwood.export.to_c(fitted, "sales")
    command("export", model, "-o", "sales.onnx", "--dtype", "float64")
    session = onnxruntime.InferenceSession("sales.onnx")
    _, probabilities = session.run(None, {"X": stillwood.export.encode(fitted, sales)})
    assert np.allclose(probabilities, fitted.predict_proba(sales))
    assert ".c or an .onnx" in refusal("export", model, "-o", "sales.pkl")
    fitted.with_noise_level(0.2).save(model)
    assert "cannot be exported to ONNX" in refusal("export", model, "-o", "sales.onnx")


def test_a_report_judges_new_rows_by_the_fitted_target(command, model, saved, sales):
    later = [row | {"price": row["price"] + 1, "sold": row["sold"].upper()} for row in sales[:40]]
    command("report", model, saved(later), "-o", "later.html")
    accuracy = stillwood.load(model).score(later, [row["sold"] for row in sales[:40]])
    assert f"{accuracy:.1%}" in Path("later.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_demo(command, capfd, saved):
    runpy.run_path(str(ROOT / "examples" / "deliveries.py"), run_name="__main__")
    data = saved("".join(capfd.readouterr().out.splitlines(True)[::5]))
    quick = ["--set", "soft=false", "n_jobs=1"]
    out = command("fit", data, "-t", "late", "-o", "m", "--report", "late.html", *quick).out
    assert re.search(r"Categories +depot, vehicle\nTimes +shipped\nFree text +instructions", out)
    area = re.search(r"ROC AUC +(\S+)", out)[1]
    assert float(area) > 0.75
    assert area in Path("late.html").read_text(encoding="utf-8")


def test_the_manual_has_every_option_and_its_commands_parse():
    pages = [ROOT / "docs" / "command-line.md", ROOT / "README.md"]
    manual, readme = (page.read_text(encoding="utf-8") for page in pages)
    source = (ROOT / "python" / "_stillwood_launcher" / "arguments.py").read_text()
    assert [o for o in re.findall(r'"(--[a-z-]+)"', source) if f"`{o}" not in manual] == []
    lines = re.findall(r"^stillwood ([a-z]+ [^A-Z].*?)(?: +#.*)?$", manual + readme, re.MULTILINE)
    assert {parser().parse_args(line.split()).command for line in lines} == {
        *("fit", "predict", "report", "export")
    }


def test_help_and_wrong_arguments_need_no_import_of_the_package():
    barred = [*LAUNCH[:2], "import sys; sys.modules['stillwood'] = None; " + LAUNCH[2]]
    done = subprocess.run([*barred, "fit", "--help"], capture_output=True, text=True, check=True)
    assert "%d/%m/%Y" in done.stdout
    done = subprocess.run([*barred, "fit", "data.csv"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--target" in done.stderr


@posix
@pytest.mark.slow
def test_pipes_in_and_out(model, csv_text, sales):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    arguments = [sys.executable, "-m", "stillwood", "predict", model, "-"]
    with subprocess.Popen(arguments, **pipes) as process:
        process.stdin.write(csv_text(sales * 50).encode())
        process.stdin.close()
        assert process.stdout.readline().endswith(b",probability_yes\n")
        process.stdout.close()  # As `head` does.
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
@pytest.mark.slow
def test_ctrl_c_leaves_one_line_and_no_file(model, saved, csv_text, sales):
    data = saved("Title\n" + csv_text(sales * 200))
    arguments = [*LAUNCH, "predict", model, data, "-o", "out.csv", "--explain"]
    as_in_a_terminal = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, **as_in_a_terminal) as process:
        assert b"above the header" in process.stderr.readline()
        while len(os.listdir()) == 1 and process.poll() is None:  # Until it has begun its draft.
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"stillwood: interrupted\n"
    assert (process.returncode, os.listdir()) == (-signal.SIGINT, [data])
