"""The tables of Geurts (2002), measured again and set beside the published values.

Every module here whose name does not start with "_" is found and run. It defines

    PAGE = "thesis.md"                                    # under docs/
    def tables(settings: Settings) -> Iterable[Table]: ...

and its tables replace whatever stands in that page between two lines:

    <!-- reproduce: MODULE -->
    <!-- end -->
"""

from ._frame import Settings, Table, beside

__all__ = ["Settings", "Table", "beside"]
