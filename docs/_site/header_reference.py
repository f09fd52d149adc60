"""The C and C++ reference: Breathe's directive for each public declaration in Doxygen's XML."""

import re
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, parse

from markup import Pages, heading, reference_page, table


@dataclass
class Header:
    path: PurePosixPath  #: Below stillwood/.
    about: str
    #: Each declaration outside a class, with its qualified name.
    declarations: list[tuple[str, Element]]


def _text(element: Element, child: str) -> str:
    return " ".join("".join(element.find(child).itertext()).split())


def _comment(element: Element) -> str:
    """As one paragraph, with its code marked."""
    marked = deepcopy(element)
    for code in marked.iter("computeroutput"):
        code.text, code.tail = f"``{code.text or ''}", f"``{code.tail or ''}"
    return f"{_text(marked, 'briefdescription')} {_text(marked, 'detaileddescription')}".strip()


def _path(element: Element) -> PurePosixPath:
    return PurePosixPath(element.find("location").get("file")).relative_to("stillwood")


def read_headers(xml: Path) -> list[Header]:
    """Those that declare something public, each with its declarations in their order."""
    entries = parse(xml / "index.xml").iterfind("compound")
    compounds = [parse(xml / f"{entry.get('refid')}.xml").find("compounddef") for entry in entries]
    files = [one for one in compounds if one.get("kind") == "file"]
    spaces = [one for one in compounds if one.get("kind") == "namespace"]
    classes = [one for one in compounds if one.get("kind") in ("class", "struct")]
    nested = {inner.get("refid") for one in classes for inner in one.iterfind("innerclass")}

    named = [(_text(one, "compoundname"), one) for one in classes if one.get("id") not in nested]
    for scope in spaces + [file for file in files if _path(file).suffix == ".h"]:
        prefix = _text(scope, "compoundname") + "::" if scope in spaces else ""
        members = scope.iterfind("sectiondef/memberdef[@kind!='define']")
        named += [(prefix + _text(member, "name"), member) for member in members]
    named.sort(key=lambda pair: int(pair[1].find("location").get("line")))

    headers = {_path(file): Header(_path(file), _comment(file), []) for file in files}
    for name, element in named:
        headers[_path(element)].declarations.append((name, element))
    return [header for _, header in sorted(headers.items()) if header.declarations]


def _directive(name: str, element: Element, overloaded: bool) -> str:
    kind = element.get("kind")
    if kind == "enum" and name[:1] in ("", "@"):  # It has no name to be found by.
        values = [_text(value, "name") for value in element.iterfind("enumvalue")]
        return f"{_comment(element)}\n\n" + "".join(f".. doxygenenumvalue:: {x}\n" for x in values)
    if overloaded:  # Breathe cannot tell a function from a template with the same parameters.
        parameters = [
            f"{_text(parameter, 'type')} {parameter.findtext('declname', '')}"
            for parameter in element.iterfind("templateparamlist/param")
        ]
        template = f"template<{', '.join(parameters)}> " if parameters else ""
        signature = f"{template}{_text(element, 'type')} {name}{_text(element, 'argsstring')}"
        return f".. cpp:function:: {signature}\n\n   {_comment(element)}\n"
    return f".. doxygen{kind}:: {name}\n"


def _body(header: Header, uses: Counter[str]) -> str:
    about = re.sub(r"docs/([\w-]+)\.md", r":doc:`/\1`", header.about)
    directives = [_directive(name, x, uses[name] > 1) for name, x in header.declarations]
    return "\n".join([f"``#include <stillwood/{header.path}>``\n", f"{about}\n", *directives])


def c_pages(headers: list[Header]) -> tuple[str, Pages]:
    """The list of the headers, and a page for each."""
    pages, rows = {}, []
    for header in (header for header in headers if header.path.suffix == ".h"):
        page = f"reference/c/{header.path.stem}.rst"
        pages[page] = reference_page(header.path.name, "c-api") + _body(header, Counter())
        rows.append((f"[`{header.path}`]({page})", header.about.partition(". ")[0].rstrip(".")))
    return table(["Header", "Contents"], rows), pages


def cpp_pages(headers: list[Header]) -> tuple[str, Pages]:
    """The list of the folders, and a page for each with a section for each header."""
    headers = [header for header in headers if header.path.suffix == ".hpp"]
    uses = Counter(name for header in headers for name, _ in header.declarations)
    pages, rows = {}, []
    for top, group in groupby(headers, key=lambda header: header.path.parts[0]):
        page, some = f"reference/cpp/{top}.rst", list(group)
        pages[page] = reference_page(top, "cpp-api") + "\n".join(
            heading(str(header.path), "-") + _body(header, uses) for header in some
        )
        names = {name.partition("::")[2]: 0 for header in some for name, _ in header.declarations}
        rows.append((f"[`{top}`]({page})", ", ".join(f"`{name}`" for name in names)))
    return "\n## All public names\n" + table(["Folder or header", "Declares"], rows), pages
