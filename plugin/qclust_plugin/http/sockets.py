"""Asking about sockets without reading from them."""

import select
import socket
import ssl

CLOSE_MILLISECONDS = 100  # that may pass between a TLS peer's last message and its close


def readable(connections: list[socket.socket], seconds: float | None) -> list[socket.socket]:
    """Those that have data or were closed by their peer, once there is one or the time is up."""
    poller = select.poll()
    for connection in connections:
        poller.register(connection, select.POLLIN)
    ready = dict(poller.poll(seconds and seconds * 1000))
    return [connection for connection in connections if connection.fileno() in ready]


def hung_up(connection: socket.socket) -> bool:
    """Whether a readable socket was closed by its peer."""
    try:
        if not socket.socket.recv(connection, 1, socket.MSG_PEEK):  # on the raw socket, since TLS can't peek
            return True
    except ConnectionError:
        return True
    # A TLS peer sends one last message before it closes, which looks like data. Linux's POLLRDHUP sees past it.
    poller = select.poll()
    poller.register(connection, getattr(select, "POLLRDHUP", 0))
    return isinstance(connection, ssl.SSLSocket) and bool(poller.poll(CLOSE_MILLISECONDS))
