"""What the searches of one call share: the caller's credentials, and one time budget."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from qclust import InputError
from qclust_index.engine import Engine, url
from qclust_index.errors import HttpError
from qclust_plugin.filing.models import Learned
from qclust_plugin.http.messages import Call
from qclust_plugin.http.upstream import MAX_REPLY_BYTES
from qclust_plugin.search.request.queries import Search
from qclust_plugin.sidecar import Sidecar

T = TypeVar("T")


class Session:
    def __init__(self, call: Call, sidecar: Sidecar) -> None:
        self.call, self.sidecar = call, sidecar
        # The query may rely on the version of the API that the caller asked for, so our requests ask for it too.
        version = re.search(r"compatible-with=\d+", call.headers.get("accept", ""))
        self.media_type = f"application/vnd.elasticsearch+json; {version[0]}" if version else "application/json"
        self.budget = sidecar.clusterer.budget()  # time that the engine spends on searches doesn't count against it

    def engine(self, max_bytes: int = MAX_REPLY_BYTES) -> Engine:
        return self.sidecar.upstream.as_caller(self.call, self.media_type, max_bytes)

    def search(self, search: Search, max_bytes: int = MAX_REPLY_BYTES) -> bytes:
        return self.engine(max_bytes).raw("POST", url(search.indices, "_search", search.params), search.body)

    def learned(self, profile: str) -> Learned:
        """The caller's profile of this name. One that they don't have is a bad option."""
        profiles = self.sidecar.profiles
        try:
            return profiles.models.learned(profiles.key(self.call, profile), self.budget)
        except HttpError as error:
            raise InputError(error.reason) if error.status == 404 else error from None

    def run(self, job: Callable[..., T], *args: Any, learned: Learned | None) -> T:
        """Run a job in a clustering process, with a profile's model as its last argument if one is `learned`."""
        run = partial(self.sidecar.profiles.models.run, learned) if learned else self.sidecar.clusterer.run
        with self.budget.spending() as deadline:
            return run(job, *args, deadline=deadline)
