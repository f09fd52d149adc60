"""Generated tables, each with its true class probabilities or its true function.

The truth is what `stillwood.bias_variance` needs to tell noise from bias.
"""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_ndtr, ndtr, softmax
from scipy.stats import multivariate_normal

from stillwood._options import draw_seed
from stillwood._typing import Floats, Integers, Seed

_TWONORM_MEAN = np.full(20, 2 / np.sqrt(20))

_TRIANGLES = np.maximum(6.0 - np.abs(np.arange(1, 22) - np.array([[11], [15], [7]])), 0)
#: For each class, the two waves that it mixes.
_WAVES = _TRIANGLES[[[0, 1], [0, 2], [1, 2]]]

_GAUSSIAN_MEANS = np.array([[0.0, 0.0], [2.0, 2.0]])
_GAUSSIAN_COVARIANCES = np.array([[[1.0, 0.0], [0.0, 1.0]], [[1.5, 0.5], [0.5, 1.5]]])

_FRIEDMAN_BOUNDARY = 14.0


def _generator(n_samples: int, random_state: Seed) -> np.random.Generator:
    if not isinstance(n_samples, Integral) or n_samples < 1:
        raise ValueError(f"n_samples must be a whole number of at least 1; got {n_samples!r}")
    return np.random.default_rng(draw_seed(random_state))


def _table(X: ArrayLike, n_features: int) -> Floats:
    x = np.asarray(X, dtype=np.float64)
    if x.ndim != 2 or x.shape[1] != n_features:
        raise ValueError(f"X must have shape (n_samples, {n_features}); got {x.shape}")
    return x


def _check_noise(noise: float) -> None:
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise must be a finite number of at least 0; got {noise!r}")


def make_twonorm(n_samples: int = 300, *, random_state: Seed = None) -> tuple[Floats, Integers]:
    """Breiman's two-norm problem: two unit Gaussians in 20 dimensions, 4 apart.

    The Bayes rule is linear, and errs on 2.3% of the rows.
    """
    random = _generator(n_samples, random_state)
    y = random.integers(2, size=n_samples)
    return random.standard_normal((n_samples, 20)) + np.outer(1 - 2 * y, _TWONORM_MEAN), y


def twonorm_probabilities(X: ArrayLike) -> Floats:
    """The true class probabilities of `make_twonorm`."""
    log_odds = 2 * _table(X, 20) @ _TWONORM_MEAN
    return np.column_stack([expit(log_odds), expit(-log_odds)])


def make_waveform(n_samples: int = 300, *, random_state: Seed = None) -> tuple[Floats, Integers]:
    """The waveform problem of Breiman, Friedman, Olshen and Stone: 21 features and 3 classes.

    A row is a random mixture of two of three triangular waves, with unit Gaussian noise. The Bayes
    rule errs on about 14% of the rows.
    """
    random = _generator(n_samples, random_state)
    y = random.integers(3, size=n_samples)
    share = random.random((n_samples, 1))
    waves = share * _WAVES[y, 0] + (1 - share) * _WAVES[y, 1]
    return waves + random.standard_normal((n_samples, 21)), y


def waveform_probabilities(X: ArrayLike) -> Floats:
    """The true class probabilities of `make_waveform`."""
    x = _table(X, 21)
    log_densities = []
    for first, second in _WAVES:
        # A class is a Gaussian across the segment between its waves, and is smeared along it.
        length = np.linalg.norm(first - second)
        along = (x - second) @ (first - second) / length
        across_squared = ((x - second) ** 2).sum(axis=1) - along**2
        nearer = np.minimum(along, length - along)
        inner, outer = log_ndtr(nearer), log_ndtr(nearer - length)
        log_mass = inner + np.log1p(-np.exp(outer - inner))
        log_densities.append(log_mass - np.log(length) - across_squared / 2)
    return np.asarray(softmax(np.column_stack(log_densities), axis=1))


def make_two_gaussians(
    n_samples: int = 100, *, random_state: Seed = None
) -> tuple[Floats, Integers]:
    """Two overlapping Gaussians in the plane, at (0, 0) and (2, 2), with a curved Bayes boundary.

    It stands in for the "Gaussian" problem of Geurts (2002), whose covariances are not published.
    Ours are the identity and [[1.5, 0.5], [0.5, 1.5]].
    """
    random = _generator(n_samples, random_state)
    y = random.integers(2, size=n_samples)
    roots = np.linalg.cholesky(_GAUSSIAN_COVARIANCES)[y]
    noise = np.einsum("nij,nj->ni", roots, random.standard_normal((n_samples, 2)))
    return _GAUSSIAN_MEANS[y] + noise, y


def two_gaussians_probabilities(X: ArrayLike) -> Floats:
    """The true class probabilities of `make_two_gaussians`."""
    x = _table(X, 2)
    log_densities = [
        multivariate_normal(mean, covariance).logpdf(x)
        for mean, covariance in zip(_GAUSSIAN_MEANS, _GAUSSIAN_COVARIANCES, strict=True)
    ]
    return np.asarray(softmax(np.column_stack(log_densities), axis=1))


def make_friedman(
    n_samples: int = 300, *, noise: float = 1.0, random_state: Seed = None
) -> tuple[Floats, Floats]:
    """Friedman's regression problem: ten uniform features, of which five matter.

    The target is `friedman_function` plus Gaussian noise of standard deviation ``noise``.
    """
    _check_noise(noise)
    random = _generator(n_samples, random_state)
    X = random.random((n_samples, 10))
    return X, friedman_function(X) + noise * random.standard_normal(n_samples)


def friedman_function(X: ArrayLike) -> Floats:
    """The true function of `make_friedman`: 10 sin(pi a b) + 20 (c - 1/2)^2 + 10 d + 5 e."""
    a, b, c, d, e = _table(X, 10)[:, :5].T
    return np.asarray(10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e)


def make_friedman_classification(
    n_samples: int = 300, *, noise: float = 1.0, random_state: Seed = None
) -> tuple[Floats, Integers]:
    """Friedman's problem with two classes: whether the target is at least 14."""
    X, y = make_friedman(n_samples, noise=noise, random_state=random_state)
    return X, (y >= _FRIEDMAN_BOUNDARY).astype(np.int64)


def friedman_probabilities(X: ArrayLike, *, noise: float = 1.0) -> Floats:
    """The true class probabilities of `make_friedman_classification`."""
    _check_noise(noise)
    margin = friedman_function(X) - _FRIEDMAN_BOUNDARY
    second = ndtr(margin / noise) if noise else (margin >= 0).astype(np.float64)
    return np.column_stack([1 - second, second])
