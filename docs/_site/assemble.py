"""A Sphinx extension that fills the site's source folder with docs/ and the reference.

The pages stay plain Markdown that reads well in the repository. What only the site needs is added
to their copies: the navigation, the generated reference, and a page for each file that they cite.
"""

import re
import shutil
from pathlib import Path

import header_reference
import option_reference
import python_reference
from markup import Pages
from sphinx.application import Sphinx

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "manual"
LEXERS = {".c": "c", ".h": "c", ".cpp": "cpp", ".hpp": "cpp", ".py": "python", ".md": "markdown"}


def navigation(index: str) -> str:
    """Each section of the front page lists, at the start of its items, the pages under it."""
    text = ""
    for section in index.split("\n## ")[1:]:
        if listed := re.findall(r"^- \[(.+?)\]\(([\w-]+\.md)\)", section, re.MULTILINE):
            text += f"\n```{{toctree}}\n:hidden:\n:caption: {section.splitlines()[0]}\n\n"
            text += "".join(f"{title} <{page}>\n" for title, page in listed) + "```\n"
    return text


def with_cited_files(pages: Pages) -> Pages:
    """Links that leave docs/, as to an example, lead to a page that shows the file."""
    cited: Pages = {}

    def cite(link: re.Match[str]) -> str:
        name, path = link[1], ROOT / link[1]
        cited[f"files/{name}.md"] = (
            f"---\norphan: true\nnosearch: true\n---\n# {name}\n\n"
            f"`````{LEXERS.get(path.suffix, 'none')}\n{path.read_text('utf-8')}`````\n"
        )
        return f"](files/{name}.md)"

    return {
        name: re.sub(r"\]\(\.\./([^)#]+)[^)]*\)", cite, text) for name, text in pages.items()
    } | cited


def assemble(app: Sphinx) -> None:
    pages = {path.name: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}
    pages = with_cited_files({name: x.replace("  # fmt: skip", "") for name, x in pages.items()})
    pages["index.md"] += navigation(pages["index.md"])
    pages["parameters.md"] += option_reference.generate(BUILD / "options.tsv")
    headers = header_reference.read_headers(BUILD / "xml")
    for name, (listing, generated) in {
        "python-api.md": python_reference.generate(),
        "c-api.md": header_reference.c_pages(headers),
        "cpp-api.md": header_reference.cpp_pages(headers),
    }.items():
        pages[name] += listing
        pages |= generated

    source = Path(app.srcdir)
    shutil.copytree(ROOT / "docs" / "images", source / "images")
    for name, text in pages.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text, "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", assemble)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
