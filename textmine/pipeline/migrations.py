"""Bringing an older manifest up to today's format. Each component then migrates its own state."""

from typing import Any

from ..base.component import parts_named

FORMAT = 2

Node = dict[str, Any]

_CORE = "textmine"


def migrate(manifest: Node) -> None:
    """In place, one format at a time."""
    for step in [_from_format_1][manifest["format"] - 1 :]:
        step(manifest)


def _from_format_1(manifest: Node) -> None:
    """Format 1 had no featurizers, no versions, and parts without a plugin."""
    state = manifest["state"]
    members = {"terms": _featurizer("terms", {"vocabulary_": state.pop("vocabulary_")})}
    for name, grams in state.pop("characters_").items():
        members[name] = _featurizer(name, grams["state"])
    if matching := state.pop("keywords_"):
        by_stem = {
            f"{name}_": [[*keyword, "stem"] for keyword in matching[name]]
            for name in ("keywords", "excludes")
        }
        others = {"concepts_": matching["concepts"], "scattered_": False}
        members["keywords"] = _featurizer("keywords", by_stem | others)
    # Its terms and its keywords stay those that it was trained with.
    for option in ("negation", "emoji", "repair"):
        state["tokenizer_"]["options"].setdefault(option, False)
    if focus := manifest["recipe"].get("focus"):
        focus["stems"] = True
    state["featurizers_"] = {
        "$": "part",
        "name": "featurizers",
        "options": {},
        "state": {"members_": members, "listed_": []},
    }
    state.setdefault("concepts_", {})
    state["readers_"], state["reference_"] = {}, None
    _sign(state, _CORE)


def _featurizer(name: str, state: Node) -> Node:
    return {"$": "featurizer", "name": name, "plugin": _CORE, "options": {}, "state": state}


def _sign(node: Any, holder: str) -> None:
    """Give each component version 1, and each part its plugin: the holder's, if it has the part."""
    if isinstance(node, list):
        for item in node:
            if isinstance(item, list | dict):
                _sign(item, holder)
    elif isinstance(node, dict) and node.get("$") and "state" in node:
        node["version"] = 1
        if node["$"] == "part":
            plugins = list(parts_named(node["name"]))
            likeliest = [plugin for plugin in (holder, _CORE) if plugin in plugins]
            node["plugin"] = [*likeliest, *plugins, holder][0]
        plugin = node["plugin"]
        _sign(node["state"], plugin if plugin.endswith(".py") else plugin.partition(".")[0])
    elif isinstance(node, dict):
        _sign(list(node.values()), holder)
