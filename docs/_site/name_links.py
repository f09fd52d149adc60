"""A Sphinx extension that links each public name, written as code, to the reference."""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.nodes import make_refnode

_KINDS = {"class", "struct", "function", "enum", "type"}
_UNLINKED = (nodes.reference, nodes.title, addnodes.desc_signature)


class _FittedAttributes(SphinxTransform):
    """In a docstring, classes_ is an attribute, and not reStructuredText's link to "classes"."""

    default_priority = 200  # Before links are resolved.

    def apply(self) -> None:
        for link in list(self.document.findall(nodes.reference)):
            if "refname" in link and link.rawsource == f"{link.astext()}_":
                link.replace_self(nodes.literal(text=link.rawsource))


def _declared(app: Sphinx, *domains: str) -> dict[str, tuple[str, str]]:
    """The page and anchor of each name, with and without the package or namespace."""
    targets = {}
    for domain in domains:
        for name, _, kind, page, anchor, _ in app.env.get_domain(domain).get_objects():
            if kind in _KINDS:
                targets[name] = targets[re.sub(r"^stillwood(\.|::)", "", name)] = (page, anchor)
    return targets


def _options(app: Sphinx) -> dict[str, tuple[str, str]]:
    """Those of one word, such as `threshold`, are left out: other things have their names too."""
    entries = app.env.tocs["parameters"].findall(nodes.reference)
    return {x.astext(): ("parameters", x["anchorname"][1:]) for x in entries if "_" in x.astext()}


def _link(app: Sphinx, tree: nodes.document, page: str) -> None:
    if page.startswith(("reference/cpp/", "cpp-api")):  # C++ shares many names with Python.
        targets = _declared(app, "cpp")
    elif page.startswith("reference/"):  # A function's own arguments may have options' names.
        targets = _declared(app, "py", "c")
    else:
        targets = _declared(app, "py", "c") | _options(app)
    for code in list(tree.findall(nodes.literal)):
        target = targets.get(re.split("[(=]", code.astext())[0])
        if target and target[0] != page and not isinstance(code.parent, _UNLINKED):
            code.replace_self(make_refnode(app.builder, page, *target, code.deepcopy()))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(_FittedAttributes)
    app.connect("doctree-resolved", _link)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
