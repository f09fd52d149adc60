"""Pictures of trees, studies and series. Needs matplotlib."""

from stillwood.plot._series import *  # noqa: F403
from stillwood.plot._tables import *  # noqa: F403
