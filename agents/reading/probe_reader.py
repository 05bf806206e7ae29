"""A reader on this machine's CPU: probes on the hidden states of a small model, in one forward pass."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from agents.engines.interface import EngineError
from agents.reading.hidden_states import KeyValueCache, TransformerLayers
from agents.reading.interface import Reading, Verdict
from agents.reading.kernel_probe import KernelProbe

DEFAULT_MODEL = "ibm-granite/granite-3.3-2b-instruct"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# By model: the weights file that holds the probed layers, and the probes that benchmarks/positions fits.
MODEL_FILES = {
    DEFAULT_MODEL: ("model-00001-of-00002.safetensors", "granite.npz"),
    SMALL_MODEL: ("model.safetensors", "smollm.npz"),
}
_PARTY_OPENING = "Where the parties in the U.S. Congress stand.\nProposal:"
_VERDICT_OPENING = "Would a supporter of the bill say yes or no to the question?\nQuestion:"

ArrayCache = Callable[[Any, Callable[[], np.ndarray]], np.ndarray]
"""(inputs, compute) -> the result of `compute`, cached by `inputs`."""


class ProbeReader:
    """`array_cache` stores the attention keys and values of the prompts' fixed openings, and none of a proposal."""

    def __init__(self, model: str, array_cache: ArrayCache = lambda inputs, compute: compute()) -> None:
        self.model, self._array_cache = model, array_cache
        self._keys_values: dict[int, KeyValueCache] = {}
        self.probe_path = Path(__file__).with_name(MODEL_FILES[model][1])

    def read_proposal(self, proposal: str, measures: Sequence[str]) -> Reading:
        layer_count, *arrays = np.load(self.probe_path).values()
        states = self.compute_states(self.build_prompts(proposal, measures), int(layer_count))
        return apply_probes(KernelProbe(*arrays[:5]), KernelProbe(*arrays[5:]), states)

    def build_prompts(self, proposal: str, measures: Sequence[str]) -> list[str]:
        return [build_party_prompt(proposal), *(build_verdict_prompt(proposal, measure) for measure in measures)]

    def compute_states(self, prompts: Sequence[str], layer_count: int) -> np.ndarray:
        """(prompt_count, hidden_size): the state of each prompt's last token after `layer_count` layers.

        Prefixes of the previous call's prompts are not computed again, such as the proposal in a second reading.
        """
        cache = {**self._load_openings(layer_count), **self._keys_values.get(layer_count, {})}
        states, keys_values = self._layers.compute_states(prompts, layer_count, cache)
        self._keys_values = {layer_count: keys_values}
        return states

    def _load_openings(self, layer_count: int) -> KeyValueCache:
        openings = [_PARTY_OPENING, _VERDICT_OPENING]
        prefixes = [prefix for opening in openings for prefix in self._layers.list_prefixes(opening)]

        def compute_keys_values() -> np.ndarray:
            _, keys_values = self._layers.compute_states(openings, layer_count, {})
            return np.stack([keys_values[prefix] for prefix in prefixes])

        # The path has the model's revision.
        inputs = [str(self._weights_path), layer_count]
        return dict(zip(prefixes, self._array_cache(inputs, compute_keys_values), strict=True))

    @cached_property
    def _layers(self) -> TransformerLayers:
        return TransformerLayers(self._weights_path)

    @cached_property
    def _weights_path(self) -> Path:
        return [self._download_file(name) for name in ("config.json", "tokenizer.json", MODEL_FILES[self.model][0])][-1]

    def _download_file(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        with suppress(FileNotFoundError):
            return Path(hf_hub_download(self.model, name, local_files_only=True))
        try:
            return Path(hf_hub_download(self.model, name))
        except Exception as error:  # the hub and its HTTP client raise different exception types
            raise EngineError(
                f"Cannot download {name} of the reader {self.model}: {str(error).strip().splitlines()[0]}\n"
                "Check your connection to huggingface.co and your free disk space, or choose another --reader."
            ) from error


def apply_probes(party_probe: KernelProbe, verdict_probe: KernelProbe, states: np.ndarray) -> Reading:
    """`states` has a row for the party prompt, then one per verdict prompt."""
    democrats, republicans, policy_logit = party_probe.predict_outputs(states[:1])[0]
    p_related, p_agrees = 1 / (1 + np.exp(-verdict_probe.predict_outputs(states[1:]))).T
    return Reading(
        (float(democrats.clip(-1, 1)), float(republicans.clip(-1, 1))),
        float(1 / (1 + np.exp(-policy_logit))),
        list(map(Verdict, (p_related * p_agrees).tolist(), (p_related * (1 - p_agrees)).tolist())),
    )


def build_party_prompt(proposal: str) -> str:
    return f"{_PARTY_OPENING} {proposal.rstrip('.')}\nSupported mostly by"


def build_verdict_prompt(proposal: str, measure: str) -> str:
    return f"{_VERDICT_OPENING} {proposal}\nBill: {measure}\nAnswer:"
