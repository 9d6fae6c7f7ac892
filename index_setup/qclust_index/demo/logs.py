"""A day in the logs of a shop that doesn't exist. Every line is generated, from a fixed seed."""

import random
from datetime import UTC, datetime, timedelta

DAY = datetime(2025, 3, 12, tzinfo=UTC)

USERS = ["admin", "alice", "bob", "deploy", "oracle", "postgres", "test7", "ubuntu"]
TABLES = ["carts", "orders", "prices", "stock"]

# Each event's number of lines, its service, its level and its message.
EVENTS = [
    (5_200, "web", "INFO", '"GET /items/{n} HTTP/1.1" 200 {n}'),
    (310, "web", "INFO", '"GET /items/{n} HTTP/1.1" 404 {n}'),
    (900, "web", "INFO", '"POST /cart/{id} HTTP/1.1" 201 {n}'),
    (14, "web", "ERROR", '"POST /cart/{id} HTTP/1.1" 502 {n}'),
    (1_700, "orders", "DEBUG", "Cache miss for {id}, loaded in {n} ms"),
    (1_100, "orders", "INFO", "Payment for order {id} succeeded after {n} ms"),
    (60, "orders", "WARN", "Payment for order {id} failed after {n} ms"),
    (9, "orders", "ERROR", "Could not save order {id}\njava.sql.SQLTimeoutException: after {n} ms\n\tat shop.Db.save"),
    (2, "orders", "ERROR", "Could not save order {id}\njava.lang.NullPointerException\n\tat shop.Order.total"),
    (1_200, "jobs", "INFO", "job_{n}_finished in {n} ms"),
    (25, "jobs", "INFO", "Worker {n} exited with code 0"),
    (3, "jobs", "ERROR", "Worker {n} exited with code 137"),
    (420, "db", "INFO", 'Vacuumed table "{table}": {n} rows removed'),
    (45, "db", "WARN", "Replica {ip} is {n} seconds behind"),
    (1, "db", "FATAL", "No space left on device /dev/sdb1"),
    (880, "sshd", "WARN", "Failed password for {user} from {ip}"),
    (131, "sshd", "INFO", "Accepted publickey for {user} from {ip}"),
]


class _Values(dict[str, object]):
    """A new value for each place in a message."""

    def __init__(self, draw: random.Random) -> None:
        self._draw = draw

    def __missing__(self, kind: str) -> object:
        draw = self._draw
        return {
            "n": draw.randrange(1, 5_000),
            "id": f"{draw.getrandbits(48):012x}",
            "ip": f"10.0.{draw.randrange(4)}.{draw.randrange(1, 255)}",
            "user": draw.choice(USERS),
            "table": draw.choice(TABLES),
        }[kind]


def logs() -> dict[str, dict[str, str]]:
    """The entries by id, in order of time."""
    draw = random.Random(0)
    events = [event for count, *event in EVENTS for _ in range(count)]
    draw.shuffle(events)
    return {
        str(number): {
            "@timestamp": (DAY + timedelta(seconds=86_400 * number // len(events))).isoformat(),
            "service": service,
            "pod": f"{service}-{draw.randrange(3)}",
            "level": level,
            "message": message.format_map(_Values(draw)),
        }
        for number, (service, level, message) in enumerate(events)
    }
