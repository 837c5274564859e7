"""unused_names.py FILE.cpp FLAG...: lists each public declaration in FILE that tests/api does not use.

Each overload counts by itself. It fails if there is any, or if the file does not compile.
"""

import sys
from collections.abc import Iterator

from clang.cindex import AccessSpecifier, Cursor, Diagnostic, Index

Place = tuple[str, int, int]

RECORDS = {"STRUCT_DECL", "CLASS_DECL", "CLASS_TEMPLATE", "ENUM_DECL"}
FUNCTIONS = {"FUNCTION_DECL", "FUNCTION_TEMPLATE", "CXX_METHOD", "CONSTRUCTOR", "CONVERSION_FUNCTION"}
VALUES = {"VAR_DECL", "FIELD_DECL", "ENUM_CONSTANT_DECL", "UNEXPOSED_DECL"}  # The last is a variable template.
ALIASES = {"TYPE_ALIAS_DECL", "TYPE_ALIAS_TEMPLATE_DECL", "CONCEPT_DECL"}


def kind_of(cursor: Cursor) -> str:
    try:
        return str(cursor.kind.name)
    except ValueError:  # The bindings lag behind the library.
        return ""


def place_of(cursor: Cursor) -> Place:
    """An instantiation has the place of its template."""
    location = cursor.location
    return (location.file.name if location.file else "", location.line, location.column)


def is_callers_business(member: Cursor) -> bool:
    owner = member.semantic_parent  # A definition may lie outside it.
    if member.access_specifier == AccessSpecifier.PRIVATE or (owner and owner.spelling.startswith("detail")):
        return False
    if kind_of(member) not in FUNCTIONS:
        return True
    takes_internals = any("detail" in argument.type.spelling for argument in member.get_arguments())
    return not (takes_internals or member.is_default_method() or member.is_deleted_method())


def declared(scope: Cursor, prefix: str = "") -> Iterator[tuple[Cursor, str]]:
    """The public declarations in a namespace or a class, with their names."""
    for child in scope.get_children():
        kind, name = kind_of(child), prefix + child.spelling
        if kind == "NAMESPACE" and name.startswith("qkern") and not child.spelling.startswith("detail"):
            yield from declared(child, prefix if child.spelling.startswith("isa_") else name + "::")
        elif not prefix or not is_callers_business(child):
            continue
        elif kind == "FRIEND_DECL":
            yield from ((friend, prefix + friend.spelling) for friend in child.get_children() if friend.is_definition())
        elif kind in RECORDS and child.get_num_template_arguments() <= 0:  # Specialisations add no name.
            yield child, name
            yield from declared(child, name + "::")
        elif kind in FUNCTIONS | VALUES | ALIASES:
            yield child, name


def used(unit: Cursor) -> set[Place]:
    places = set()
    for top in unit.get_children():
        if "tests/api/" in place_of(top)[0]:
            for cursor in top.walk_preorder():
                if (target := cursor.referenced) is not None:
                    places |= {place_of(target), place_of(target.canonical)}
    return places


def main() -> None:
    unit = Index.create().parse(sys.argv[1], sys.argv[2:])
    faults = [str(found) for found in unit.diagnostics if found.severity >= Diagnostic.Warning]
    places = used(unit.cursor)
    names = list(declared(unit.cursor))
    for cursor, name in names:
        if places.isdisjoint({place_of(cursor), place_of(cursor.canonical)}):
            file, line, _ = place_of(cursor)
            faults.append(f"{file}:{line}: tests/api does not use {name}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"tests/api uses all {len(names)} public declarations")


if __name__ == "__main__":
    main()
