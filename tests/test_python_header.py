"""ctypes believes whatever it is told, so the package's reading of the headers is held to cc's."""

import ctypes
import re
import subprocess

import pytest
from conftest import BUILD, ROOT

pytestmark = pytest.mark.unsanitized


def compile_claims(claims, preamble=""):
    source = f"#include <irisbatch.h>\n{preamble}\n"
    source += "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    command = ["cc", "-fsyntax-only", "-I", ROOT / "include", "-x", "c", "-"]
    subprocess.run(command, input=source, text=True, check=True)


def kind_claims(expression, mirror):
    """That a C expression has the size of a ctypes type, and is floating if that is."""
    floating = int(mirror in (ctypes.c_float, ctypes.c_double))
    yield f"sizeof({expression}) == {ctypes.sizeof(mirror)}"
    yield f"_Generic({expression}, float: 1, double: 1, default: 0) == {floating}"


def test_the_compiler_agrees_on_constants_and_structs(irb):
    header = irb._header
    assert len(header.STRUCTS) > 20 and len(header.CONSTANTS) > 20
    claims = [f"{name} == {getattr(header, name)}" for name in header.CONSTANTS]
    for status, exception in irb._errors.BY_STATUS.items():
        claims.append(f"IRB_ERROR_{exception.__name__.removesuffix('Error').upper()} == {status}")
    for name in header.STRUCTS:
        struct = getattr(header, name)
        claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for field, mirror in struct._fields_:
            claims.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            claims += kind_claims(f"(({name} *)0)->{field}", mirror)
    compile_claims(claims)


def test_the_compiler_agrees_on_every_exported_function(irb):
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", BUILD / "libirisbatch.so"], text=True
    )
    assert set(irb._header.FUNCTIONS) == set(re.findall(r"irb_\w+", symbols))
    claims, variables = [], ""
    for name, (result, parameters) in irb._header.FUNCTIONS.items():
        function = getattr(irb._c.library, name)
        claims.append(f"__builtin_types_compatible_p(typeof({name}), {result} ({parameters}))")
        declarations = [] if parameters == "void" else parameters.split(",")
        pairs = zip(
            [f"{result} made", *declarations], [function.restype, *function.argtypes], strict=True
        )
        for index, (declaration, mirror) in enumerate(pairs):
            if mirror is None:
                assert declaration.split() == ["void", "made"]
                continue
            # An array parameter is a pointer.
            variable = f"{name}_{index}"
            star = "*" if "[" in declaration else ""
            typed = re.sub(r"\w+(\[.*\])?$", star + variable, declaration)
            variables += f"extern {typed};\n"
            claims += kind_claims(variable, mirror)
    compile_claims([" ".join(claim.split()) for claim in claims], variables)
