"""An encoder's published files: finding them, and what they say. No code among them is fetched."""

import hashlib
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from textmine import TextmineError

from .folders import cache_folder

DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_CONFIG, _POOLING, _MODULES = "config.json", "1_Pooling/config.json", "modules.json"
_LENGTHS, _PROMPTS = "sentence_bert_config.json", "config_sentence_transformers.json"
_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
_SETTINGS = [_CONFIG, _POOLING, _MODULES, _LENGTHS, _PROMPTS]
_FAMILIES = "bert", "xlm-roberta"
_PLAIN_MODULES = "Transformer", "Pooling", "Normalize"
_SHAPE = "num_hidden_layers", "num_attention_heads", "layer_norm_eps"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_USUAL_WINDOW = 256


class Checkpoint:
    """A folder with an encoder of a supported family."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.weights, self.tokenizer = folder / _WEIGHTS, folder / _TOKENIZER
        self.config = self._json(_CONFIG)
        self.pooling = self._checked_pooling()

    @classmethod
    def of(cls, name: str, folder: Path | None, revision: str | None) -> "Checkpoint":
        """From a folder, from the hub's cache, or else from the hub."""
        checkpoint = cls(name, folder or _snapshot(name, revision))
        for needed in (checkpoint.weights, checkpoint.tokenizer):
            if not needed.is_file():
                raise TextmineError(
                    f"The encoder {name} has no {needed.name}, the only form that is read. "
                    "If its download was cut short, run this again while online."
                )
        return checkpoint

    @property
    def first_position(self) -> int:
        """XLM-R numbers positions from after its padding token."""
        return self.config.get("pad_token_id", 1) + 1 if self.config["model_type"] != "bert" else 0

    @property
    def window(self) -> int:
        """The most tokens that it reads at once."""
        most = self.config["max_position_embeddings"] - self.first_position
        return min(self._json(_LENGTHS).get("max_seq_length") or _USUAL_WINDOW, most)

    @property
    def lower_case(self) -> bool:
        return bool(self._json(_LENGTHS).get("do_lower_case"))

    @property
    def prefix(self) -> str:
        """What its makers put before a text that is to be classified."""
        stated = self._json(_PROMPTS)
        prompts = stated.get("prompts") or {}
        if prompt := prompts.get("classification") or prompts.get(
            stated.get("default_prompt_name")
        ):
            return prompt
        # E5's files do not state theirs.
        return "query: " if re.search(r"(^|[-_/])e5[-_]", self.name.lower()) else ""

    @cached_property
    def digest(self) -> str:
        """Of all that decides a vector."""
        parts = [_remembered_digest(path) for path in (self.weights, self.tokenizer)]
        shape = [self.first_position, *map(self.config.get, _SHAPE)]
        whole = json.dumps([parts, shape, self.pooling, self.window, self.lower_case])
        return hashlib.sha256(whole.encode()).hexdigest()[:32]

    def _json(self, name: str) -> Any:
        path = self.folder / name
        try:
            return json.loads(path.read_bytes()) if path.is_file() else {}
        except ValueError:
            raise TextmineError(f"{path} is damaged. Fetch the encoder again.") from None

    def _checked_pooling(self) -> str:
        config, pooling = self.config, self._json(_POOLING)
        if not config:
            raise TextmineError(f"{self.name} is no encoder: it has no {_CONFIG}.")
        modes = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if on is True]
        modes = [mode for mode in modes if mode != "include_prompt"]
        mode = str(pooling.get("pooling_mode") or "+".join(modes) or "mean").partition("_token")
        modules = [module["type"].rpartition(".")[2] for module in self._json(_MODULES)]
        traits = {
            f"the family {config.get('model_type')}": config.get("model_type") in _FAMILIES,
            "code of its own": "auto_map" not in config,
            "relative positions": config.get("position_embedding_type", "absolute") == "absolute",
            f"the activation {config.get('hidden_act')}": config.get("hidden_act") == "gelu",
            f"the pooling {''.join(mode)}": mode[0] in ("mean", "cls") and "+" not in mode[2],
            "a layer after its pooling": all(module in _PLAIN_MODULES for module in modules),
        }
        if unsupported := [trait for trait, is_fine in traits.items() if not is_fine]:
            raise TextmineError(
                f"The encoder {self.name} is unsupported: it has {unsupported[0]}. Choose one of "
                "the BERT or XLM-R family, or `default`."
            )
        return mode[0]


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if not _HUB_NAME.fullmatch(name):
        raise TextmineError(
            f"The encoder {name} is no folder here. Give one, or `default`, or a name on the "
            "Hugging Face hub with its owner, such as intfloat/e5-small-v2."
        )
    try:
        # Another library may have cached the weights without the file that says how to pool.
        needed = _WEIGHTS, _TOKENIZER, _CONFIG, _POOLING
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in needed]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        # The settings come first, so that an unsupported encoder costs no large download.
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_SETTINGS))
        Checkpoint(name, folder)
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=[_WEIGHTS, _TOKENIZER])
        )
    except TextmineError:
        raise
    except Exception as error:  # The hub's client, HTTP and the disk each have their own.
        cause = (
            error.strerror if isinstance(error, OSError) and error.errno else type(error).__name__
        )
        raise TextmineError(
            f"The encoder {name} is no folder here, and cannot be fetched from the Hugging Face "
            f"hub ({cause}). Check its name, the connection, that HF_HUB_OFFLINE is not set, and "
            "for a private or gated one HF_TOKEN."
        ) from None


def _remembered_digest(path: Path) -> str:
    """Hashing the weights would add a second to every command."""
    status = path.stat()
    state = f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    memo = cache_folder() / f"{hashlib.sha256(state.encode()).hexdigest()[:32]}.sha256"
    if memo.is_file() and len(digest := memo.read_text()) == 64:
        return digest
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    memo.write_text(digest)
    return digest
