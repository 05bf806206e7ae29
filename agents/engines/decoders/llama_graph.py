"""Convert a Llama model to an ONNX graph with int8 matrix products and an in-place key-value cache.

A few channels of a Llama's hidden state are far larger than the rest, which int8 cannot represent. The hidden state is
therefore rotated by an orthogonal matrix that is folded into the weights (Ashkboos et al., "QuaRot", 2024). That leaves
the model's function unchanged, and makes each normalized state nearly Gaussian, so one fixed scale quantizes it.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# With 8-bit weights, the sum of two products can overflow the 16 bits that x86 CPUs without VNNI use for it.
_MAX_WEIGHT = 63
_MAX_NORMALIZED_STATE = 4.0
_CONTRIB_OPERATORS = {"GroupQueryAttention", "MatMulIntegerToFloat", "QuickGelu"}


def is_convertible(config: Any) -> bool:
    return (
        config.model_type == "llama" and config.hidden_act == "silu" and not (config.attention_bias or config.mlp_bias)
    )


def convert_model(model: Any, directory: Path) -> None:
    """Write `model`, a `LlamaForCausalLM`, to `directory`.

    The inputs are `token_ids` (rows, new tokens), `last_positions` (rows), `max_length`, and `past_N` for each layer's
    keys and then values. The outputs are `logits` (rows, 1, vocabulary) for the last token, and `present_N`.
    """
    config, graph = model.config, _LlamaGraph(model)
    cache_indices = range(2 * config.num_hidden_layers)
    cache_shape = ["rows", config.num_key_value_heads, "capacity", config.head_dim]
    inputs = [
        helper.make_tensor_value_info("token_ids", TensorProto.INT64, ["rows", "tokens"]),
        helper.make_tensor_value_info("last_positions", TensorProto.INT32, ["rows"]),
        helper.make_tensor_value_info("max_length", TensorProto.INT32, []),
        *(helper.make_tensor_value_info(f"past_{i}", TensorProto.FLOAT, cache_shape) for i in cache_indices),
    ]
    names = ["logits", *(f"present_{i}" for i in cache_indices)]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    proto = helper.make_model(helper.make_graph(graph.nodes, "llama", inputs, outputs), opset_imports=opsets)
    proto.ir_version = 10
    while graph.constants:
        proto.graph.initializer.append(numpy_helper.from_array(*graph.constants.popitem()[::-1]))
    directory.mkdir()
    onnx.save(proto, directory / "model.onnx", save_as_external_data=True, location="weights")
    (directory / "metadata.json").write_text(json.dumps({"context_length": config.max_position_embeddings}))


class _LlamaGraph:
    def __init__(self, model: Any) -> None:
        import torch

        self.nodes, self.constants, self._config = list[onnx.NodeProto](), dict[str, np.ndarray](), model.config
        size = model.config.hidden_size
        self._rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0].astype(np.float32)
        positions = torch.arange(model.config.max_position_embeddings)[None]
        self._rotary_tables = [
            self._add_constant(table[0, :, : model.config.head_dim // 2].numpy())
            for table in model.model.rotary_emb(torch.zeros(1), positions)
        ]
        embeddings = (_read_weights(model.model.embed_tokens) @ self._rotation).astype(np.float16)
        state = self._add_node("Cast", self._add_node("Gather", embeddings, "token_ids"), to=TensorProto.FLOAT)
        for index, layer in enumerate(model.model.layers):
            state = self._add_node("Add", state, self._add_attention(state, layer, index))
            if layer is model.model.layers[-1]:
                state = self._add_node("Gather", state, np.array([-1]), axis=1)
            state = self._add_node("Add", state, self._add_feed_forward(state, layer))
        # Subtracting the mean row shifts all logits equally, and leaves smaller weights to quantize.
        head = _read_weights(model.lm_head)
        logits = self._add_input_projection(self._add_normalization(state), model.model.norm, head - head.mean(axis=0))
        self.nodes.append(helper.make_node("Identity", [logits], ["logits"]))

    def _add_attention(self, state: str, layer: Any, index: int) -> str:
        attention, cache_indices = layer.self_attn, (2 * index, 2 * index + 1)
        weights = np.vstack([_read_weights(part) for part in (attention.q_proj, attention.k_proj, attention.v_proj)])
        mixed = self._add_node(
            "GroupQueryAttention",
            self._add_input_projection(self._add_normalization(state), layer.input_layernorm, weights),
            *("", "", *(f"past_{i}" for i in cache_indices), "last_positions", "max_length", *self._rotary_tables),
            num_heads=self._config.num_attention_heads,
            kv_num_heads=self._config.num_key_value_heads,
            do_rotary=1,
        )
        self.nodes[-1].output.extend(f"present_{i}" for i in cache_indices)
        return self._add_output_projection(mixed, _read_weights(attention.o_proj))

    def _add_feed_forward(self, state: str, layer: Any) -> str:
        quantized = self._add_normalization(state)
        gate, up = (
            self._add_input_projection(quantized, layer.post_attention_layernorm, _read_weights(part))
            for part in (layer.mlp.gate_proj, layer.mlp.up_proj)
        )
        activations = self._add_node("Mul", self._add_node("QuickGelu", gate, alpha=1.0), up)  # alpha=1 is SiLU
        return self._add_output_projection(activations, _read_weights(layer.mlp.down_proj))

    def _add_normalization(self, state: str) -> str:
        """RMS normalization without its weights, quantized."""
        ones = np.ones(self._config.hidden_size, np.float32)
        normalized = self._add_node("SimplifiedLayerNormalization", state, ones, epsilon=self._config.rms_norm_eps)
        return self._add_node("QuantizeLinear", normalized, *_get_quantization(_MAX_NORMALIZED_STATE))

    def _add_input_projection(self, quantized: str, norm: Any, weights: np.ndarray) -> str:
        """A projection of the normalized state, with the weights of `norm` and the inverse rotation folded in."""
        return self._add_product(quantized, _MAX_NORMALIZED_STATE, (weights * _read_weights(norm)) @ self._rotation)

    def _add_output_projection(self, values: str, weights: np.ndarray) -> str:
        """A projection to the rotated state. `values` have outliers, so each token gets its own scale."""
        maxima = self._add_node("ReduceMax", self._add_node("Abs", values), np.array([-1]))
        scaled = self._add_node("Mul", values, self._add_node("Reciprocal", maxima))
        quantized = self._add_node("QuantizeLinear", scaled, *_get_quantization(1))
        return self._add_node("Mul", self._add_product(quantized, 1, self._rotation.T @ weights), maxima)

    def _add_product(self, quantized: str, max_value: float, weights: np.ndarray) -> str:
        """`weights` is (outputs, inputs), and gets a scale for each output."""
        scales = np.abs(weights).max(axis=1).clip(min=1e-12) / _MAX_WEIGHT
        scale, zero_point = _get_quantization(max_value)
        integers = np.rint(weights.T / scales).astype(np.int8)
        return self._add_node("MatMulIntegerToFloat", quantized, integers, scale, scales, zero_point)

    def _add_node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Append a node, and return the name of its output. An array in `inputs` becomes a constant."""
        names = [value if isinstance(value, str) else self._add_constant(value) for value in inputs]
        output, domain = f"{operator}_{len(self.nodes)}", "com.microsoft" if operator in _CONTRIB_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _add_constant(self, value: np.ndarray) -> str:
        self.constants[name := f"constant_{len(self.constants)}"] = value
        return name


def _read_weights(module: Any) -> np.ndarray:
    return module.weight.detach().float().numpy()


def _get_quantization(max_value: float) -> tuple[np.ndarray, np.ndarray]:
    """The scale and zero point that map [-max_value, max_value] to uint8."""
    return np.array(max_value / 127, np.float32), np.array(128, np.uint8)
