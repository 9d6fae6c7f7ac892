"""The public data sets and scoring tools, which live outside the project."""

import gzip
import importlib.util
import json
from pathlib import Path
from types import ModuleType
from typing import Any


def read(shared: Path | str, name: str) -> list[dict[str, Any]]:
    """A set by its path under `data/`, such as "records/cora"."""
    with gzip.open(Path(shared, "data", f"{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def tool(shared: Path | str, name: str) -> ModuleType:
    """A module under `tools/`, such as "score"."""
    spec = importlib.util.spec_from_file_location(name, Path(shared, "tools", f"{name}.py"))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
