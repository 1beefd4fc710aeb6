"""`textmine plugins new`: a small, working plugin package to start from."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from ...base.errors import TextmineError
from ...recipe.hookspecs import API, HOOKS
from ...recipe.registry import Registry

_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")
_SAMPLES = {
    "ontology": ("sample.outline", "Sport: goal, match\n  Golf: tee, putt\nMoney: bank, loan\n"),
    "reader": ("sample.notes", "# sport\nA late goal won the match.\n# money\nShares fell.\n"),
}
"""The name and text of the file that a kind is tested on, if it reads files."""


def create(name: str, kind: str) -> Path:
    """Write the package into a new folder here, and return that."""
    if kind not in HOOKS:
        raise TextmineError(f"--kind is one of {', '.join(HOOKS)}.")
    if not _NAME.fullmatch(name):
        raise TextmineError(
            f"{name!r} cannot name a plugin. Use lower-case letters, digits and hyphens, as in "
            "my-model."
        )
    if name in Registry().entries[kind]:
        raise TextmineError(f"There is already a {kind} named {name}. Choose another name.")
    package = f"textmine-{name.replace('_', '-')}"
    if (folder := Path(package)).exists():
        raise TextmineError(f"{folder} already exists, and is left as it is. Choose another name.")
    module = package.replace("-", "_")
    sample, sample_text = _SAMPLES.get(kind, ("", ""))
    suffix = "Loader" if kind == "ontology" else kind.title()
    values = {
        "name": name,
        "kind": kind,
        "package": package,
        "module": module,
        "api": API,
        "cls": (re.sub("[-_]", "", name.title()).removesuffix(suffix) or "My") + suffix,
        "arguments": f', sample=Path(__file__).with_name("{sample}")' if sample else "",
        "imports": "from pathlib import Path\n\n" if sample else "",
    }
    layout = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"{module}/__init__.py": kind,
        f"tests/test_{module}.py": "test",
    }
    for path, template in layout.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        text = (files(__package__) / "templates" / f"{template}.txt").read_text("utf-8")
        (folder / path).write_text(Template(text).substitute(values), "utf-8")
    if sample:
        (folder / "tests" / sample).write_text(sample_text)
    return folder
