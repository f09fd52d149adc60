"""The command's arguments, and its help."""

import argparse
import math
from collections.abc import Sequence
from typing import Any, NoReturn

FORMATS = ("csv", "tsv", "parquet", "jsonl")
_DATA = "a CSV, TSV, Parquet or JSON Lines file, or - for standard input"
_EXAMPLES = """\
examples:
  stillwood fit sales.csv --target price --output sales.stillwood --report sales.html
  stillwood predict sales.stillwood new.csv --output prices.csv --coverage 0.9
  stillwood report sales.stillwood later.csv
  stillwood export sales.stillwood --output sales.c

`stillwood COMMAND --help` lists a command's options."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation in a script would break when a later release adds an option.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"stillwood: error: {message}. See `{self.prog} --help`.\n")


class _Version(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: str | Sequence[Any] | None,
        option_string: str | None = None,
    ) -> None:
        from stillwood import __version__

        print("stillwood", __version__)
        parser.exit()


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, such as max_time=60; got {text!r}")
    return name.strip(), value


def _share(text: str) -> float:
    try:
        share = float(text)
    except ValueError:
        share = math.nan
    if not 0 < share < 1:
        raise argparse.ArgumentTypeError(f"expected a share such as 0.9; got {text!r}")
    return share


def _character(text: str) -> str:
    character = "\t" if text in ("tab", r"\t") else text
    if len(character) != 1 or character in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character, or the word tab; got {text!r}")
    return character


def _several(metavar: str) -> dict[str, Any]:
    """An option that takes several values, and may be repeated."""
    return {"metavar": metavar, "nargs": "+", "action": "extend", "default": []}


def _add_reading(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group(
        "reading DATA", "Few files need these. If yours does, the error says which."
    ).add_argument
    add("--format", choices=FORMATS, help="default: by the file's extension, or else csv")
    add("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 (default: utf-8)")
    add(
        "--delimiter",
        type=_character,
        metavar="CHAR",
        help="default: the header's tab, semicolon, comma or bar",
    )
    add("--no-quotes", action="store_true", help='read " as any other character')
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark: '.' as in 1,234.5 or ',' as in 1.234,5",
    )
    add(
        "--date-format",
        **_several("FORMAT"),
        help="how dates are written if not as 2024-01-31, such as %%d/%%m/%%Y",
    )
    add("--missing", **_several("TEXT"), help="cells that stand for a missing value")


def _add_fit(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("data", metavar="DATA", help=_DATA)
    add("-t", "--target", required=True, metavar="COLUMN", help="the column to predict")
    add("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    add("--report", metavar="FILE", help="also write a report, as one HTML page")
    add("--task", choices=("classification", "regression"), help="default: by the target's values")
    add("--ignore", **_several("COLUMN"), help="columns not to learn from")
    add("--category", **_several("COLUMN"), help="columns that hold codes, however they look")
    add("--number", **_several("COLUMN"), help="columns that hold numbers, though written as 007")
    add("--seed", type=int, default=0, metavar="N", help="one seed gives one model (default: 0)")
    add(
        "--set",
        type=_setting,
        **_several("NAME=VALUE"),
        help="parameters of the auto forest, such as max_time=60 or group_column=customer",
    )
    _add_reading(command)


def _add_predict(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", metavar="MODEL", help="a model file")
    add("data", metavar="DATA", help=_DATA)
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="a .csv, .tsv, .parquet or .jsonl file (default: CSV on standard output)",
    )
    add(
        "--coverage",
        type=_share,
        metavar="SHARE",
        help="add an interval, or a set of classes, that is right for this share of rows, say 0.9",
    )
    add("--explain", action="store_true", help="add what each column contributes (SHAP values)")
    add(
        "--keep",
        metavar="COLUMN",
        nargs="*",
        action="extend",
        help="the columns of DATA to copy beside the predictions (default: all)",
    )
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: all cores)")
    _add_reading(command)


def _add_report(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", metavar="MODEL", help="a model file")
    add("data", metavar="DATA", nargs="?", help=f"rows to judge the model on: {_DATA}")
    add("-o", "--output", metavar="FILE", help="default: MODEL, with the extension .html")
    add("-t", "--target", metavar="COLUMN", help="default: the column that the model was fitted to")
    _add_reading(command)


def _add_export(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", metavar="MODEL", help="a model file")
    add("-o", "--output", required=True, metavar="FILE", help="a .c or .onnx file")
    add("--name", default="model", help="the prefix of the C file's identifiers (default: model)")
    add(
        "--dtype",
        choices=("float32", "float64"),
        help="the type of inputs and outputs (default: float64 for C, float32 for ONNX)",
    )


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="stillwood",
        description="Learn to predict one column of a table from the others.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, add_arguments, purpose in [
        ("fit", _add_fit, "fit a model that tunes itself, and print its held-out quality"),
        ("predict", _add_predict, "write a model's prediction for each row of a table"),
        ("report", _add_report, "describe a model, or how it does on new rows, in one HTML page"),
        ("export", _add_export, "write a model as one C file, or as ONNX"),
    ]:
        description = f"{purpose[0].upper()}{purpose[1:]}."
        add_arguments(commands.add_parser(name, help=purpose, description=description))
    return top
