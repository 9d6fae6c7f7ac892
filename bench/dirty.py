"""Generated dirty records, for kinds that no public set here covers. They are no substitute for real ones."""

import random
import string

SYLLABLES = [a + b + c for a in "bdfghjklmnprstvwz" for b in "aeiou" for c in ["", "", "n", "r", "l", "s", "ck"]]
FIRST_NAMES = "James Mary Robert Patricia John Jennifer Michael Linda David Elizabeth William Susan Maria Wei Ahmed"
STREETS = {"Street": "St", "Avenue": "Ave", "Road": "Rd", "Drive": "Dr", "Lane": "Ln"}
GOODS = "digital camera,cordless phone,LCD television,laser printer,wireless router,microwave oven,car stereo,blender"
FEATURES = "stainless steel,energy saving,remote control,compact,high speed,2-year warranty,refurbished,with stand,HD"
BLANKS = ["", "", "N/A", "Not provided", "keine Angabe", "see notes"]
VARIANTS = ["", "", "", "", "", "Pro", "Plus", "Max", "Mini", "S", "X", "XL", "Lite"]
NAME_STYLES = ["{0} {1}"] * 6 + ["{1}, {0}", "Dr {0} {1}", "{0} {2}. {1}"]
EMAILS = ["{first}.{last}@mail.example", "{first[0]}{last}@post.example", "{first}{n}@mail.example"]
# What a customer may share with another: as a relative, a colleague or a namesake.
TIES = [
    ["last", "street", "city", "zip"],
    ["last", "street", "city", "zip", "phone"],
    ["company", "phone", "city"],
    ["first", "last"],
]
STYLES = [
    "{author} {title}. {source}, {volume}({issue}):{pages}, {year}.",
    "{author} ({year}). {title}. {short} {volume}, {pages}.",
    "{author}: {title}. In {source} ({year})",
    '{author}, "{title}," {source}, vol. {volume}, no. {issue}, pp. {pages}, {year}',
    "{author} {title}. {source}, {year}.",
]
# Columns in which the copies of a record agree only by chance.
INCIDENTAL = {
    "since": lambda rng: f"{rng.randint(2015, 2025)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
    "status": lambda rng: rng.choice(["active", "active", "closed"]),
    "balance": lambda rng: f"{rng.uniform(0, 5_000):.2f}",
    "account": lambda rng: f"C{rng.randrange(10_000, 99_999)}",
    "reference": lambda rng: f"R-{rng.randrange(1_000, 3_000)}",
    "orders": lambda rng: str(rng.randrange(40)),
    "owner": lambda rng: rng.choice(["Sales North", "Sales South", "Web shop", "Trade fair"]),
}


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


