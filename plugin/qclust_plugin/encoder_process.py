"""The process that holds the sidecar's sentence encoder. `encoder.start` runs a small parent, which restarts it."""

import os
import sys
import threading
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection, Listener

from qclust import InputError
from qclust_plugin.clusterer import NICENESS, RESTART_SECONDS
from qclust_plugin.errors import as_http_error, log

BACKLOG = 1_024  # clustering processes that may wait while the model is loaded again


def supervise(model: str, address: str, parent: Connection) -> None:
    """The listener is this process's, so that callers queue for a restart and aren't refused."""
    os.nice(NICENESS)
    try:
        listener = Listener(address, backlog=BACKLOG)
    except OSError as error:
        return parent.send(f"Can't make the model's socket: {error}. Set TMPDIR to a short, writable path.")
    while True:
        server = get_context("fork").Process(target=_serve, args=(model, listener, parent))
        server.start()
        server.join()
        with suppress(OSError):  # the parent hears this only if it is still waiting for the model
            parent.send(f"The model [{model}] ended its process as it loaded. Check the memory, or choose another.")
        if parent.poll(RESTART_SECONDS):  # the parent sends nothing, so it has gone
            os._exit(0)  # an ordinary exit would try to remove the socket, which went with the parent's folder
        log.error("The model's process ended with %s, and is starting again", server.exitcode)


def _serve(model: str, listener: Listener, parent: Connection) -> None:
    from qclust.encoders.loading import encoder_of

    def end_with_parent() -> None:
        parent.poll(None)
        os._exit(0)

    def answer(connection: Connection) -> None:
        with connection, suppress(EOFError, ConnectionError):  # the caller's time was up
            texts = connection.recv()
            try:
                embeddings = encoder.encode(texts)
            except Exception as error:
                as_http_error(error)  # logs it without its message, which may quote a document
            else:
                connection.send(embeddings)

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        encoder = encoder_of(model)
    except InputError as error:
        return parent.send(str(error))
    parent.send(None)
    while True:
        threading.Thread(target=answer, args=(listener.accept(),), daemon=True).start()


if __name__ == "__main__":
    supervise(sys.argv[1], sys.argv[2], Connection(int(sys.argv[3])))
