"""Where the ``stillwood`` command starts and ends.

It stands outside the package, which takes a second or two to import. So ``--help`` and a mistyped
option are answered at once, and Ctrl-C is clean from the start.
"""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import FrameType

from _stillwood_launcher.arguments import parser

# A shell reports a program that a signal ended as 128 plus the signal's number.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    options = parser().parse_args(arguments)
    try:
        import_module("stillwood._command").run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        return _BROKEN_PIPE
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        print("stillwood: error:", *_cause(error).splitlines(), file=sys.stderr)
        return 1
    return 0


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, ValueError | TypeError | OSError | ImportError):
        return str(error)
    return f"{error!r}. For the traceback, set PYTHONDEVMODE=1."


def _terminate(number: int, frame: FrameType | None) -> None:
    sys.exit(128 + number)  # Unlike the default, this removes the drafts of output files.


def main() -> None:
    """The whole process."""
    signal.signal(signal.SIGTERM, _terminate)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = run()
    except KeyboardInterrupt:
        print("stillwood: interrupted", file=sys.stderr, flush=True)
        status = _INTERRUPTED
        if os.name == "posix":  # A shell leaves its loop only if the signal itself ends us.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
    if status:  # Python would try to flush again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
