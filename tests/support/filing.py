"""Short ways to use profiles, on the corpus of `searching`."""

import re
import uuid
from dataclasses import dataclass, field

from support.http import Endpoint
from support.searching import jaguars

DOCS = jaguars(90)
FOLDERS = {"car": "garage", "cat": "nature/big cats", "team": "sport"}
FILED = 18  # the first documents; the others are left to be recognised

CAR = "A luxury coupe and a sedan: the dealer's leasing price, engine and gearbox"
CAT = "The spotted predator is hunting prey with its cubs in the rainforest habitat"


@dataclass
class Profile:
    """A profile as one user reaches it through one sidecar."""

    sidecar: Endpoint
    name: str = field(default_factory=lambda: f"p{uuid.uuid4().hex[:8]}")
    headers: dict | None = None

    def request(self, method, route="", body=None):
        return self.sidecar.request(method, f"/_qclust/profiles/{self.name}{route}", body, self.headers)

    def get(self, route=""):
        return ok(self.request("GET", route))

    def post(self, action, **body):
        return ok(self.request("POST", f"/_{action}", body))

    def refusal(self, action, **body):
        response = self.request("POST", f"/_{action}", body)
        return response.status, response.json()["error"]["reason"]

    def file(self, folder, index, *ids):
        return self.post("file", folder=folder, docs=addresses(index, *ids))["filed"]

    def taught(self, index):
        """With a folder for each topic of an index of DOCS."""
        for topic, folder in FOLDERS.items():
            self.file(folder, index, *(n for n in range(FILED) if DOCS[n]["topic"] == topic))
        return self

    def places(self):
        return {filing["_id"]: filing["folder"] for filing in self.get("/_filings?size=1000")["filings"]}

    def apply(self, index, **body):
        """Totals over every batch."""
        totals, cursor = dict.fromkeys(("updated", "unchanged", "skipped"), 0), None
        while (batch := self.post("apply", index=index, cursor=cursor, **body))["cursor"]:
            assert not batch["failures"]
            totals, cursor = {key: count + batch[key] for key, count in totals.items()}, batch["cursor"]
        return totals

    def folders_of(self, engine, index, doc_id):
        return ok(engine.request("GET", f"/{index}/_source/{doc_id}")).get("qclust", {}).get(self.name)


def ok(response):
    assert response.status in (200, 201), response.body
    return response.json()


def addresses(index, *ids):
    return [{"_index": index, "_id": str(each)} for each in ids]


def counter(sidecar, sample):
    found = re.search(rf"^{re.escape(sample)} (\S+)", sidecar.request("GET", "/_qclust/metrics").body.decode(), re.M)
    return float(found[1]) if found else 0
