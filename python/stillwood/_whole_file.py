"""Files that are written whole or not at all."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO


def is_stream(path: str) -> bool:
    """Whether it names a pipe, a device or an open descriptor, which no draft can replace."""
    is_descriptor = path in ("/dev/stdout", "/dev/stderr") or Path(path).match("/dev/fd/*")
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


@contextmanager
def whole_file(path: str | None) -> Iterator[IO[bytes]]:
    """Yield a draft, which becomes the file, or goes to standard output, if nothing fails."""
    if path is None or is_stream(path):
        with ExitStack() as stack:
            spool = stack.enter_context(tempfile.TemporaryFile())
            yield spool
            spool.seek(0)
            stream = stack.enter_context(open(path, "ab")) if path else sys.stdout.buffer
            shutil.copyfileobj(spool, stream)
        return
    place = Path(path).resolve()
    draft = place.with_name(f".stillwood-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if place.exists():
                shutil.copymode(place, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(place)
    except OSError as error:
        if error.filename == str(draft):  # The caller has never heard of it.
            error.filename = path
        raise
    finally:
        draft.unlink(missing_ok=True)
