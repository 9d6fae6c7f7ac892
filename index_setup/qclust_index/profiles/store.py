"""Every user's profiles, in one hidden index.

Each filing is one stored document and there is no head to keep in step with them, so writers never contend, and a
crash leaves whole filings or none. Each carries a `stamp`, a hash of its content. A profile's version is the sum of
its stamps: one cheap search, which changes exactly when the content does.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from qclust.errors import suggest
from qclust.profiles import MAX_FOLDERS, MAX_UNFILED, check_folder
from qclust_index.errors import HttpError
from qclust_index.profiles.engine import Engine, Json, decoded, path, require_whole
from qclust_index.profiles.entries import (
    FORMAT,
    Address,
    Entry,
    Export,
    Key,
    Threshold,
    check_format,
    check_size,
    digest,
)

WINDOW = 50_000  # one search returns a whole profile, even if racing writers took it past its limits
ACTIONS_PER_BULK = 1_000
EXCERPT = 200

LAYOUT = {
    "settings": {
        "hidden": True,
        "number_of_shards": 1,
        "auto_expand_replicas": "0-1",
        "refresh_interval": "1s",
        "max_result_window": WINDOW,
    },
    "mappings": {
        "dynamic": False,
        "properties": {name: {"type": "keyword"} for name in ("owner", "profile", "index", "id", "folder")}
        | {"format": {"type": "integer"}, "stamp": {"type": "long"}},
    },
}
FILED = {"exists": {"field": "folder"}}
VERSION = {"stamps": {"sum": {"field": "stamp"}}, "format": {"max": {"field": "format"}}}
NOTHING = b'{"hits": {"total": {"value": 0}, "hits": []}}'

Version = tuple[int, float]


class Summary(NamedTuple):
    filings: dict[str, int]  # by folder
    unfiled: int
    indices: set[str]  # that its documents came from


class Store:
    def __init__(self, engine: Engine, index: str) -> None:
        self.engine, self.path = engine, path(index)

    def create(self) -> None:
        """Call it before any write, which would otherwise create the index with a guessed mapping."""
        if self.engine.send("HEAD", self.path, b"")[0] != 200:
            try:
                self.engine.raw("PUT", self.path, LAYOUT)
            except HttpError as error:
                if error.kind != "resource_already_exists_exception":
                    raise

    def names(self, owner: str) -> dict[str, int]:
        """An owner's profiles, and the filings in each."""
        each = {
            "terms": {"field": "profile", "size": 10_000, "order": {"_key": "asc"}},
            "aggs": {"n": {"filter": FILED}},
        }
        page = self._search([{"term": {"owner": owner}}], aggs={"each": each})
        return {bucket["key"]: bucket["n"]["doc_count"] for bucket in _buckets(page, "each")}

    def version(self, key: Key) -> Version:
        """Raises a 404 if there is no such profile."""
        page = self._search(_of(key), aggs=VERSION)
        if not page["hits"]["total"]["value"]:
            hint = suggest(key.name, self.names(key.owner), "profiles")
            raise HttpError(404, "profile_not_found_exception", f"You have no profile [{key}]. {hint}")
        return _version(page)

    def load(self, key: Key) -> bytes:
        """The whole profile as of one moment, for `opened`. It may be too large to parse beside the relay."""
        return self._ask(_of(key), size=WINDOW, sort=["index", "id"], aggs=VERSION)

    def summary(self, key: Key, without: Sequence[Address] = ()) -> Summary:
        aggs = {
            "folders": {"terms": {"field": "folder", "size": 2 * MAX_FOLDERS}},
            "indices": {"terms": {"field": "index", "size": 10_000}},
            "format": VERSION["format"],
        }
        page = self._search([*_of(key), {"bool": {"must_not": _ids(key, without)}}], aggs=aggs)
        filings, indices = ({b["key"]: b["doc_count"] for b in _buckets(page, name)} for name in ("folders", "indices"))
        return Summary(filings, sum(indices.values()) - sum(filings.values()), set(indices))

    def filings(self, key: Key, folder: str | None, start: int, size: int) -> Json:
        body: Json = {"from": start, "size": size, "sort": ["folder", "index", "id"]}
        hits = self._search([*_of(key), _under(folder) if folder else FILED], **body)["hits"]
        entries = [msgspec.to_builtins(_entry(hit["_source"])) for hit in hits["hits"]]
        for entry in entries:
            entry["excerpt"] = " ".join(entry.pop("text").values())[:EXCERPT]
        return {"total": hits["total"]["value"], "filings": entries}

    def add(self, key: Key, entries: Sequence[Entry]) -> int:
        """Store filings, and as much of the unfiled sample as there is room for. Returns the number filed."""
        filed = {_id(key, entry): entry for entry in entries if entry.folder}
        check_size(len(filed))
        rest = self.summary(key, without=list(filed.values()))
        check_size(sum(rest.filings.values()) + len(filed), len({*rest.filings, *(e.folder for e in filed.values())}))
        unfiled = (entry for entry in entries if not entry.folder and _id(key, entry) not in filed)
        # `create` fails on a document that is there already, so the sample never displaces a filing.
        actions = [("index", entry) for entry in filed.values()]
        actions += [("create", entry) for entry in islice(unfiled, max(MAX_UNFILED - rest.unfiled, 0))]
        self._write([({verb: {"_id": _id(key, entry)}}, _stored(key, entry)) for verb, entry in actions])
        return len(filed)

    def unfile(self, key: Key, docs: Sequence[Address]) -> int:
        return self._delete([*_of(key), FILED, _ids(key, docs)])

    def move_folder(self, key: Key, folder: str, to: str) -> int:
        """A document that is filed again meanwhile stays where that put it."""
        query = [*_of(key), _under(folder)]
        hits = self._search(query, size=WINDOW, _source=["folder", "digest"], seq_no_primary_term=True)["hits"]["hits"]
        places = [check_folder(to + hit["_source"]["folder"].removeprefix(folder)) for hit in hits]
        actions = [
            (
                {"update": {"_id": hit["_id"], "if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}},
                {"doc": {"folder": place, "stamp": _stamp(hit["_id"], place, hit["_source"]["digest"])}},
            )
            for hit, place in zip(hits, places, strict=True)
        ]
        return self._write(actions)

    def delete_folder(self, key: Key, folder: str) -> int:
        return self._delete([*_of(key), _under(folder)])

    def delete(self, key: Key) -> int:
        return self._delete(_of(key))

    def erase(self, docs: Sequence[Address]) -> int:
        """Remove documents from everyone's profiles, filed or sampled."""
        return sum(
            self._delete([{"term": {"index": index}}, {"terms": {"id": [d.id for d in docs if d.index == index]}}])
            for index in {doc.index for doc in docs}
        )

    def threshold(self, key: Key) -> Json | None:
        found = self.engine.json("GET", f"{self.path}/_doc/{digest(key)}", if_missing=b"{}")
        return found.get("_source", {}).get("threshold")

    def set_threshold(self, key: Key, threshold: Threshold | None) -> None:
        stored = _header(key) | {"threshold": threshold, "stamp": _stamp(threshold)}
        self._write([({"index": {"_id": digest(key)}}, stored)])

    def _ask(self, filters: list[Json], **body: Any) -> bytes:
        search = {"size": 0, "track_total_hits": True, "query": {"bool": {"filter": filters}}} | body
        target = f"{self.path}/_search?allow_partial_search_results=false"
        return self.engine.raw("POST", target, search, if_missing=NOTHING)

    def _search(self, filters: list[Json], **body: Any) -> Json:
        return _page(self._ask(filters, **body))

    def _write(self, actions: list[tuple[Json, Json]]) -> int:
        """Returns how many took effect. They are searchable on every copy by then."""
        self.create()
        written = 0
        for start in range(0, len(actions), ACTIONS_PER_BULK):
            lines = [line for action in actions[start : start + ACTIONS_PER_BULK] for line in action]
            for result in self.engine.bulk(f"{self.path}/_bulk?refresh=true", lines):
                if "error" in result and result["status"] not in (404, 409):
                    raise HttpError.from_reply(result["status"], msgspec.json.encode(result))
                written += "error" not in result
        return written

    def _delete(self, filters: list[Json]) -> int:
        target, deleted = f"{self.path}/_delete_by_query?refresh=true&conflicts=proceed", 0
        while True:
            reply = self.engine.json("POST", target, {"query": {"bool": {"filter": filters}}}, if_missing=b"{}")
            deleted += reply.get("deleted", 0)
            if not reply.get("version_conflicts"):
                return deleted


def opened(reply: bytes) -> tuple[Version, Export]:
    """What `Store.load` fetched."""
    page = _page(reply)
    stored = [hit["_source"] for hit in page["hits"]["hits"]]
    threshold = next((Threshold(**each["threshold"]) for each in stored if each.get("threshold")), None)
    return _version(page), Export.of([_entry(each) for each in stored if "id" in each], threshold)


def _page(reply: bytes) -> Json:
    page = decoded(reply, Json)
    require_whole(page.get("_shards", {}))
    check_format(page.get("aggregations", {}).get("format", {}).get("value") or FORMAT)
    return page


def _version(page: Json) -> Version:
    return page["hits"]["total"]["value"], page.get("aggregations", {}).get("stamps", {}).get("value", 0)


def _buckets(page: Json, name: str) -> list[Json]:
    return page["aggregations"][name]["buckets"] if "aggregations" in page else []


def _header(key: Key) -> Json:
    return {"format": FORMAT, "owner": key.owner, "profile": key.name}


def _stored(key: Key, entry: Entry) -> Json:
    content = digest(entry.text)
    stamp = _stamp(_id(key, entry), entry.folder, content)
    return _header(key) | msgspec.structs.asdict(entry) | {"digest": content, "stamp": stamp}


def _entry(stored: Json) -> Entry:
    return Entry(**{name: stored[name] for name in Entry.__struct_fields__})


def _stamp(*content: Any) -> int:
    return int(digest(*content)[:9], 16)  # 36 bits, so that the engine's floating-point sum is exact


def _id(key: Key, doc: Address) -> str:
    return digest(key, doc.index, doc.id)


def _ids(key: Key, docs: Sequence[Address]) -> Json:
    return {"ids": {"values": [_id(key, doc) for doc in docs]}}


def _of(key: Key) -> list[Json]:
    return [{"term": {"owner": key.owner}}, {"term": {"profile": key.name}}]


def _under(folder: str) -> Json:
    # "0" follows "/", so the range is a prefix query that works where those are turned off.
    below = {"range": {"folder": {"gt": f"{folder}/", "lt": f"{folder}0"}}}
    return {"bool": {"should": [{"term": {"folder": folder}}, below]}}
