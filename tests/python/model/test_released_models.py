"""Model files from released versions keep opening, and keep their predictions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stillwood as sw
from stillwood._estimator import Estimator

FILES = sorted((Path(__file__).parents[2] / "models").glob("*.stillwood"))


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_released_model_predicts_what_it_did(path, saved_again, tmp_path):
    model, known = sw.load(path), np.load(path.with_suffix(".npz"))
    if saved_again:
        model.save(tmp_path / "again")
        model = sw.load(tmp_path / "again")
    if "series" in known:
        X = known["series"]
    elif "note" in known:
        X = pd.DataFrame({"when": pd.to_datetime(known["when"], utc=True), "note": known["note"]})
        np.testing.assert_allclose(model.predict_interval(X), known["intervals"], atol=1e-9)
    elif "dates" in known:
        X = pd.DataFrame({2025: known["dates"], 2026: known["colours"]})
    else:
        X = pd.DataFrame(known["numbers"], columns=["a", "b", "c"]).assign(colour=known["colours"])
    if "unusual" in known:
        shares = [test.share for test in model.unusual_tests(2 * X[0], 20)]
        np.testing.assert_allclose(shares, known["unusual"], atol=1e-9)
    if "curves" in known:
        np.testing.assert_allclose(model.predict_survival(X, [0.5, 1, 2]), known["curves"])
    if "probabilities" in known:
        shares = model.predict_proba(X)
        shares = np.hstack(shares) if isinstance(shares, list) else shares
        np.testing.assert_allclose(shares, known["probabilities"], atol=1e-9)
        assert np.array_equal(model.predict(X), known["predicted"])
    else:
        np.testing.assert_allclose(model.predict(X), known["predicted"], atol=1e-9)


def test_every_kind_of_model_has_a_file():
    assert {type(sw.load(path)) for path in FILES} == set(Estimator._by_kind.values())


def test_every_version_of_the_format_has_a_file():
    current = sw.load(FILES[0])._model.to_bytes()[8]
    assert {path.read_bytes()[8] for path in FILES} == set(range(1, current + 1))
