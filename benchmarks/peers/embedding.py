"""Embeddings from each CPU back end of sentence-transformers."""

import platform
from functools import partial
from tempfile import TemporaryDirectory

import torch
from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

from benchmarks.peers.timing import measure_rate


def measure_rates(model: str, texts: list[str]) -> dict[str, float]:
    """Texts a second, by back end."""
    encoders = {"PyTorch": SentenceTransformer(model), "ONNX": SentenceTransformer(model, backend="onnx")}
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        encoders["bfloat16"] = SentenceTransformer(model, model_kwargs={"dtype": torch.bfloat16})
    # The preset for VNNI is the fastest on any x86 CPU.
    preset = "arm64" if platform.machine() in ("arm64", "aarch64") else "avx512_vnni"
    with TemporaryDirectory() as directory:
        encoders["ONNX"].save_pretrained(directory)
        export_dynamic_quantized_onnx_model(encoders["ONNX"], preset, directory, file_suffix="int8")
        options = {"file_name": "onnx/model_int8.onnx"}
        encoders["ONNX int8"] = SentenceTransformer(directory, backend="onnx", model_kwargs=options)
        return {name: measure_rate(partial(encoder.encode, texts), len(texts)) for name, encoder in encoders.items()}
