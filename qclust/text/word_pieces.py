"""The tokenizers that split text into the word pieces of a pretrained model."""

from typing import Any

from tokenizers import Tokenizer


def piece_tokenizer(description: str) -> Any:
    """The tokenizer that this JSON describes. From version 1 of the library on, only a compiled one can encode."""
    tokenizer: Any = Tokenizer.from_str(description)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
