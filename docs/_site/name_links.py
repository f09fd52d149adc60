"""A Sphinx extension that links each public name, written as code, to the reference."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.nodes import make_refnode

_KINDS = {("py", "class"), ("py", "function"), ("c", "function"), ("c", "struct")}
_UNLINKED = (nodes.reference, nodes.title, addnodes.desc_signature)


class _FittedAttributes(SphinxTransform):
    """In a docstring, classes_ is an attribute, and not reStructuredText's link to "classes"."""

    default_priority = 200  # Before links are resolved.

    def apply(self) -> None:
        for link in list(self.document.findall(nodes.reference)):
            if "refname" in link and link.rawsource == f"{link.astext()}_":
                link.replace_self(nodes.literal(text=link.rawsource))


def _targets(app: Sphinx) -> dict[str, tuple[str, str]]:
    """The page and anchor of each name, with and without the package's."""
    targets = {}
    for domain in ("py", "c"):
        for name, _, kind, page, anchor, _ in app.env.get_domain(domain).get_objects():
            if (domain, kind) in _KINDS:
                targets[name] = targets[name.removeprefix("stillwood.")] = (page, anchor)
    return targets


def _link(app: Sphinx, tree: nodes.document, page: str) -> None:
    if page.startswith(
        ("reference/cpp/", "cpp-api")
    ):  # C++ has names of its own that Python has too.
        return
    targets = _targets(app)
    for code in list(tree.findall(nodes.literal)):
        target = targets.get(code.astext().partition("(")[0])
        if target and target[0] != page and not isinstance(code.parent, _UNLINKED):
            code.replace_self(make_refnode(app.builder, page, *target, code.deepcopy()))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(_FittedAttributes)
    app.connect("doctree-resolved", _link)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
