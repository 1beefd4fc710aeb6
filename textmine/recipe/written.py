"""A recipe's values as the user wrote them, and the line of each."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ..base.errors import TextmineError
from ..base.limits import RECIPE_CHARACTERS, RECIPE_LEVELS, RECIPE_VALUES
from ..corpus.files import locate
from ..corpus.lines import read_lines

Key = tuple[str | int, ...]

_CURLY_QUOTED = re.compile("^[“‘](.*)[”’]$")
_NOTHING = {"", "~", "null", "Null", "NULL"}


@dataclass
class Written:
    """Plain values. From YAML every scalar is text: the option that takes it decides its type."""

    values: Any
    name: str = "recipe"
    folder: Path = field(default_factory=Path.cwd)
    lines: dict[Key, int] = field(default_factory=dict)
    file: Path | None = None
    overridden: list[Key] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> Written:
        text = ""
        for line in read_lines(path):
            # Web pages and word processors put no-break spaces where YAML needs plain ones.
            text += line.replace("\xa0", " ")
            if len(text) > RECIPE_CHARACTERS:
                raise TextmineError(
                    f"{path}: a recipe has at most {RECIPE_CHARACTERS:,} characters. Is this the "
                    "right file?"
                )
        written = cls.parse(text, str(path))
        written.file, written.folder = path, path.absolute().parent
        return written

    @classmethod
    def parse(cls, text: str, name: str) -> Written:
        written = cls(None, name)
        try:
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            begun = error.context_mark.line + 1 if error.context_mark else line
            context = f", {error.context} from line {begun}" if begun != line else ""
            raise TextmineError(
                f"{name}, line {line}: not valid YAML: {error.problem}{context}. "
                "Indent with spaces, and put quotation marks around values that hold : # * or [."
            ) from None
        except (yaml.YAMLError, RecursionError) as error:
            cause = getattr(error, "reason", "it is nested too deeply")
            raise TextmineError(f"{name}: not valid YAML: {cause}.") from None
        written.values = written._plain(node, ()) if node else {}
        return written

    def override(self, setting: str) -> None:
        """Apply `key.key=value` from the command line. A path in it is relative to where we are."""
        dotted, equals, text = setting.partition("=")
        if not equals or not dotted or not isinstance(self.values, dict):
            raise TextmineError(f"--set {setting}: expected KEY=VALUE, as in model.beta=0.01.")
        # Signs alone, such as a separator, would be YAML's own.
        only_signs = re.fullmatch(r"""[^\w"'\[\]{}~]+|_\W+_""", text)
        value = text if only_signs else Written.parse(text, f"--set {dotted}").values
        self.set(dotted.strip(), value or None)
        self.overridden.append(tuple(dotted.strip().split(".")))

    def set(self, dotted: str, value: Any) -> None:
        """Change the value at `key.key`. What held it is copied, since it may be shared."""
        *above, last = dotted.split(".")
        values = self.values = dict(self.values)
        for name in above:
            inner = values.get(name)
            if isinstance(inner, list):
                raise TextmineError(f"{dotted}: {name} is a list. Set the whole of it.")
            if inner and not isinstance(inner, Mapping):
                inner = {"path" if name == "ontology" else "name": inner}
            values[name] = dict(inner or {})
            values = values[name]
        values[last] = value

    def path(self, key: Key, value: str | Path) -> Path:
        if str(value) == "-":
            return Path("-")  # Standard input.
        if "\0" in str(value):
            raise self.error(key, "a path cannot hold a null character.")
        if key[0] == "data" and "://" in str(value):
            return locate(value)
        folder = Path.cwd() if self._is_overridden(key) else self.folder
        path, windows = (
            folder / os.path.expanduser(v) for v in (value, str(value).replace("\\", "/"))
        )
        return path if os.path.exists(path) else windows

    def _is_overridden(self, key: Key) -> bool:
        return any(key[: len(overridden)] == overridden for overridden in self.overridden)

    def error(self, key: Key, message: str) -> TextmineError:
        """An error that names the file, the line and the key."""
        line = next(
            (self.lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in self.lines), 0
        )
        place = f"{self.name}, line {line}" if line else self.name
        place = "--set" if self._is_overridden(key) else place
        dotted = ".".join(part for part in key if isinstance(part, str))
        return TextmineError(f"{place}: {dotted}: {message}" if dotted else f"{place}: {message}")

    def _plain(self, node: yaml.Node, key: Key) -> Any:
        self.lines.setdefault(key, node.start_mark.line + 1)
        if len(self.lines) > RECIPE_VALUES or len(key) > RECIPE_LEVELS:
            raise self.error(
                key[:1],
                f"with its aliases written out, the recipe has over {RECIPE_VALUES:,} values or "
                f"over {RECIPE_LEVELS} levels. Keep long lists of words in files.",
            )
        if isinstance(node, yaml.ScalarNode):
            if node.style is not None:
                return node.value
            return None if node.value in _NOTHING else _CURLY_QUOTED.sub(r"\1", node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*key, i)) for i, item in enumerate(node.value)]
        values: dict[str, Any] = {}
        for name_node, value in node.value:
            name = name_node.value if isinstance(name_node, yaml.ScalarNode) else "?"
            earlier = self.lines.get((*key, name))
            self.lines[*key, name] = name_node.start_mark.line + 1
            if name in values:
                raise self.error((*key, name), f"already given on line {earlier}. Remove one.")
            values[name] = self._plain(value, (*key, name))
        merged = values.pop("<<") if isinstance(values.get("<<"), dict) else {}
        return merged | values
