"""Pieces of Markdown and reStructuredText that the generated pages share."""

from collections.abc import Iterable, Sequence

#: The text of pages, by their paths in the site's source folder.
Pages = dict[str, str]


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def heading(title: str, underline: str) -> str:
    return f"{title}\n{underline * len(title)}\n\n"


def reference_page(title: str, parent: str) -> str:
    """The opening of a generated page, with a link to the page that lists it.

    These pages stay out of the sidebar, which Sphinx rebuilds for every page from the contents of
    all those in it. That would take most of the build's time.
    """
    return f":orphan:\n\n:doc:`/{parent}` /\n\n" + heading(title, "=")
