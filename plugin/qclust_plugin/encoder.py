"""The sidecar's sentence encoder, as the other processes see it.

It runs in one process for all workers. So the model is in memory once, every worker gains from one cache, and the
embeddings that a search has paid for outlive a clustering process that is killed.
"""

import os
import subprocess
import sys
from multiprocessing.connection import Client, Connection, Pipe
from typing import Any

from qclust import InputError, Options

ADDRESS = "_QCLUST_ENCODER"  # the variable through which workers and clustering processes inherit the socket's path


def start(model: str, folder: str) -> Connection:
    """Start the process, with its socket in a private `folder`, and wait until it has loaded the model.

    It ends when the connection that this returns is closed.
    """
    address, (ours, theirs) = os.path.join(folder, "encoder"), Pipe()
    with theirs:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "qclust_plugin.encoder_process", model, address, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            process_group=0,  # out of reach of Ctrl-C, so that running searches drain
        )
    if refusal := ours.recv():
        ours.close()
        raise InputError(refusal)
    os.environ[ADDRESS] = address
    return ours


class RemoteEncoder:
    def encode(self, texts: list[str]) -> Any:
        with Client(os.environ[ADDRESS]) as connection:
            connection.send(texts)
            return connection.recv()


def problem() -> str | None:
    """Why the model can't be reached, if there is one and it can't."""
    try:
        if served():
            Client(os.environ[ADDRESS]).close()
    except OSError:
        return "The model's process has been killed, and can't restart itself. Restart qclust."
    return None


def served() -> RemoteEncoder | None:
    return RemoteEncoder() if ADDRESS in os.environ else None


def chosen(wanted: object, options: Options) -> RemoteEncoder | None:
    """The encoder for a request's `model` option. Unless it says, the model is used wherever it can be."""
    if wanted is None:
        wanted = served() is not None and options.metric == "cosine" and not options.vector_field
    if not isinstance(wanted, bool):
        raise InputError("Over HTTP, option [model] is true or false. The operator chooses it: qclust serve --model.")
    if wanted and not served():
        raise InputError("This sidecar has no [model]. Remove the option, or start it with --model english.")
    return served() if wanted else None
