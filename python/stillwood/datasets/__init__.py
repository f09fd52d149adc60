"""Generated problems, and a reader for time-series files."""

from stillwood.datasets._series import *  # noqa: F403
from stillwood.datasets._tables import *  # noqa: F403
