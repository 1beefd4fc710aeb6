"""From published weights to CTranslate2's, in eight bits. It is done once for each encoder."""

import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from textmine import Array, TextmineError

from .checkpoint import Checkpoint
from .folders import cache_folder

_ROWS_AT_ONCE = 8192
"""The table of tokens is most of a multilingual encoder, and is never held in full precision."""
_LARGEST = 127


def converted(checkpoint: Checkpoint) -> Path:
    from ctranslate2 import __version__
    from safetensors import SafetensorError

    target = cache_folder() / f"encoder-{checkpoint.digest}-{__version__.partition('.')[0]}"
    if target.is_dir():
        return target
    draft = Path(mkdtemp(".part", dir=target.parent))
    try:
        spec = _spec(checkpoint)
        spec.validate()
        spec.optimize()
        spec.save(str(draft))
        draft.rename(target)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise TextmineError(
            f"The weights of the encoder {checkpoint.name} cannot be read ({error}). If "
            f"{checkpoint.weights} is damaged, delete it."
        ) from None
    except OSError:
        if not target.is_dir():  # Another process may have been quicker.
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return target


class _Weights:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._opened() as file:
            (first,) = [
                n for n in list(file.keys()) if n.endswith("embeddings.word_embeddings.weight")
            ]
            self._prefix = first.removesuffix("embeddings.word_embeddings.weight")

    def _opened(self) -> Any:
        """Afresh for each part, or all of the mapped file would count as memory."""
        from safetensors import safe_open

        return safe_open(self._path, "numpy")

    def __getitem__(self, name: str) -> Array:
        with self._opened() as file:
            if self._prefix + name not in list(file.keys()):  # As the first BERT named them.
                name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
            return file.get_tensor(self._prefix + name).astype(np.float32)

    def quantize(self, spec: Any, *names: str) -> None:
        """Fill in some matrices, one under the other, with a scale for each row."""
        rows, scales = [], []
        for name in names:
            with self._opened() as file:
                height = file.get_slice(self._prefix + name).get_shape()[0]
            for start in range(0, height, _ROWS_AT_ONCE):
                with self._opened() as file:
                    part = file.get_slice(self._prefix + name)[
                        start : min(start + _ROWS_AT_ONCE, height)
                    ]
                largest = abs(part := part.astype(np.float32)).max(axis=1)
                scales.append(_LARGEST / np.where(largest > 0, largest, _LARGEST))
                rows.append(np.rint(part * scales[-1][:, None]).astype(np.int8))
        spec.weight, spec.weight_scale = np.vstack(rows), np.concatenate(scales).astype(np.float32)

    def linear(self, spec: Any, *names: str) -> None:
        self.quantize(spec, *(f"{name}.weight" for name in names))
        spec.bias = np.concatenate([self[f"{name}.bias"] for name in names])

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.LayerNorm.weight"], self[f"{name}.LayerNorm.bias"]


def _spec(checkpoint: Checkpoint) -> Any:
    from ctranslate2 import specs

    config, weights = checkpoint.config, _Weights(checkpoint.weights)
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    weights.quantize(encoder.embeddings[0], "embeddings.word_embeddings.weight")
    # Every token is of the first segment, so that one's embedding goes with the positions'.
    positions = weights["embeddings.position_embeddings.weight"][checkpoint.first_position :]
    encoder.position_encodings.encodings = (
        positions + weights["embeddings.token_type_embeddings.weight"][0]
    )
    weights.norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.linear(attention.linear[0], *projections)
        weights.linear(attention.linear[1], f"{name}.attention.output.dense")
        weights.norm(attention.layer_norm, f"{name}.attention.output")
        weights.linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        weights.linear(layer.ffn.linear_1, f"{name}.output.dense")
        weights.norm(layer.ffn.layer_norm, f"{name}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    spec.register_vocabulary(list(map(str, range(spec.get_vocabulary_size()))))  # It is given ids.
    return spec
