"""docs.py FOLDER PAGE.md...: checks the pages' links, and writes their C++ into FOLDER.

A block with a `main` becomes program_N.cpp. The others become blocks.cpp, each in a namespace of its own.
A block after a line `<!-- from PATH -->` is a quotation: it is not compiled, but that file must contain it.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
QUOTED = re.compile(r"^<!-- from (\S+) -->\n```cpp\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" in link:
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link to {link} is broken"


def stale_quotations(page: Path) -> Iterator[str]:
    """White space is ignored, so that formatting a file does not break a page."""
    for path, code in QUOTED.findall(page.read_text()):
        source = Path(path).read_text() if Path(path).is_file() else ""
        if "".join(code.split()) not in "".join(source.split()):
            yield f"{page}: {path} does not contain the quotation that starts with: {code.splitlines()[0]}"


def cpp_blocks(page: Path) -> Iterator[str]:
    """Each with a directive that makes the compiler name the page and its line."""
    text = page.read_text()
    quoted = {block.start(2) for block in QUOTED.finditer(text)}
    for block in FENCED.finditer(text):
        if block[1] == "cpp" and block.start(2) not in quoted:
            line = text.count("\n", 0, block.start(2)) + 1
            yield f'#line {line} "{page}"\n{block[2]}'


def write_sources(folder: Path, blocks: list[str]) -> None:
    includes = ["#include <qkern/qkern.hpp>", "#include <vector>"]
    bodies = []
    for number, block in enumerate(blocks):
        if "int main(" in block:
            (folder / f"program_{number}.cpp").write_text(block)
            continue
        includes += INCLUDE.findall(block)
        body = INCLUDE.sub("", block)
        is_specialisation = "template <>" in body
        bodies.append(body if is_specialisation else f"namespace block_{number} {{\n{body}}}\n")
    (folder / "blocks.cpp").write_text("\n".join([*includes, *bodies]))


def main() -> None:
    folder, *pages = map(Path, sys.argv[1:])
    write_sources(folder, [block for page in pages for block in cpp_blocks(page)])
    if broken := [fault for page in pages for fault in (*broken_links(page), *stale_quotations(page))]:
        sys.exit("\n".join(broken))


if __name__ == "__main__":
    main()
