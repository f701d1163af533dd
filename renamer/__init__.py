"""Rule-driven renames across C++, CUDA and Python. `renamer.api` describes the Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from renamer.api import Change, Options, Plan, Project, RenamerError, Rules

__all__ = ["Change", "Options", "Plan", "Project", "RenamerError", "Rules"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("renamer.api"), name)
