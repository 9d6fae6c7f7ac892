"""Generated dirty records, for kinds that no public set here covers. They are no substitute for real ones."""

import random
import re
import string

SYLLABLES = [a + b + c for a in "bdfghjklmnprstvwz" for b in "aeiou" for c in ["", "", "n", "r", "l", "s", "ck"]]
FIRST_NAMES = "James Mary Robert Patricia John Jennifer Michael Linda David Elizabeth William Susan Maria Wei Ahmed"
STREETS = {"Street": "St", "Avenue": "Ave", "Road": "Rd", "Drive": "Dr", "Lane": "Ln"}
GOODS = "digital camera,cordless phone,LCD television,laser printer,wireless router,microwave oven,car stereo,blender"
FEATURES = "stainless steel,energy saving,remote control,compact,high speed,2-year warranty,refurbished,with stand,HD"
EVENTS = [
    "Failed password for invalid user {word} from {ip} port {n} ssh2",
    "Failed password for root from {ip} port {n} ssh2",
    "Accepted publickey for {word} from {ip} port {n} ssh2",
    "Invalid user {word} from {ip}",
    "session opened for user {word} by (uid={n})",
    "session closed for user {word}",
    "Received disconnect from {ip}: Bye Bye [preauth]",
    "Connection closed by {ip} [preauth]",
    "reverse mapping checking getaddrinfo for {word}.{word}.net [{ip}] failed",
    "Could not open file /var/data/{word}/{hex}.tmp: permission denied",
    "Job {hex}-{hex} finished in {n} ms",
    "Job {hex}-{hex} failed after {n} attempts",
    "Cache miss for key {word}:{n}",
    "Worker {n} started",
    "Worker {n} stopped",
]


def people(entities: int, seed: int = 0) -> list[dict]:
    """Contacts with typing errors, initials, abbreviations and gaps."""
    rng = random.Random(seed)
    surnames, streets, cities = ([_word(rng) for _ in range(entities // share + 3)] for share in (3, 5, 40))
    rows = []
    for entity in range(entities):
        first, last = rng.choice(FIRST_NAMES.split()), rng.choice(surnames)
        street, kind = f"{rng.randint(1, 999)} {rng.choice(streets)}", rng.choice(list(STREETS))
        city, phone = rng.choice(cities), (rng.randint(201, 215), rng.randint(200, 999), rng.randint(1000, 9999))
        for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 5])):
            fields = {
                "name": rng.choice([f"{first} {last}", f"{first} {last}", f"{last}, {first}", f"{first[0]}. {last}"]),
                "address": f"{street} {rng.choice([kind, STREETS[kind]])}",
                "city": city,
                "phone": rng.choice(["({}) {}-{}", "{}-{}-{}", "{}{}{}"]).format(*phone),
            }
            rows.append({"entity": entity, "fields": {key: _soil(value, rng) for key, value in fields.items()}})
    return rng.sample(rows, len(rows))


def products(entities: int, seed: int = 0) -> list[dict]:
    """Shops' titles for goods that differ in little but their model number."""
    rng = random.Random(seed)
    brands = [_word(rng) for _ in range(entities // 30 + 2)]
    rows = []
    for entity in range(entities):
        brand, kind, colour = rng.choice(brands), rng.choice(GOODS.split(",")), rng.choice(["black", "white", "silver"])
        model = "".join(rng.choices(string.ascii_uppercase, k=3)), str(rng.randint(100, 9999))
        features, price = rng.sample(FEATURES.split(","), 3), rng.randint(20, 900)
        for _ in range(rng.choice([1, 1, 2, 2, 3, 4])):
            words = [rng.choice(["", "-", " "]).join(model), kind, *rng.sample([*features, colour], rng.randint(1, 3))]
            rng.shuffle(words)
            fields = {"title": _soil(" ".join([brand, *words]), rng, 0), "price": price + rng.choice([-0.01, 0, 4.95])}
            rows.append({"entity": entity, "fields": fields})
    return rng.sample(rows, len(rows))


def log_lines(count: int, seed: int = 0) -> list[dict]:
    """Events whose variable parts are words as well as numbers."""
    rng = random.Random(seed)
    words = [_word(rng).lower() for _ in range(60)]
    fillers = {
        "{word}": lambda: rng.choice(words),
        "{ip}": lambda: ".".join(str(rng.randrange(256)) for _ in range(4)),
        "{n}": lambda: str(rng.randrange(65_536)),
        "{hex}": lambda: rng.randbytes(4).hex(),
    }
    return [
        {"entity": event, "fields": {"message": re.sub(r"\{\w+\}", lambda slot: fillers[slot[0]](), event)}}
        for event in rng.choices(EVENTS, k=count)
    ]


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))).capitalize()


def _soil(text: str, rng: random.Random, missing: float = 0.07) -> str:
    if rng.random() < missing:
        return ""
    if rng.random() < 0.2:
        at = rng.randrange(len(text) - 1)
        slip = rng.choice([text[at + 1] + text[at], text[at + 1], rng.choice(string.ascii_lowercase) + text[at + 1]])
        text = text[:at] + slip + text[at + 2 :]
    return text.upper() if rng.random() < 0.1 else text
