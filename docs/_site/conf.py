"""Sphinx's settings for the manual. `make docs` builds it from what assemble.py gathers."""

import gc
import sys
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

import stillwood

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))

# Sphinx keeps millions of nodes alive, and frequent collections would scan them over and over.
gc.set_threshold(200_000)

project = "Stillwood"
release = stillwood.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "breathe"]
extensions += ["assemble", "name_links"]

myst_heading_anchors = 4
smartquotes_action = "D"  # Dashes only, as "auto" in a docstring is a value to type.
highlight_language = "none"

default_role = "literal"
autodoc_typehints = "none"  # They name private aliases, and the docstrings give the types.
autodoc_member_order = "groupwise"
autodoc_preserve_defaults = True
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]
strip_signature_backslash = True  # Keeps the underscore that ends a name such as classes_.
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"
c_maximum_signature_line_length = cpp_maximum_signature_line_length = 88

breathe_projects = {"stillwood": str(HERE.parents[1] / "build" / "manual" / "xml")}
breathe_default_project = "stillwood"
breathe_domain_by_extension = {"h": "c", "hpp": "cpp"}
breathe_default_members = ("members", "undoc-members")
breathe_show_include = False
breathe_show_define_initializer = True

html_theme = "furo"
html_title = f"Stillwood {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_search_scorer = str(HERE / "search_scores.js")
html_copy_source = False
html_show_copyright = False
html_domain_indices = False
html_theme_options = {
    "light_css_variables": {"color-brand-primary": "#1d6b48", "color-brand-content": "#1d6b48"},
    "dark_css_variables": {"color-brand-primary": "#72c99e", "color-brand-content": "#72c99e"},
}


def _skip_member(app: Sphinx, what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Keep our own methods and properties. A class's docstring describes its other attributes."""
    function = getattr(member, "fget", getattr(member, "func", member))
    return None if (getattr(function, "__module__", None) or "").startswith("stillwood") else True


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", _skip_member)
