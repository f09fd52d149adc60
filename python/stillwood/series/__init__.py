"""Trees for time series.

A collection of series is an array of shape ``(cases, time)`` or ``(cases, channels, time)``, or a
list of arrays of shape ``(time,)`` or ``(channels, time)`` whose lengths may differ. It may also be
a list of data frames with a row for each instant, or one frame that is indexed by (case, time).
`from_frame` makes one from a long table, and `windows` from a labelled log. `Cases` adds
values that belong to a whole case.

NaN at the end of all channels is padding. Any other NaN is a gap, which a straight line bridges.
"""

from stillwood.series._cases import Cases
from stillwood.series._cutting import windows
from stillwood.series._explanation import Band, SeriesExplanation, SpectrumShares, Stretch
from stillwood.series._long_tables import from_frame
from stillwood.series._motifs import Motif, MotifMatch
from stillwood.series._novelty_detector import NoveltyDetector
from stillwood.series._pattern_forest import (
    PatternForestClassifier,
    PatternForestRegressor,
)
from stillwood.series._pattern_tree import (
    ClassDescription,
    MatchPath,
    PathStep,
    PatternTreeClassifier,
    describe_classes,
)
from stillwood.series._patterns import Match, Pattern, Piecewise, piecewise_constant
from stillwood.series._pooled import UnusualTest
from stillwood.series._resampler import Resampler
from stillwood.series._segment_and_combine import Prototype, SegmentAndCombineClassifier
from stillwood.series._stream import Stream

__all__ = [
    "Band",
    "Cases",
    "ClassDescription",
    "Match",
    "MatchPath",
    "Motif",
    "MotifMatch",
    "NoveltyDetector",
    "PathStep",
    "Pattern",
    "PatternForestClassifier",
    "PatternForestRegressor",
    "PatternTreeClassifier",
    "Piecewise",
    "Prototype",
    "Resampler",
    "SegmentAndCombineClassifier",
    "SeriesExplanation",
    "SpectrumShares",
    "Stream",
    "Stretch",
    "UnusualTest",
    "describe_classes",
    "from_frame",
    "piecewise_constant",
    "windows",
]
