"""Joining what each language says of its own files, where names cross between them.

Each step is imported only by a run in which some file shows a sign of it.
"""

from renamer.lang.bindings.border import Border
from renamer.lang.protocol import Facts, Sought
from renamer.model import Role
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

SOURCE_IN_PYTHON = (
    *(b"__global__", b"__device__", b"__kernel", b"cdef(", b"set_source(", b"load_inline("),
    *(b"ElementwiseKernel(", b"ReductionKernel("),
)
_SOURCE_IN_CPP = (b"nvrtcCreateProgram", b"hiprtcCreateProgram", b"clCreateProgramWithSource")
PYTHON_IN_CPP = (
    *(b"pybind11", b"PYBIND11", b"nanobind", b"py::", b"nb::", b"torch/extension.h", b"class_<", b"enum_<"),
    *(b"TORCH_LIBRARY", b"torch::Library", b"findSchema", b"PyObject", b"PyMethodDef"),
)
_QUOTING_MACROS = (b"PYBIND11_", b"NB_OVERRIDE", b"NB_MODULE", b"TORCH_LIBRARY")


def link(tree: Tree, rules: Rules, sought: Sought, facts: Facts) -> Facts:
    border = Border(tree, rules, sought, facts)
    hosts = border.with_strings("python", SOURCE_IN_PYTHON) + border.with_strings("cpp", _SOURCE_IN_CPP)
    if hosts:
        from renamer.lang.bindings.embedded import bind_embedded

        bind_embedded(border, hosts)
    _link_extensions(border)
    _link_by_name(border)
    return border.facts()


def _link_extensions(border: Border) -> None:
    binders = border.with_strings("cpp", PYTHON_IN_CPP)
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


def _link_by_name(border: Border) -> None:
    names = [name for name in border.sought.qualifiers if border.functions(name)]
    # Any file may put together the name of a kernel, or of what C++ goes out of its way to export.
    anywhere = any(border.kernels(name) or border.is_extern_c(name) for name in names)
    if anywhere or border.hosts or _is_spelled_abroad(border, names):
        from renamer.lang.bindings.by_name import link_by_name

        link_by_name(border, None if anywhere else list(border.files))


def _is_spelled_abroad(border: Border, names: list[str]) -> bool:
    """Whether a string, or Python, spells the name of a global function."""
    wanted = {name for name in names if not all(symbol.scope for symbol in border.functions(name))}
    return any(
        found.name in wanted and (found.role is Role.STRING or border.language_of(path) == "python")
        for path, held in (border.files.items() if wanted else ())
        for found in held.values()
    )
