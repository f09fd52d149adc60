"""The ``stillwood`` command. Its arguments and exit statuses are in ``_stillwood_launcher``.

`files` turns a file into batches of cells, `cells` reads text as numbers and dates, and `columns`
and `target` decide which of those a column holds. Each command has a module of its name.
"""

from argparse import Namespace
from importlib import import_module

from stillwood._command.messages import warnings_as_notes


def run(options: Namespace) -> None:
    with warnings_as_notes():
        import_module(f"{__name__}.{options.command}").run(options)
