"""From the `model` option to an encoder. A model is downloaded only when a caller names it, and only once."""

import json
import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from qclust.encoders.embedding import CachingEncoder, Encoder
from qclust.errors import InputError

Model = str | os.PathLike[str] | Encoder

NAMED = {
    "english": "Xenova/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# The quantised files come first, being over twice as fast and as good.
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"
MAX_TOKENS = 128  # of a text; the small models were trained on no more


class _Named(CachingEncoder):
    """It is pickled as its name, so that a profile can go to another process."""

    def __init__(self, name: str, encoder: Encoder) -> None:
        super().__init__(encoder)
        self._name = name

    def __reduce__(self) -> tuple:
        return encoder_of, (self._name,)


def encoder_of(model: object) -> Encoder:
    if isinstance(model, str | os.PathLike):
        return _load(os.fspath(model))
    if not isinstance(model, Encoder):
        raise InputError(
            f"Option [model] can't be {repr(model)[:80]}. "
            "Give english, multilingual, a hub name, a folder, or an object with an encode method."
        )
    return model


@lru_cache(2)
def _load(name: str) -> Encoder:
    if not (find_spec("onnxruntime") and find_spec("huggingface_hub")):
        raise InputError("Option [model] needs ONNX Runtime and the hub's client: pip install 'qclust[models]'")
    source = NAMED.get(name.lower()) or os.path.expanduser(name)
    folder = Path(source) if os.path.isdir(source) else _download(source)
    onnx = folder and next((folder / file for file in ONNX_FILES if (folder / file).exists()), None)
    if not (onnx or find_spec("sentence_transformers")):
        raise InputError(f"Model [{name}] has no ONNX file, so it needs more: pip install sentence-transformers")
    try:
        encoder = _with_onnx(folder, onnx) if folder and onnx else _with_torch(source)
        encoder.encode(["A trial."])
    except Exception as error:  # each library has errors of its own for a file that it can't use
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"Can't run the model [{name}]: {cause}. Give a sentence encoder, such as english.") from error
    return _Named(name, encoder)


def _download(repository: str) -> Path | None:
    """The folder that has a repository's ONNX file, or None if it has no such file."""
    import huggingface_hub as hub

    def is_cached(file: str) -> bool:
        return isinstance(hub.try_to_load_from_cache(repository, file), str)

    fix = "Give english, multilingual, a folder, or a model's name on the Hugging Face hub, as in owner/model."
    if repository.count("/") != 1 or repository.startswith(("/", ".")):
        raise InputError(f"There is no model or folder [{repository}]. {fix}")
    try:
        if not (onnx := next(filter(is_cached, ONNX_FILES), None)):
            files = hub.list_repo_files(repository)
            if not (onnx := next(filter(files.__contains__, ONNX_FILES), None)):
                return None
            # The model itself comes last, so that an interrupted download is never taken for a whole one.
            for file in filter(files.__contains__, (TOKENIZER, POOLING, f"{onnx}_data", onnx)):
                hub.hf_hub_download(repository, file)
        return Path(hub.hf_hub_download(repository, onnx, local_files_only=True)).parents[onnx.count("/")]
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", 500)
        if status < 500 or isinstance(error, ValueError):
            raise InputError(f"The hub has no model [{repository}] that you may read. {fix}") from None
        if is_cached("modules.json"):  # sentence-transformers has fetched it before
            return None
        raise InputError(
            f"Can't download the model [{repository}]: {type(error).__name__}. "
            "Check the network, or copy its files from the Hugging Face hub to a folder and give that."
        ) from None


def _with_onnx(folder: Path, model: Path) -> Encoder:
    from qclust.encoders.onnx import OnnxEncoder

    pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
    by_first_token = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return OnnxEncoder(model, (folder / TOKENIZER).read_text("utf-8"), MAX_TOKENS, by_first_token)


def _with_torch(source: str) -> Encoder:
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(source)
    encoder.max_seq_length = min(encoder.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    return encoder