def customers(entities: int, seed: int = 0) -> list[dict]:
    """A customer list in one of many layouts, with relatives at one home, colleagues on one phone, and namesakes."""
    rng = random.Random(seed)
    firsts = [*FIRST_NAMES.split(), *(_word(rng) for _ in range(100))]
    lasts, streets, cities = ([_word(rng) for _ in range(entities // share + 20)] for share in (2, 3, 100))
    optional = {"company": 0.3, "street": 0.8, "city": 0.7, "zip": 0.4, "phone": 0.7, "email": 0.6, "born": 0.25}
    columns = [name for name, share in optional.items() if rng.random() < share] or ["phone"]
    is_split, blank, missing = rng.random() < 0.4, rng.choice(BLANKS), rng.uniform(0, 0.3)
    copies, rows, person = [1] * rng.choice([1, 4, 20]) + [2, 2, 3, 4], [], dict[str, str]()
    for entity in range(entities):
        shared = rng.choice(TIES) if person and rng.random() < 0.25 else []
        person = {
            "first": rng.choice([name for name in rng.sample(firsts, 2) if name != person.get("first")]),
            "last": rng.choice(lasts),
            "company": f"{_word(rng)} {rng.choice(['Ltd', 'GmbH', 'Trading', 'and Sons'])}",
            "street": f"{rng.randint(1, 200)} {rng.choice(streets)} {rng.choice(list(STREETS))}",
            "city": rng.choice(cities[: rng.choice([3, None])]),
            "zip": str(rng.randint(10_000, 10_500)),
            "phone": f"0{rng.randint(20, 23)} {rng.randint(495, 499)} {rng.randint(1000, 9999)}",
            "born": f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        } | {key: person[key] for key in shared}
        emails = [style.format(**person, n=rng.randrange(100)).lower() for style in rng.sample(EMAILS, 2)]
        for _ in range(rng.choice(copies)):
            phone = rng.choice([person["phone"]] * 6 + [person["phone"].replace(" ", "")] * 3 + [_mobile(rng)])
            written = person | {"street": _abbreviated(person["street"], rng), "phone": phone}
            written["email"] = emails[rng.random() < 0.15]
            first = rng.choice([person["first"]] * 8 + [person["first"][:3], f"{person['first'][0]}."])
            name = rng.choice(NAME_STYLES).format(first, person["last"], rng.choice(string.ascii_uppercase))
            names = {"first_name": first, "last_name": person["last"]} if is_split else {"name": name}
            fields = {key: _soil(value, rng, 0) for key, value in names.items()}
            fields |= {key: _soil(written[key], rng, missing, 0.08) or blank for key in columns}
            rows.append({"entity": entity, "fields": fields})
    return rng.sample(rows, len(rows))


def addresses(entities: int, seed: int = 0) -> list[dict]:
    """The houses of a few streets and the flats of a few buildings, which differ in nothing but a number or letter."""
    rng = random.Random(seed)
    towns, places = [_word(rng) for _ in range(entities // 50 + 4)], list[dict[str, str]]()
    while len(places) < entities:
        letters = "".join(rng.choices(string.ascii_uppercase, k=4))
        street = {"street": f"{_word(rng)} {rng.choice(list(STREETS))}", "town": rng.choice(towns)}
        street["postcode"] = f"{letters[:2]}{rng.randint(1, 30)} {rng.randint(1, 9)}{letters[2:]}"
        size, building = rng.choice([1, 1, 1, 2, 3, 4, 8]), f"{_word(rng)} House {rng.randint(1, 99)}"
        houses = [str(number) for number in range(1, rng.choice([20, 200]))]
        flats = [f"Flat {floor}{door} {building}" for floor in range(1, rng.choice([4, 12])) for door in ["", *"ABC"]]
        places += [{"number": number} | street for number in rng.sample(rng.choice([houses, flats]), size)]
    rows = []
    for entity, place in enumerate(places):
        for _ in range(rng.choice([1, 1, 1, 2, 2, 3])):
            soiled = {"street": _soil(_abbreviated(place["street"], rng), rng, 0), "town": _soil(place["town"], rng)}
            postcode = rng.choice([place["postcode"]] * 4 + [place["postcode"].replace(" ", ""), ""])
            rows.append({"entity": entity, "fields": place | soiled | {"postcode": postcode}})
    return rng.sample(rows, len(rows))


def models(entities: int, seed: int = 0) -> list[dict]:
    """A tidy catalogue of product lines, whose models differ in a number, a letter, a size or a flavour."""
    rng = random.Random(seed)
    names, flavours = dict[str, str](), [_word(rng) for _ in range(entities // 10 + 6)]
    while len(names) < entities:
        line, kind = " ".join(_word(rng) for _ in range(rng.randint(1, 2))), rng.choice(GOODS.split(","))
        first = rng.choice([1, 5, 11, 20, 300])
        sizes = rng.choice(
            [
                [""],
                ["64GB"],
                ["64GB", "256GB"],
                ["330ml", "500ml"],
                ["500 g", "750 g"],
                ["M6 x 20", "M6 x 25", "M8 x 20"],
            ]
        )
        numbers = [*map(str, range(first, first + 6)), "X", "SE", "GT", "Z"]
        for model in rng.sample(rng.choice([numbers, numbers, flavours]), rng.choice([1, 2, 4, 6])):
            for variant in rng.sample(VARIANTS, rng.choice([1, 1, 2])):
                for size in rng.sample(sizes, rng.choice([1, 1, len(sizes)])):
                    names[" ".join(f"{line} {model} {variant} {size}".split())] = kind
    rows = []
    for entity, (name, kind) in enumerate(names.items()):
        for _ in range(rng.choice([1, 1, 1, 2, 3])):
            extras = rng.sample([kind, "black", "new"], rng.randint(0, 2))
            rows.append({"entity": entity, "fields": {"title": " ".join([name, *extras])}})
    return rng.sample(rows, len(rows))


def numbered(entities: int, seed: int = 0) -> list[dict]:
    """Things that are told apart by a serial number alone, such as invoices, rooms or the volumes of a series."""
    rng = random.Random(seed)
    before, after = (" ".join(_word(rng) for _ in range(rng.randint(0, 3))) for _ in "ab")
    numbers, rows = rng.sample(range(1, entities * rng.choice([2, 20, 2_000]) + 2), entities), []
    for number in numbers:
        for _ in range(rng.choice([1, 1, 1, 1, 2])):
            words = [_soil(before, rng, 0) if before else "", str(number), _soil(after, rng) if after else ""]
            rows.append({"entity": number, "fields": {"title": " ".join(words)}})
    return rows


def references(entities: int, seed: int = 0) -> list[dict]:
    """Exports of several databases, with one book's chapters and one author's papers in one journal among them."""
    rng = random.Random(seed)
    words, works = [_word(rng).lower() for _ in range(500 + entities)], list[dict[str, str]]()

    def text(length: int) -> str:
        return " ".join(words[int(len(words) ** rng.random() ** 0.7) - 1] for _ in range(length))

    def work() -> dict[str, str]:
        authors = (f"{_word(rng)}, {rng.choice(string.ascii_uppercase)}." for _ in range(rng.randint(1, 3)))
        own = {"title": text(rng.randint(2, 8)), "author": "; ".join(authors), "abstract": text(60)}
        return own | {"source": text(rng.randint(2, 8)), "year": str(rng.randint(2015, 2024))}

    while len(works) < entities:
        first = work()
        book = {"source": first["source"], "year": first["year"], "isbn": f"978-{rng.randrange(10**9, 10**10)}"}
        shared = rng.choice([book | {"editor": first["author"]}, {key: first[key] for key in ("author", "source")}])
        works += [work() | shared for _ in range(rng.choice([3, 5, 15]))] if rng.random() < 0.25 else [first]
    rows, share = [], rng.choice([0, 0.3, 0.6])
    for entity, fields in enumerate(works):
        for _ in range(rng.choice([1, 1, 1, 2, 2, 3])):
            soiled = {"title": _soil(fields["title"], rng, 0), "source": _soil(fields["source"], rng)}
            soiled["abstract"] = fields["abstract"] * (rng.random() < share)
            rows.append({"entity": entity, "fields": fields | soiled})
    return rng.sample(rows, len(rows))


def citations(entities: int, seed: int = 0) -> list[dict]:
    """Those references as bibliographies print them, in several styles. A few works are cited very often."""
    rng = random.Random(seed)
    works, rows = {row["entity"]: row["fields"] for row in references(entities, seed)}, []
    mark = rng.choice(["", "", "[{}] ", "{}. "])
    for entity, work in works.items():
        page, authors = rng.randint(1, 400), work["author"].split("; ")
        parts = work | {"volume": rng.randint(1, 40), "issue": rng.randint(1, 6), "pages": f"{page}-{page + 12}"}
        parts["short"] = " ".join(f"{word[:4]}." for word in work["source"].split())
        for _ in range(rng.choice([1, 1, 1, 1, 2, 3, 5, 5, 30 if entity < 3 else 1])):
            named = rng.choice([work["author"], " and ".join(authors), authors[0] + " et al." * (len(authors) > 1)])
            text = mark.format(rng.randint(1, 40)) + rng.choice(STYLES).format(**parts | {"author": named})
            rows.append({"entity": entity, "fields": {"citation": _soil(text, rng, 0)}})
    return rng.sample(rows, len(rows))


def firms(entities: int, seed: int = 0) -> list[dict]:
    """Suppliers, whose names share their trades and are written with any legal form or none."""
    rng = random.Random(seed)
    trades, cities = ([_word(rng) for _ in range(entities // share + 5)] for share in (20, 30))
    rows = []
    for entity in range(entities):
        name = " ".join([*(_word(rng) for _ in range(rng.choice([1, 1, 2]))), *rng.sample(trades, rng.randint(0, 2))])
        forms = rng.choice([["Ltd", "Limited"], ["Inc.", "Incorporated"], ["Corp", "Corporation"], ["GmbH"], ["& Co"]])
        city, tax = rng.choice(cities), f"GB{rng.randrange(10**8, 10**9)}"
        for _ in range(rng.choice([1, 1, 1, 2, 2, 4])):
            fields = {"name": _soil(f"{name} {rng.choice([*forms, ''])}", rng, 0), "city": _soil(city, rng)}
            rows.append({"entity": entity, "fields": fields | {"tax": _soil(tax, rng, 0.4)}})
    return rng.sample(rows, len(rows))


def _abbreviated(street: str, rng: random.Random) -> str:
    name, _, kind = street.rpartition(" ")
    return f"{name} {rng.choice([kind, STREETS[kind]])}"


def _mobile(rng: random.Random) -> str:
    return f"07{rng.randint(100, 999)} {rng.randint(100_000, 999_999)}"


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))).capitalize()


def _soil(text: str, rng: random.Random, missing: float = 0.07, slips: float = 0.2) -> str:
    if rng.random() < missing:
        return ""
    if rng.random() < slips:
        at = rng.randrange(len(text) - 1)
        slip = rng.choice([text[at + 1] + text[at], text[at + 1], rng.choice(string.ascii_lowercase) + text[at + 1]])
        text = text[:at] + slip + text[at + 2 :]
    return text.upper() if rng.random() < 0.1 else text
