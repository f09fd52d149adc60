"""Rebuild the thesis' tables: python -m benchmarks.reproduce --data FOLDER [MODULE ...]"""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from ._frame import FULL_REPEATS, Settings, table_modules, write_block


def main(arguments: Sequence[str] | None = None) -> int:
    modules = table_modules()
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reproduce", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MODULE", help=f"any of {', '.join(modules)}")
    parser.add_argument("--data", type=Path, default=Path("data"), help="the data folder")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parents[2] / "docs")
    parser.add_argument("--repeats", type=int, default=FULL_REPEATS, help="samples per figure")
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes; -1 is one per core")
    options = parser.parse_args(arguments)
    if unknown := set(options.names) - set(modules):
        parser.error(f"no module is named {min(unknown)}; there are {', '.join(modules)}")

    n_misses = 0
    for name in options.names or modules:
        start = time.perf_counter()
        settings = Settings(options.data, options.repeats, options.jobs)
        texts = []
        for table in modules[name].tables(settings):
            texts.append(table.markdown())
            n_misses += len(table.misses)
            print(texts[-1], end="\n\n", flush=True)
        page = options.docs / modules[name].PAGE
        # A partial run must not replace the full figures.
        if settings.missing:
            outcome = (
                f"{page} is unchanged: {', '.join(map(str, sorted(settings.missing)))} not found"
            )
        elif settings.n_repeats != FULL_REPEATS:
            outcome = f"{page} is unchanged: it holds the figures of {FULL_REPEATS} repeats"
        else:
            write_block(page, name, "\n\n".join(texts))
            outcome = f"wrote {page}"
        print(f"{name}: {time.perf_counter() - start:.0f} s; {outcome}\n", file=sys.stderr)
    if n_misses:
        print(f"{n_misses} figures are further from the thesis than allowed", file=sys.stderr)
    return 1 if n_misses else 0


if __name__ == "__main__":
    sys.exit(main())
