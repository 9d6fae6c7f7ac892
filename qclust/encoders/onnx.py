"""A transformer in an ONNX file, run by ONNX Runtime."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from qclust.text.word_pieces import piece_tokenizer


class OnnxEncoder:
    def __init__(self, model: Path, tokenizer: str, max_tokens: int, by_first_token: bool) -> None:
        """`tokenizer` is the text of a tokenizer.json. Unless `by_first_token`, a text's tokens are averaged."""
        truncation = {"direction": "Right", "max_length": max_tokens, "strategy": "LongestFirst", "stride": 0}
        self._tokenizer = piece_tokenizer(
            json.dumps(json.loads(tokenizer) | {"truncation": truncation, "padding": None})
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each core gets texts of its own instead, which is faster
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._pooled = slice(1 if by_first_token else None)

    def encode(self, texts: list[str]) -> list[np.ndarray]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(self._encode, texts))

    def _encode(self, text: str) -> np.ndarray:
        """One text at a time. A quantised model scales a batch as a whole, so its texts would change each other."""
        pieces = np.array([self._tokenizer.encode(text).ids], np.int64)
        known = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        return np.atleast_2d(output)[self._pooled].mean(axis=0)  # some files do their own pooling
