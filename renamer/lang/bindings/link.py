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
    *(b"TORCH_LIBRARY", b"torch::Library", b"findSchema", b"RegisterOperators", b"PyObject", b"PyMethodDef"),
)
HOST_LOOK_UPS = (b"dlsym", b"GetProcAddress")
_LOOK_UPS = (
    *HOST_LOOK_UPS,
    *(b"clCreateKernel", b"nvrtc", b"ModuleGet", b"LibraryGet"),
    *(b"get_function", b"get_global", b"get_kernel", b"RawKernel", b"RawModule", b"in_dll", b"load_inline"),
    *(b"name_expressions", b"declare_device", b"cl.Kernel("),
)
_OPERATORS_IN_PYTHON = (b"torch.library",)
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
    definers = border.with_strings("python", _OPERATORS_IN_PYTHON)
    if not (binders or cython or quoters or definers):
        return
    from renamer.lang.bindings.cython import bind_cython
    from renamer.lang.bindings.exports import Exports
    from renamer.lang.bindings.pybind import Bindings
    from renamer.lang.bindings.torch_ops import link_operator_names, named_operators

    exports, bindings = Exports(border), Bindings(border)
    for path in binders:
        exports.add(bindings.exports(path))
    for path in (*binders, *definers):
        exports.add(named_operators(border, path))
    exports.add(bind_cython(border, cython))
    if exports:
        border.add_built_names()
    exports.declare()
    bindings.link_uses([*binders, *quoters], exports)
    link_operator_names(border, exports)
    exports.link_users()


def _link_by_name(border: Border) -> None:
    names = {name for name in border.sought.qualifiers if border.functions(name)}
    has_c_names = any(map(border.exported, names))
    if paths := _looking_up(border, names, has_c_names):
        from renamer.lang.bindings.by_name import link_by_name

        link_by_name(border, paths)
    if border.hosts or _is_spelled_in_python(border) or (has_c_names and border.builders):
        from renamer.lang.bindings.loaded import link_loaded

        link_loaded(border)


def _looking_up(border: Border, names: set[str], has_c_names: bool) -> list[str]:
    """The files with a call that may look up a sought name."""
    # Any file may put together the name of a kernel, or of what C++ goes out of its way to export.
    anywhere = any(border.kernels(name) or border.is_extern_c(name) for name in names)
    paths = border.tree.holding(_LOOK_UPS, None if anywhere else filter(border.strings, border.files))
    if has_c_names:
        paths |= border.tree.holding(HOST_LOOK_UPS)
    # A string, or a macro's argument that is only quoted, may be handed to a look-up in another file.
    is_quoted = bool(paths) and any(
        found.name in names and found.role in (Role.STRING, Role.USE) and not found.targets
        for held in border.files.values()
        for found in held.values()
    )
    return [path for path in paths if is_quoted or border.may_name(path)]


def _is_spelled_in_python(border: Border) -> bool:
    """Whether Python spells a name that a loaded library may have."""
    return any(
        border.exported(name) or border.constants(name) or not all(s.scope for s in border.functions(name))
        for name in {found.name for found in border.occurrences("python")}
    )
