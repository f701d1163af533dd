"""Joining what each language says of its own files, where names cross between them.

Each step is imported only by a run in which some file shows a sign of it.
"""

from renamer.lang.bindings.border import Border
from renamer.lang.protocol import Facts, Sought
from renamer.model import Kind, Role
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

_SOURCE_IN_PYTHON = (
    *(b"__global__", b"__device__", b"__kernel", b"cdef(", b"set_source(", b"load_inline("),
    *(b"ElementwiseKernel(", b"ReductionKernel("),
)
_SOURCE_IN_CPP = (b"nvrtcCreateProgram", b"hiprtcCreateProgram", b"clCreateProgramWithSource")
_PYTHON_IN_CPP = (
    *(b"pybind11", b"PYBIND11", b"nanobind", b"py::", b"nb::", b"torch/extension.h"),
    *(b"TORCH_LIBRARY", b"torch::Library", b"findSchema", b"PyObject", b"PyMethodDef"),
)
_QUOTING_MACROS = (b"PYBIND11_", b"NB_OVERRIDE", b"NB_MODULE", b"TORCH_LIBRARY")


def link(tree: Tree, rules: Rules, sought: Sought, facts: Facts) -> Facts:
    border = Border(tree, rules, sought, facts)
    hosts = border.with_strings("python", _SOURCE_IN_PYTHON) + border.with_strings("cpp", _SOURCE_IN_CPP)
    if hosts:
        from renamer.lang.bindings.embedded import bind_embedded

        bind_embedded(border, hosts)
    _link_extensions(border)
    if any(_may_be_looked_up(border, name) for name in sought.qualifiers):
        from renamer.lang.bindings.by_name import link_by_name

        link_by_name(border)
    return border.facts()


def _link_extensions(border: Border) -> None:
    binders = border.with_strings("cpp", _PYTHON_IN_CPP)
    cython = [path for path in border.sought.hits if border.language_of(path) == "cython"]
    quoters = [
        path for path in border.files if any(mark in border.tree.read(path) for mark in _QUOTING_MACROS)
    ]
    if not (binders or cython or quoters):
        return
    from renamer.lang.bindings.cython import bind_cython
    from renamer.lang.bindings.exports import Exports
    from renamer.lang.bindings.pybind import Bindings
    from renamer.lang.bindings.torch_ops import link_operator_names

    exports, bindings = Exports(border), Bindings(border)
    for path in binders:
        exports.add(bindings.exports(path))
    exports.add(bind_cython(border, cython))
    exports.declare()
    bindings.link_uses([*binders, *quoters], exports)
    link_operator_names(border, exports)
    exports.link_users()


def _may_be_looked_up(border: Border, name: str) -> bool:
    if any(path.endswith(".h") for path in border.hosts):  # cffi also gives types, fields and constants
        return True
    functions = border.functions(name)
    if any(symbol.kind is Kind.KERNEL for symbol in functions) or (functions and border.hosts):
        return True
    is_named = any(
        found.name == name and (found.role is Role.STRING or found.path.endswith(".py"))
        for held in (border.files.values() if functions else ())
        for found in held.values()
    )
    return is_named or bool(border.exported(name))
