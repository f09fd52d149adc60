"""The manual's snippets, the docstrings' examples and the quickstart all run."""

import doctest
import importlib
import inspect
import pkgutil
import re
import runpy
import subprocess
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from matplotlib import pyplot
from sklearn import ensemble, tree

import stillwood as sw

pytestmark = pytest.mark.slow

matplotlib.use("agg")

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(sw.__path__, "stillwood.")]


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if snippets(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pages_with("python")
def test_python_snippets_run(page):
    names = {"__name__": "__main__"}
    for snippet in snippets(page, "python"):
        exec(compile(snippet, str(page), "exec"), names)


@pytest.mark.parametrize(
    ("language", "command"),
    [("c", ["cc", "-std=c99"]), ("cpp", ["c++", "-std=c++17", "-pthread", "-DSTILLWOOD_COMPILED"])],
)
def test_c_and_cpp_snippets_run(language, command, program):
    """Each is a whole program. It runs after its page's Python, which may have saved a model."""
    library = Path(program("roundtrip_c")).parents[1] / "cpp"
    for page in (page for page in PAGES if snippets(page, language)):
        test_python_snippets_run(page)
        for snippet in snippets(page, language):
            Path(f"snippet.{language}").write_text(snippet)
            linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lstillwood", "-lm"]
            if language == "cpp":
                linking.append(str(library.parent / "src" / "libstillwood_core.a"))
            subprocess.run(
                [*command, f"-I{ROOT}/include", f"snippet.{language}", *linking], check=True
            )
            subprocess.run(["./a.out"], check=True)


@pytest.mark.parametrize("module", [name for name in MODULES if "._core" not in name])
def test_docstring_examples_hold(module):
    assert doctest.testmod(importlib.import_module(module)).failed == 0


def test_the_quickstart_runs(capsys):
    runpy.run_path(str(ROOT / "examples" / "quickstart.py"), run_name="__main__")
    assert "soft forest" in capsys.readouterr().out
    assert Path("comparison.png").stat().st_size > 10_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!http|#)([^)#\s]+)[^)]*\)", prose):
        assert (page.parent / target).exists(), target


def test_the_front_page_lists_every_page():
    index = (ROOT / "docs" / "index.md").read_text()
    assert [page.name for page in PAGES[1:] if f"]({page.name})" not in index] == ["index.md"]


@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
@pytest.mark.parametrize("learner", ["DecisionTree", "RandomForest", "ExtraTrees"])
def test_the_table_of_scikit_learns_names_is_complete_and_true(learner, task):
    status = {}
    for line in (ROOT / "docs" / "scikit-learn.md").read_text().splitlines():
        if row := re.match(r"\| (`.*?`) \| (supported|refused) \|", line):
            status |= dict.fromkeys(re.findall(r"`(\w+)`", row[1]), row[2])
    theirs = getattr(tree if learner == "DecisionTree" else ensemble, learner + task)
    kind = getattr(sw, learner + task)
    ours = kind().get_params()
    for name, default in theirs().get_params().items():
        assert ours[name] == default or name == "categorical_features"
        assert status[name] == "supported"

    bagging = {} if learner == "DecisionTree" else {"bootstrap": True, "oob_score": True}
    X, y = pd.DataFrame({"a": range(20)}), [0, 1] * 10
    fitted = kind(**bagging).fit(X, y)
    for name in dir(theirs(**bagging).fit(X, y)):
        if name.endswith("_") and not name.startswith("_"):
            assert status[name] == ("supported" if hasattr(fitted, name) else "refused"), name
    methods = {name for name, _ in inspect.getmembers(theirs) if re.fullmatch("[a-z].*[a-z]", name)}
    assert methods <= set(dir(kind))
