"""The Python that an alias is written in. Every line that spells an old name is marked to be kept."""

from collections.abc import Sequence
from typing import NamedTuple

KEEP = "  # renamer: keep"

CLASS_PROPERTY = '''\
class _ClassProperty(property):
    """A property that its class can read too."""

    def __get__(self, instance, owner=None):
        return self.fget(owner if instance is None else instance)
'''


class Lazy(NamedTuple):
    """An old name of a module's, looked up when it is asked for."""

    old: str
    new: str
    module: str = ""  # where the new name is that of a module to import


def _warning(old: str, new: str, indent: int = 1, stacklevel: int = 2) -> str:
    lines = [
        "import warnings",
        "",
        f'message = "{old} is deprecated; use {new}"{KEEP}',
        f"warnings.warn(message, DeprecationWarning, stacklevel={stacklevel})",
    ]
    return "".join(("    " * indent + line).rstrip() + "\n" for line in lines)


def function(old: str, new: str) -> str:
    return f"def {old}(*args, **kwargs):{KEEP}\n{_warning(old, new)}    return {new}(*args, **kwargs)\n"


def method(old: str, new: str, of_class: bool) -> str:
    head, receiver = ("@classmethod\n", "cls") if of_class else ("", "self")
    return (
        f"{head}def {old}({receiver}, /, *args, **kwargs):{KEEP}\n{_warning(old, new)}"
        f"    return {receiver}.{new}(*args, **kwargs)\n"
    )


def attribute(old: str, new: str, of_class: bool) -> str:
    decorator, stacklevel = ("_ClassProperty", 3) if of_class else ("property", 2)
    return (
        f"@{decorator}\ndef {old}(self):{KEEP}\n{_warning(old, new, 1, stacklevel)}    return self.{new}\n\n"
        f"@{old}.setter{KEEP}\ndef {old}(self, value):{KEEP}\n{_warning(old, new)}    self.{new} = value\n"
    )


def in_stub(old: str, new: str) -> str:
    return f"{old} = {new}{KEEP}\n"


def exported(names: Sequence[str]) -> str:
    """A tuple extends a list and a tuple alike."""
    return f"__all__ += ({_quoted(names)},){KEEP}\n"


def module_getattr(names: Sequence[Lazy], starred: Sequence[str], has_earlier: bool) -> str:
    """PEP 562: the old name is the very same object. `starred` names are added to what `import *` takes."""
    text = "def __getattr__(name, _earlier=__getattr__):\n" if has_earlier else "def __getattr__(name):\n"
    for old, new, module in names:
        text += f'    if name == "{old}":{KEEP}\n'
        if module:
            text += f"        import importlib\n{_warning(old, module, 2)}"
            text += f'        return importlib.import_module("{module}")\n'
        else:
            text += f"{_warning(old, new, 2)}        return {new}\n"
    if starred:
        public = (
            '_earlier("__all__")' if has_earlier else '[key for key in globals() if not key.startswith("_")]'
        )
        text += f'    if name == "__all__":\n        public = {public}\n'
        text += f"        return [*public, {_quoted(starred)}]{KEEP}\n"
    if has_earlier:
        return text + "    return _earlier(name)\n"
    return text + '    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")\n'


def moved_module(old: str, new: str, arguments: str, is_package: bool, is_script: bool) -> str:
    """`arguments` are those with which `import_module` finds the new module."""
    system = "" if is_package else "import sys\n"
    text = f'"""Deprecated: use {new}."""{KEEP}\n\nimport importlib\n{system}import warnings\n\n'
    text += f'_MESSAGE = "{old} is deprecated; use {new}"{KEEP}\n'
    text += "warnings.warn(_MESSAGE, DeprecationWarning, stacklevel=2)\n"
    if is_package:  # were it the new package itself, that one's modules would be loaded again under old names
        return (
            f"{text}_moved = importlib.import_module({arguments})\n\n\n"
            "def __getattr__(name):\n"
            '    if name == "__all__" and not hasattr(_moved, name):\n'
            '        return [key for key in vars(_moved) if not key.startswith("_")]\n'
            "    return getattr(_moved, name)\n"
        )
    replace = f"sys.modules[__name__] = importlib.import_module({arguments})\n"
    if not is_script:
        return text + replace
    return (
        f'{text}if __name__ == "__main__":\n    import importlib.util\n    import runpy\n\n'
        f"    _name = importlib.util.resolve_name({arguments}{'' if ',' in arguments else ', None'})\n"
        f'    runpy.run_module(_name, run_name="__main__", alter_sys=True)\nelse:\n    {replace}'
    )


def moved_stub(new: str) -> str:
    return f"from {new} import *{KEEP}\n"


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
