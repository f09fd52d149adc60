"""The Python reference: each name that a public module lists in its ``__all__``.

An estimator has a page of its own. The other names of a module share one.
"""

import inspect
import pkgutil
import re
from importlib import import_module
from types import ModuleType

from markup import Pages, reference_page, table

import stillwood


def _public_modules() -> list[ModuleType]:
    found = pkgutil.iter_modules(stillwood.__path__)
    names = [module.name for module in found if not module.name.startswith("_")]
    return [stillwood, *(import_module(f"stillwood.{name}") for name in names)]


def _summary(documented: object) -> str:
    text = inspect.getdoc(documented)
    if not text:
        raise ValueError(f"{documented} is public, and has no docstring")
    # The docstring of a compiled function opens with its signature.
    prose = re.sub(r"^\w+\(.*\) -> .*", "", text).strip()
    return " ".join(prose.partition("\n\n")[0].split())


def _kind(member: object) -> str:
    if not inspect.isclass(member):
        return "Functions"
    return "Estimators" if hasattr(member, "fit") else "Classes"


def _directive(name: str, member: object) -> str:
    if inspect.isclass(member):
        return f".. autoclass:: {name}\n   :members:\n   :inherited-members: tuple\n\n"
    return f".. autofunction:: {name}\n\n"


def _module(module: ModuleType, members: dict[str, object]) -> tuple[str, Pages]:
    pages: Pages = {}
    prefix = module.__name__
    listing = f"\n## {prefix}\n\n{inspect.getdoc(module)}\n"
    for kind in ("Estimators", "Functions", "Classes"):
        rows = []
        for name, member in members.items():
            if _kind(member) == kind:
                title = name if kind == "Estimators" else prefix
                path = f"reference/python/{title}.rst"
                opening = reference_page(title, "python-api") + f".. currentmodule:: {prefix}\n\n"
                pages[path] = pages.get(path, opening) + _directive(name, member)
                rows.append((f"{{py:obj}}`~{prefix}.{name}`", _summary(member)))
        if rows:
            listing += table([kind, "Summary"], rows)
    return listing, pages


def generate() -> tuple[str, Pages]:
    """The list of all names, and their pages. A name that two modules export goes to the first."""
    listing, pages, seen = "", {}, []
    for module in _public_modules():
        exported = {name: getattr(module, name) for name in sorted(getattr(module, "__all__", []))}
        members = {name: x for name, x in exported.items() if callable(x) and x not in seen}
        if members:
            seen += members.values()
            its_listing, its_pages = _module(module, members)
            listing += its_listing
            pages |= its_pages
    return listing, pages
