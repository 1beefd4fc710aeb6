"""From texts to the states of their tokens, and from those to vectors."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from textmine import Array, TextmineError
from textmine.toolkit import map_ordered, unit, workers

from .checkpoint import Checkpoint
from .conversion import converted

_BATCH_TOKENS = 384
"""More no longer fit the processor's cache."""
_CHARACTERS_PER_TOKEN = 12
"""At most, in any usual text. No more than this is tokenized for a window."""

_WIDE = {"AVX512_SKX", "X86_V4"}

_loaded: dict[tuple[int, str], "Network"] = {}
"""By process too, since a forked one lacks the threads that run it."""
_loading = Lock()


class Window(NamedTuple):
    """As much of a text as is read at once."""

    text: int
    ids: list[int]
    spans: list[tuple[int, int]]
    """Of each token in the text; empty for those that the encoder adds."""


class Network:
    def __init__(self, checkpoint: Checkpoint) -> None:
        # CTranslate2 leaves these instructions unused unless it is told. They save a quarter.
        if _WIDE.intersection(np.show_config("dicts")["SIMD Extensions"].get("found") or ()):
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
        from ctranslate2 import Encoder
        from tokenizers import Tokenizer

        self._checkpoint = checkpoint
        self._window, self._lower_case = checkpoint.window, checkpoint.lower_case
        folder = converted(checkpoint)
        try:
            self._tokenizer = Tokenizer.from_file(str(checkpoint.tokenizer))
            self._model = Encoder(
                str(folder), compute_type="int8", inter_threads=workers(), intra_threads=1
            )
        except Exception as error:  # Neither library has a class of its own.
            raise TextmineError(
                f"The encoder {checkpoint.name} cannot be loaded ({error}). Delete {folder}, or "
                "fetch it again."
            ) from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._window)

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "Network":
        key = os.getpid(), checkpoint.digest
        with _loading:
            if key not in _loaded:
                _loaded[key] = cls(checkpoint)
            return _loaded[key]

    def vectors(self, texts: Sequence[str], prefix: str, most_windows: int) -> Array:
        """At length 1. Each window counts by its number of tokens."""
        windows = [
            w for n, text in enumerate(texts) for w in self._windows(n, text, prefix, most_windows)
        ]
        pooled = np.empty((len(windows), self._checkpoint.config["hidden_size"]), np.float32)

        def pool(places: list[int]) -> None:
            pooled[places] = self._pooled(self._states([windows[place] for place in places]))

        for _ in map_ordered(pool, _batches(windows)):
            pass
        sums = np.zeros((len(texts), pooled.shape[1]), np.float32)
        np.add.at(sums, [window.text for window in windows], pooled)
        return unit(sums)

    def without(
        self, text: str, gaps: Sequence[Sequence[tuple[int, int]]], prefix: str, most_windows: int
    ) -> Array:
        """The text's vector without the tokens in each list of spans, from one reading of it.

        The other tokens keep what they took in from those, so the change is less than a new
        reading's, and points the same way.
        """
        windows = list(self._windows(0, text, prefix, most_windows))
        states = [self._states([window]) for window in windows]
        whole = np.sum([self._pooled(each)[0] for each in states], axis=0)
        tokens = np.vstack([each[0] for each in states])
        starts, ends = np.array([span for window in windows for span in window.spans]).T
        gone = np.zeros((len(gaps), len(tokens)), np.float32)
        for row, spans in enumerate(gaps):
            for start, end in spans:
                gone[row, (starts < end) & (ends > start)] = 1
        return unit(whole - gone @ (tokens - tokens.mean(axis=0)) / _kept_share(gone))

    def _windows(self, number: int, text: str, prefix: str, most: int) -> Iterator[Window]:
        """The opening, which says most, and then parts spread over the rest."""
        first = self._window_at(number, text, 0, prefix)
        yield first
        read = max(end for _, end in first.spans)
        if len(first.ids) < self._window or not read:
            return
        count = min(most - 1, (len(text) - read) // read)
        for part in range(count):
            yield self._window_at(number, text, read + part * (len(text) - read) // count, prefix)

    def _window_at(self, number: int, text: str, start: int, prefix: str) -> Window:
        piece = text[start : start + _CHARACTERS_PER_TOKEN * self._window]
        piece = piece.encode(errors="replace").decode()  # It takes no half of a surrogate pair.
        encoded = self._tokenizer.encode(prefix + (piece.lower() if self._lower_case else piece))
        shift = start - len(prefix)
        spans = [(a + shift, b + shift) if b > len(prefix) else (0, 0) for a, b in encoded.offsets]
        return Window(number, encoded.ids, spans)

    def _states(self, windows: list[Window]) -> Array:
        """Windows by tokens by dimensions."""
        output: Any = self._model.forward_batch([window.ids for window in windows])
        return np.array(output.last_hidden_state)

    def _pooled(self, states: Array) -> Array:
        """Times the number of tokens."""
        return (
            states.sum(axis=1)
            if self._checkpoint.pooling == "mean"
            else states[:, 0] * states.shape[1]
        )


def _kept_share(gone: Array) -> Array:
    return np.maximum(1 - gone.mean(axis=1, keepdims=True), 1 / gone.shape[1])


def _batches(windows: list[Window]) -> Iterator[list[int]]:
    """Of equally long windows. Padding would cost time, and let a batch change its vectors."""
    by_length = defaultdict(list)
    for place, window in enumerate(windows):
        by_length[len(window.ids)].append(place)
    for length, places in sorted(by_length.items(), reverse=True):
        size = max(_BATCH_TOKENS // length, 1)
        yield from (places[start : start + size] for start in range(0, len(places), size))
