"""What an operator sets for each index, in the file that `--index-config` names."""

import re
from collections.abc import Iterable

import msgspec

from qclust_index.engine import Json
from qclust_index.fields import matches

_BACKING_INDEX = re.compile(r"\.ds-(.+?)(?:-\d{4}\.\d\d\.\d\d)?-\d{6}")


class IndexRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    defaults: Json = {}
    allowed_fields: list[str] | None = None


class IndexConfig:
    """Rules by the name or pattern of an index, alias or data stream."""

    def __init__(self, rules: dict[str, IndexRules]) -> None:
        self._rules = rules

    def matching(self, indices: Iterable[str]) -> list[IndexRules]:
        """The rules for any of these indices, in the file's order."""
        if not self._rules:
            return []
        names = set(indices)
        names |= {name.rpartition(":")[2] for name in names}  # on a remote cluster
        names |= {stream[1] for name in names if (stream := _BACKING_INDEX.fullmatch(name))}
        return [rules for pattern, rules in self._rules.items() if any(matches(pattern, name) for name in names)]
