"""Convert a Hugging Face model to the files that the local engine loads."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np


def build_converter(model: str) -> Callable[[Path], None]:
    """The cache keys a converted model on the code of the module that defines the returned function."""
    return lambda directory: _convert_model(model, directory)


def _convert_model(model: str, directory: Path) -> None:
    """Write the tokenizer, the stop tokens, and the int8 weights in `onnx/` or `ctranslate2/`."""
    import ctranslate2
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    from agents.engines.decoders import llama_graph

    tokenizer: Any = AutoTokenizer.from_pretrained(model)
    if llama_graph.is_convertible(AutoConfig.from_pretrained(model)):
        llama_graph.convert_model(AutoModelForCausalLM.from_pretrained(model), directory / "onnx")
    else:
        converter = ctranslate2.converters.TransformersConverter(model)
        converter.convert(str(directory / "ctranslate2"), quantization="int8_float32")
    tokenizer.save_pretrained(directory)
    token_texts = tokenizer.batch_decode([[i] for i in range(len(tokenizer))])
    stop_tokens = {
        "text": sorted({tokenizer.eos_token_id, *read_eos_token_ids(model)}),
        "line": [i for i, text in enumerate(token_texts) if "\n" in text],
    }
    (directory / "stop_tokens.json").write_text(json.dumps(stop_tokens))


def read_eos_token_ids(model: str) -> Iterator[int]:
    """In each configuration file, `eos_token_id` can be absent, one id or a list of ids."""
    from transformers.utils.hub import cached_file

    for name in ("config.json", "generation_config.json"):
        if path := cached_file(model, name, _raise_exceptions_for_missing_entries=False):
            declared = json.loads(Path(path).read_bytes()).get("eos_token_id")
            yield from [] if declared is None else np.ravel(declared).tolist()
