"""Writing C: literals, and the templates in the folder c/."""

import re
from collections.abc import Collection, Iterable, Mapping
from importlib import resources
from string import Template
from typing import Any

import numpy as np

_WIDTH = 100
_PLAIN = frozenset(range(ord(" "), ord("~") + 1)) - frozenset(b'"\\?')


def type_name(dtype: np.dtype[Any]) -> str:
    return {"float32": "float", "float64": "double"}.get(dtype.name, f"{dtype.name}_t")


def number(value: Any, dtype: np.dtype[Any]) -> str:
    """The shortest literal that reads back as the value."""
    if dtype.kind != "f":
        return str(int(value))
    if np.isinf(value):
        return f"{'-' if value < 0 else ''}({type_name(dtype)})INFINITY"
    if dtype == np.float64:
        return repr(float(value))
    shortest = np.format_float_scientific(np.float32(value), unique=True)
    return f"{float(shortest)!r}f"


def string(text: str) -> str:
    """UTF-8 as a literal. No quote, trigraph or line end survives, and no escape runs on."""
    data = text.encode(errors="surrogatepass")
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in data) + '"'


def array(declaration: str, literals: Iterable[str]) -> str:
    lines = [f"{declaration} = {{", " "]
    for literal in literals:
        if len(lines[-1]) + len(literal) + 2 > _WIDTH and lines[-1].strip():
            lines.append(" ")
        lines[-1] += f" {literal},"
    whole = f"{lines[0]}{lines[1].strip()[:-1]}}};"
    return whole if len(lines) == 2 and len(whole) <= _WIDTH else "\n".join([*lines, "};"])


def function(head: str, *statements: str) -> str:
    line = " ".join([head, "{", *statements, "}"])
    return line if len(line) <= _WIDTH else "\n  ".join([f"{head} {{", *statements]) + "\n}"


def render(
    templates: Iterable[str], name: str, has: Collection[str], fields: Mapping[str, object]
) -> str:
    """Join templates, settle each ``#if HAS_...``, and put in the name and each ``$field``.

    The fields go in last, so that nothing in them is read as part of a template.
    """
    folder = resources.files(__package__) / "c"
    source = "".join((folder / f"{one}.c").read_text(encoding="ascii") for one in templates)
    lines = []
    holds: list[bool | None] = []  # For each open #if; None if it is left to the compiler.
    for line in source.splitlines(keepends=True):
        if line.startswith("#if"):
            ours = re.fullmatch(r"#if HAS_(\w+)\n", line)
            holds.append(ours[1].lower() in has if ours else None)
        settled = line.startswith(("#if", "#else", "#endif")) and holds[-1] is not None
        if line.startswith("#endif"):
            holds.pop()
        elif settled and line.startswith("#else"):
            holds[-1] = not holds[-1]
        if not settled and False not in holds:
            lines.append(line)
    prefixes = {"model": name, "MODEL": name.upper()}
    text = re.sub(r"\b(model|MODEL)(?=_)", lambda found: prefixes[found[0]], "".join(lines))
    return Template(text).substitute(fields)
