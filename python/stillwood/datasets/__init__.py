"""Generated problems, and a reader for time-series files."""

from stillwood.datasets._series import (
    make_cbf,
    make_cbf_translated,
    make_control_charts,
    make_two_patterns,
)
from stillwood.datasets._series_reader import load_series
from stillwood.datasets._tables import (
    friedman_function,
    friedman_probabilities,
    make_friedman,
    make_friedman_classification,
    make_two_gaussians,
    make_twonorm,
    make_waveform,
    two_gaussians_probabilities,
    twonorm_probabilities,
    waveform_probabilities,
)

__all__ = [
    "friedman_function",
    "friedman_probabilities",
    "load_series",
    "make_cbf",
    "make_cbf_translated",
    "make_control_charts",
    "make_friedman",
    "make_friedman_classification",
    "make_two_gaussians",
    "make_two_patterns",
    "make_twonorm",
    "make_waveform",
    "two_gaussians_probabilities",
    "twonorm_probabilities",
    "waveform_probabilities",
]
