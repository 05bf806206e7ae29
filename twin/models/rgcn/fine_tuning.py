"""The paper's text encoder: a transformer fine-tuned with the network. It is slow without a GPU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from twin.models.rgcn.encoder import TextEncoder

_BATCH_SIZE = 64


class TunedTextEncoder(TextEncoder):
    """In each step a random few of the thousands of chunks carry gradients, and the rest come from the cache."""

    def __init__(self, model_name: str) -> None:
        transformer = AutoModel.from_pretrained(model_name)
        super().__init__(f"{model_name} tuned", self._embed_without_gradients, transformer.config.hidden_size)
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._gradient_chunk_count = _BATCH_SIZE if self._device == "cuda" else 4
        self.transformer = transformer.to(self._device)
        self._tokenizer = AutoTokenizer.from_pretrained(model_name)

    def forward(self, texts: Sequence[str]) -> Tensor:
        vectors = super().forward(texts)
        if not self.training:
            return vectors
        rows = torch.randperm(len(texts))[: self._gradient_chunk_count]
        return vectors.index_copy(0, rows, self._embed_batch([texts[row] for row in rows]))

    def invalidate_cache(self) -> None:
        self._vectors.clear()

    @torch.no_grad()
    def _embed_without_gradients(self, texts: list[str]) -> np.ndarray:
        self.transformer.eval()
        batches = [self._embed_batch(texts[start : start + _BATCH_SIZE]) for start in range(0, len(texts), _BATCH_SIZE)]
        self.transformer.train(self.training)
        return torch.cat(batches).numpy()

    def _embed_batch(self, texts: list[str]) -> Tensor:
        tokens = self._tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        tokens = tokens.to(self._device)
        states = self.transformer(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
        return torch.nn.functional.normalize(states.sum(dim=1).float()).cpu()
