"""The first layers of a Llama or Granite model in NumPy, for the hidden state at the end of a prompt.

The weights are memory-mapped and converted to float32 one block at a time. A question therefore needs neither the
seconds that torch takes to import nor the memory of a float32 model, and int8 would distort the states. Matrix
products take over 90% of the time, so the cost of a pass is proportional to the number of tokens that it computes.
"""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

Prefix = tuple[int, ...]
"""Token IDs from the start of a prompt."""
KeyValueCache = Mapping[Prefix, np.ndarray]
"""The attention keys and values of each prefix's last token: (layer_count, 2, key_head_count, head_size)."""
_BlockFunction = Callable[[slice], np.ndarray]
_MAX_BLOCK_ROWS = 512
_THREAD_COUNT = min(os.cpu_count() or 1, 16)


class TransformerLayers:
    """`weights_path` is a bfloat16 safetensors file, beside config.json and tokenizer.json."""

    def __init__(self, weights_path: Path) -> None:
        self._config = json.loads(weights_path.with_name("config.json").read_bytes())
        self._head_size = self._config["hidden_size"] // self._config["num_attention_heads"]
        self._tokenizer = Tokenizer.from_file(str(weights_path.with_name("tokenizer.json")))
        # The safetensors library cannot return bfloat16 to NumPy.
        content = np.asarray(np.memmap(weights_path, np.uint8, "r"))
        header_end = 8 + int(content[:8].view("<u8")[0])
        self._weights = {
            name: content[header_end:][slice(*entry["data_offsets"])].view("<u2").reshape(entry["shape"])
            for name, entry in json.loads(content[8:header_end].tobytes()).items()
            if "shape" in entry
        }

    def list_prefixes(self, prompt: str) -> list[Prefix]:
        """One prefix per token of `prompt`, shortest first."""
        token_ids = tuple(self._tokenizer.encode(prompt).ids)
        return [token_ids[: end + 1] for end in range(len(token_ids))]

    def compute_states(
        self, prompts: Sequence[str], layer_count: int, cache: KeyValueCache
    ) -> tuple[np.ndarray, KeyValueCache]:
        """Return the (prompt_count, hidden_size) states of each prompt's last token after `layer_count` layers, and
        the keys and values of all prefixes of `prompts`.

        A prefix is computed once if prompts share it, and not at all if it is in `cache`, unless it is a whole prompt.
        """
        prefix_lists = list(map(self.list_prefixes, prompts))
        last_prefixes = dict.fromkeys(prefixes[-1] for prefixes in prefix_lists)
        all_prefixes = dict.fromkeys(prefix for prefixes in prefix_lists for prefix in prefixes)
        # The rows are the prompts' last tokens, then the other tokens to compute, then the cached tokens.
        computed = last_prefixes | dict.fromkeys(prefix for prefix in all_prefixes if prefix not in cache)
        rows = {prefix: row for row, prefix in enumerate(computed | all_prefixes)}
        paths = [np.array([rows[prefix] for prefix in prefixes]) for prefixes in prefix_lists]
        shape = len(rows), layer_count, 2, self._config["num_key_value_heads"], self._head_size
        keys_values = np.empty(shape, np.float32)
        for prefix in rows.keys() - computed.keys():
            keys_values[rows[prefix]] = cache[prefix]

        frequencies = self._config["rope_theta"] ** (-np.arange(0, self._head_size, 2) / self._head_size)
        angles = np.outer([len(prefix) - 1 for prefix in computed], np.tile(frequencies, 2)).astype(np.float32)
        rotations = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        states = _convert_to_float32(self._weights["model.embed_tokens.weight"][[prefix[-1] for prefix in computed]])
        states *= self._config.get("embedding_multiplier", 1)
        # With BLAS's own threads, conversion, activations and attention would run on one core.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(_THREAD_COUNT) as pool:
            for index in range(layer_count):
                layer = _Layer(self._weights, f"model.layers.{index}", self._config, pool.map)
                output_count = len(last_prefixes if index == layer_count - 1 else computed)
                states = layer.transform_states(states, rotations, keys_values[:, index], paths, output_count)
        return states[[path[-1] for path in paths]], dict(zip(rows, keys_values, strict=True))


