"""Plugins that are one local file, and which plugin a class belongs to."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType

_PREFIX = "textmine_local_"
"""Of the modules made from local plugin files."""


def import_file(path: Path) -> ModuleType:
    name = _PREFIX + path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("a plugin is a Python file, ending in .py")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def imported_files() -> list[Path]:
    """The local plugin files that this process has loaded."""
    modules = [module for name, module in sys.modules.items() if name.startswith(_PREFIX)]
    paths = [Path(module.__file__ or "") for module in modules]
    return [path for path in paths if path.is_file()]


def owner_of(module: str) -> str:
    """The plugin that a module is part of: its top package, or the name of its local file."""
    if module.startswith(_PREFIX):
        return f"{module.removeprefix(_PREFIX)}.py"
    return module.partition(".")[0]
