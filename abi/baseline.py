#!/usr/bin/env python3
"""Records a shared object's interface, or checks that it has only grown as README.md allows."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

ABIDW = (
    "abidw --exported-interfaces-only --drop-undefined-syms --no-architecture --no-corpus-path"
    " --no-elf-needed --no-show-locs --no-write-default-sizes --type-id-style hash"
)

# Not --leaf-changes-only, which overlooks two fields of one type that have changed places.
ABIDIFF = "abidiff --no-default-suppression --no-added-syms"

# A symbol's size is left to its type, which may grow. The rest are the same everywhere.
NEEDLESS = ("access", "binding", "mangled-name", "size", "visibility")


# ---- Reading an interface ----


def read_headers(folder: Path) -> str:
    text = "".join(path.read_text() for path in sorted(folder.glob("*.h")))
    return re.sub(r"/\*.*?\*/|\\\n", " ", text, flags=re.DOTALL)


def find_macros(headers: str) -> list[str]:
    """Macros leave no trace in a library, but their values are built into its users."""
    return sorted(" ".join(line.split()) for line in re.findall(r"#define (TDM_.*)", headers))


def by_name(root: Element, path: str) -> dict[str, Element]:
    return {element.attrib["name"]: element for element in root.iterfind(path)}


def is_opaque(element: Element, headers: str) -> bool:
    """Whether only its name counts, as with tdm_context, FILE and MPI_Comm."""
    name = element.get("name", "")
    if element.tag == "class-decl":
        return f"struct {name} {{" not in headers
    return element.tag == "typedef-decl" and not name.startswith("tdm_")


def find_types(user: Element, unseen: dict[str, Element], headers: str) -> Iterator[Element]:
    """Takes from `unseen` the types that `user` needs, however indirectly."""
    for part in user.iter():
        found = unseen.pop(part.get("type-id", ""), None)
        if found is not None:
            if is_opaque(found, headers):
                found = Element("type-decl", name=found.attrib["name"], id=found.attrib["id"])
            yield from find_types(found, unseen, headers)
            yield found


def describe(library: Path, headers: str) -> Element:
    """abidw's description, with nothing private in it, and no trace of the source files."""
    corpus = ElementTree.fromstring(subprocess.check_output([*ABIDW.split(), library]))
    exports = by_name(corpus, "abi-instr/*[@elf-symbol-id]")
    for name in by_name(corpus, "*/elf-symbol"):
        if name not in exports:
            sys.exit(f"{library} has no debugging information on {name}; build it with -g")
        if not re.search(rf"\b{name}[(;]", headers):
            sys.exit(f"{library} exports {name}, which no header declares")

    types = {element.attrib["id"]: element for element in corpus.iterfind("abi-instr/*[@id]")}
    for unit in corpus.findall("abi-instr"):
        corpus.remove(unit)
    unit = ElementTree.SubElement(corpus, "abi-instr", {"address-size": "64"})
    for name in sorted(exports):
        unit.extend([*find_types(exports[name], types, headers), exports[name]])
    for element in corpus.iter():
        element.attrib = {key: text for key, text in element.items() if key not in NEEDLESS}
    return corpus


# ---- Comparing two ----
# abidiff can be told to allow a field at a struct's end, but it then overlooks other changes there
# too. So what may be added is taken out again, and abidiff must find no difference at all.


def in_both(old: Element, new: Element, path: str) -> list[tuple[Element, Element]]:
    now = by_name(new, path)
    return [(was, now[name]) for name, was in by_name(old, path).items() if name in now]


def drop_new_fields(old: Element, new: Element) -> None:
    """Those of a struct that begins with its size, and that lie past the size it had."""
    fields = by_name(old, "data-member/var-decl")
    if next(iter(fields)) != "size":
        return
    for member in new.findall("data-member"):
        is_new = member[0].get("name") not in fields
        if is_new and int(member.attrib["layout-offset-in-bits"]) >= int(
            old.attrib["size-in-bits"]
        ):
            new.remove(member)
            new.set("size-in-bits", old.attrib["size-in-bits"])


def drop_new_enumerators(old: Element, new: Element) -> None:
    values = {name: int(each.attrib["value"]) for name, each in by_name(old, "enumerator").items()}
    for name, enumerator in by_name(new, "enumerator").items():
        if name not in values and int(enumerator.attrib["value"]) > max(values.values()):
            new.remove(enumerator)


def compare_types(baseline: Path, old: Element, new: Element) -> list[str]:
    for pair in in_both(old, new, "abi-instr/class-decl"):
        drop_new_fields(*pair)
    for pair in in_both(old, new, "abi-instr/enum-decl"):
        drop_new_enumerators(*pair)

    with NamedTemporaryFile(suffix=".abi") as file:
        ElementTree.ElementTree(new).write(file.name)
        # A "harmless" change, such as a renamed field, would still stop a program from compiling.
        # That report is long, so it comes second.
        for flags in ([], ["--harmless"]):
            command = [*ABIDIFF.split(), *flags, str(baseline), file.name]
            verdict = subprocess.run(command, stdout=subprocess.PIPE, text=True)
            if verdict.returncode != 0:
                return [verdict.stdout]
    return []


def compare_parameters(old: Element, new: Element) -> Iterator[str]:
    """Most are tensors, so only their names tell that two have changed places."""
    for pair in in_both(old, new, "abi-instr/function-decl"):
        before, after = (list(by_name(each, "parameter[@name]")) for each in pair)
        for place, name in enumerate(before):
            if name in after and after.index(name) != place:
                yield f"{pair[0].get('name')} has moved its parameter {name}"


def compare_macros(old: list[str], new: list[str]) -> Iterator[str]:
    """A list of defaults grows with its struct."""
    for macro in old:
        longer = macro.removesuffix("}") + ","
        if not any(now == macro or (macro.endswith("}") and now.startswith(longer)) for now in new):
            yield f"this macro has changed or gone: {macro}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("baseline", type=Path, help="NAME.abi")
    parser.add_argument("library", type=Path)
    parser.add_argument("headers", type=Path, help="the folder of those that declare it")
    parser.add_argument("--macros", type=Path, help="the baseline of the headers' macros")
    given = parser.parse_args()

    headers = read_headers(given.headers)
    new = describe(given.library, headers)
    if given.action == "update":
        ElementTree.indent(new, space=" ")
        given.baseline.write_text(ElementTree.tostring(new, encoding="unicode") + "\n")
        if given.macros:
            given.macros.write_text("".join(f"{macro}\n" for macro in find_macros(headers)))
        return

    old = ElementTree.parse(given.baseline).getroot()
    breaks = [*compare_types(given.baseline, old, new), *compare_parameters(old, new)]
    if given.macros:
        breaks += compare_macros(given.macros.read_text().splitlines(), find_macros(headers))
    if breaks:
        sys.exit("\n".join([f"{given.library} breaks {given.baseline}:", *breaks]))


if __name__ == "__main__":
    main()