class _Layer:
    """The layer whose `weights` start with `name`. `map_parallel` is the `map` of a thread pool."""

    def __init__(
        self,
        weights: Mapping[str, np.ndarray],
        name: str,
        config: Mapping[str, Any],
        map_parallel: Callable[..., Iterable[Any]],
    ) -> None:
        self._weights, self._name, self._config, self._map_parallel = weights, name, config, map_parallel

    def transform_states(
        self,
        states: np.ndarray,
        rotations: np.ndarray,
        keys_values: np.ndarray,
        paths: Sequence[np.ndarray],
        output_count: int,
    ) -> np.ndarray:
        """Fill the first `len(states)` rows of `keys_values`, and return the first `output_count` output states."""
        head_size, residual_scale = keys_values.shape[-1], self._config.get("residual_multiplier", 1)
        inputs = self._normalize_states(states, "input_layernorm")
        query, key, value = (
            self._project_states(inputs[:count], f"self_attn.{part}_proj").reshape(count, -1, head_size)
            for part, count in (("q", output_count), ("k", len(states)), ("v", len(states)))
        )
        keys_values[: len(states), 0], keys_values[: len(states), 1] = _rotate_heads(key, rotations), value
        query = _rotate_heads(query, rotations) * self._config.get("attention_multiplier", head_size**-0.5)
        mixed = self._apply_attention(query, keys_values, paths)
        states = states[:output_count] + residual_scale * self._project_states(mixed, "self_attn.o_proj")
        activations = self._compute_activations(self._normalize_states(states, "post_attention_layernorm"))
        return states + residual_scale * self._project_states(activations, "mlp.down_proj")

    def _apply_attention(self, query: np.ndarray, keys_values: np.ndarray, paths: Sequence[np.ndarray]) -> np.ndarray:
        """Causal attention along each path of rows. `query` is (row_count, head_count, head_size)."""
        grouped_query = query.reshape(len(query), keys_values.shape[2], -1, query.shape[2])
        mixed = np.empty_like(grouped_query)
        path_indices = np.empty(len(keys_values), int)  # the one path that computes each row
        for index, path in enumerate(paths):
            path_indices[path] = index

        def attend_path(index: int) -> None:
            path = paths[index]
            positions = np.flatnonzero((path_indices[path] == index) & (path < len(query)))
            key, value = keys_values[path].transpose(1, 2, 0, 3)[:, :, None]
            scores = grouped_query[path[positions]].transpose(1, 2, 0, 3) @ key.swapaxes(2, 3)
            scores = np.where(np.arange(len(path)) <= positions[:, None], scores, -np.inf)
            weights = np.exp(scores - scores.max(axis=3, keepdims=True))
            mixed[path[positions]] = (weights @ value / weights.sum(axis=3, keepdims=True)).transpose(2, 0, 1, 3)

        list(self._map_parallel(attend_path, range(len(paths))))
        return mixed.reshape(len(mixed), -1)

    def _compute_activations(self, states: np.ndarray) -> np.ndarray:
        gate_weights, up_weights = (self._get_weights(f"mlp.{part}_proj") for part in ("gate", "up"))

        def activate_block(block: slice) -> np.ndarray:
            gate, up = (_convert_to_float32(weights[block]) @ states.T for weights in (gate_weights, up_weights))
            return up * gate / (1 + np.exp(-gate.clip(min=-80)))

        return self._join_blocks(activate_block, len(states), len(up_weights))

    def _project_states(self, states: np.ndarray, name: str) -> np.ndarray:
        weights = self._get_weights(name)
        # OpenBLAS is a tenth faster with the weights as the left operand.
        return self._join_blocks(
            lambda block: _convert_to_float32(weights[block]) @ states.T, len(states), len(weights)
        )

    def _join_blocks(self, compute_block: _BlockFunction, row_count: int, column_count: int) -> np.ndarray:
        """(row_count, column_count). `compute_block` returns the transpose of a slice of its columns."""
        output = np.empty((row_count, column_count), np.float32)
        block_size = min(_MAX_BLOCK_ROWS, -(-column_count // _THREAD_COUNT))

        def fill_block(start: int) -> None:
            block = slice(start, start + block_size)
            output[:, block] = compute_block(block).T

        list(self._map_parallel(fill_block, range(0, column_count, block_size)))
        return output

    def _normalize_states(self, states: np.ndarray, name: str) -> np.ndarray:
        scale = np.sqrt(np.square(states).mean(axis=1, keepdims=True) + self._config["rms_norm_eps"])
        return states / scale * _convert_to_float32(self._get_weights(name))

    def _get_weights(self, name: str) -> np.ndarray:
        return self._weights[f"{self._name}.{name}.weight"]


def _convert_to_float32(weights: np.ndarray) -> np.ndarray:
    """A bfloat16 is the high half of a float32."""
    return np.left_shift(weights, 16, dtype=np.uint32).view(np.float32)


def _rotate_heads(heads: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """`rotations` (row_count, 2, head_size) has the cosines and sines for at least the rows of `heads`."""
    first, second = np.split(heads, 2, axis=2)
    cosines, sines = np.split(rotations[: len(heads)], 2, axis=1)
    return heads * cosines + np.concatenate([-second, first], axis=2) * sines
