"""ctypes believes whatever it is told, so what the package tells it is held to the C headers."""

import ctypes
import re
import subprocess

import pytest
from conftest import ROOT

pytestmark = pytest.mark.unsanitized

HEADERS = subprocess.check_output(["cc", "-E", "-P", ROOT / "include/irisbatch.h"], text=True)
SCALARS = {
    "void": None,
    "bool": ctypes.c_bool,
    "_Bool": ctypes.c_bool,
    "char": ctypes.c_char,
    "int": ctypes.c_int,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    **dict.fromkeys(re.findall(r"typedef enum (irb_\w+)", HEADERS), ctypes.c_int),
}


def mirrors(irb):
    return {struct.__name__: struct for struct in irb._structs.Struct.__subclasses__()}


def agrees(irb, declaration, mirror):
    """Whether a ctypes type can stand for a C declaration such as `const irb_shape *shape`."""
    base = re.sub(r"\bconst\b", "", declaration).replace("*", " ").split()[0]
    depth = declaration.count("*")
    while hasattr(mirror, "_length_"):
        mirror = mirror._type_
    if not depth:
        return mirror is {**SCALARS, **mirrors(irb)}[base]
    if mirror is ctypes.c_char_p:
        return (base, depth) == ("char", 1)
    if hasattr(mirror, "contents"):
        return agrees(irb, declaration.replace("*", " ", 1), mirror._type_)
    return mirror is ctypes.c_void_p or hasattr(mirror, "_restype_")


def members(struct):
    """Each member's name and declaration, in order."""
    body = re.search(rf"typedef struct {struct} {{(.*?)}} {struct};", HEADERS, re.DOTALL)[1]
    for statement in body.split(";")[:-1]:
        if callback := re.search(r"\(\*(\w+)\)", statement):
            yield callback[1], "void *"
            continue
        base, names = re.sub(r"\bconst\b|\[.*?\]", "", statement).split(maxsplit=1)
        for name in names.split(","):
            yield name.strip("* \n"), f"{base} {name}"


def test_structs_have_the_members_of_the_headers(irb):
    assert len(mirrors(irb)) > 20
    for name, struct in mirrors(irb).items():
        declared = dict(members(name))
        assert [field for field, _ in struct._fields_] == list(declared), name
        for field, mirror in struct._fields_:
            assert agrees(irb, declared[field], mirror), (name, field)


def test_the_compiler_agrees_on_sizes_offsets_and_constants(irb):
    claims = [f"{name} == {value}" for name, value in vars(irb._structs).items() if name.isupper()]
    claims = [claim for claim in claims if claim.startswith("IRB_")]
    for status, exception in irb._errors.BY_STATUS.items():
        claims.append(f"IRB_ERROR_{exception.__name__.removesuffix('Error').upper()} == {status}")
    for name, struct in mirrors(irb).items():
        claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for field, _ in struct._fields_:
            claims.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            claims.append(f"sizeof((({name} *)0)->{field}) == {getattr(struct, field).size}")
    source = "#include <irisbatch.h>\n"
    source += "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    command = ["cc", "-fsyntax-only", "-I", ROOT / "include", "-x", "c", "-"]
    subprocess.run(command, input=source, text=True, check=True)


def test_functions_have_the_prototypes_of_the_headers(irb):
    prototypes = re.findall(
        r'visibility\("default"\)\)\)([^;(]*?)(irb_\w+)\((.*?)\);', HEADERS, re.DOTALL
    )
    prototypes = {name: (result, listed.split(",")) for result, name, listed in prototypes}
    sources = "".join(path.read_text() for path in ROOT.glob("host/apps/python/irisbatch/*.py"))
    declared = {name for name in vars(irb._c.library) if name.startswith("irb_")}
    used = declared | set(re.findall(r"library\.(irb_\w+)", sources))
    assert len(used) > 70
    for name in used - {"irb_watch_progress"}:  # which only the library calls
        function, (result, arguments) = getattr(irb._c.library, name), prototypes[name]
        arguments = [] if arguments == ["void"] else arguments
        assert len(function.argtypes) == len(arguments), name
        for declaration, mirror in zip(
            [result, *arguments], [function.restype, *function.argtypes]
        ):
            assert agrees(irb, declaration, mirror), (name, declaration)
