"""Asking about sockets without reading from them."""

import select
import socket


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
        return not connection.recv(1, socket.MSG_PEEK)
    except ConnectionError:
        return True
