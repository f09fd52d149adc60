"""Inherited methods under the names of the public classes.

Python reports a wrong argument under the name of the class that defines the method, which for most
of ours is a private base that users have never heard of.
"""

import functools
import inspect
from types import FunctionType, ModuleType


def name_methods(module: ModuleType) -> None:
    """Give each class that a module exports its own copy of the methods it inherits from ours."""
    exported = (getattr(module, name) for name in module.__all__)
    for kind in filter(inspect.isclass, exported):
        for name in dir(kind):
            method = inspect.getattr_static(kind, name, None)
            if (
                (name == "__init__" or not name.startswith("_"))
                and name not in vars(kind)
                and isinstance(method, FunctionType)
                and method.__module__.startswith("stillwood.")
            ):
                setattr(kind, name, _renamed(method, f"{kind.__qualname__}.{name}"))


def _renamed(function: FunctionType, name: str) -> FunctionType:
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    functools.update_wrapper(copy, function)
    copy.__kwdefaults__ = function.__kwdefaults__
    copy.__qualname__ = name
    return copy
