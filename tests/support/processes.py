"""The machine's living processes, as Linux lists them."""

from contextlib import suppress
from pathlib import Path

import pytest


def processes():
    """Each one's parent and command line, by its id."""
    if not Path("/proc/self").exists():
        pytest.skip("Listing processes needs Linux")
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it ended meanwhile
            state, parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                found[int(folder.name)] = int(parent), (folder / "cmdline").read_text(errors="replace")
    return found


def children(pid):
    return [child for child, (parent, _) in processes().items() if parent == pid]


def commands_naming(path):
    return [command for _, command in processes().values() if str(path) in command]
