"""The routes under /_qclust/profiles. Documents are read, and indices changed, only with the caller's own rights."""

import time
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Response

from qclust import InputError
from qclust.errors import suggest
from qclust.profiles.folders import check_folder
from qclust.profiles.saved import MAX_UNFILED, Threshold
from qclust_index.engine import Engine, Json
from qclust_index.errors import HttpError
from qclust_index.filing import apply, bindings, names
from qclust_index.filing.entries import Address, Entry, Export, Key, check_size, folder_tree
from qclust_index.filing.owners import owner
from qclust_index.filing.store import Store, Version, opened
from qclust_plugin.api import bodies
from qclust_plugin.api.adopting import adopted
from qclust_plugin.filing.filer import filed_sources
from qclust_plugin.filing.intake import Intake
from qclust_plugin.filing.models import LEARNING_SECONDS
from qclust_plugin.filing.service import FRESH_SECONDS
from qclust_plugin.http.messages import parse_json
from qclust_plugin.http.views import current_call, json_response
from qclust_plugin.search.session import Session
from qclust_plugin.sidecar import Sidecar

T = TypeVar("T")

DONE: Json = {"acknowledged": True}
# An import may be this many times --max-body-mb. A full profile has 96 million characters, of up to four bytes each.
EXPORT_FACTOR = 4


def profile_routes(sidecar: Sidecar) -> Blueprint:
    routes = Blueprint("profiles", __name__, url_prefix="/_qclust/profiles")
    profiles, store = sidecar.profiles, sidecar.profiles.store

    def caller() -> Engine:
        return sidecar.upstream.as_caller(current_call())

    def mine(name: str) -> Key:
        return profiles.key(current_call(), name)

    def existing(name: str) -> Key:
        store.version(key := mine(name))
        return key

    def intake() -> Intake:
        return Intake(caller(), store, sidecar.clusterer)

    def run_on_profile(job: Callable[[Any], T], profile: Any) -> T:
        """A job on a whole profile gets as long as learning one does."""
        return sidecar.clusterer.run(job, profile, deadline=time.monotonic() + LEARNING_SECONDS)

    def bound_to(key: Key) -> list[str]:
        return [binding.index for binding in bindings.stored(store) if binding.key == key]

    def found(count: int, key: Key, folder: str) -> int:
        if not count:
            hint = suggest(folder, store.summary(key).filings, "folders")
            raise HttpError(404, "folder_not_found_exception", f"Profile [{key}] has no folder [{folder}]. {hint}")
        return count

    def conditional(change: Callable[[str], Json]) -> Callable[[str], Response]:
        """Lets a change take `if_version`. It is then made only to that version, and its reply has the new one."""

        @wraps(change)
        def route(name: str) -> Response:
            expected = bodies.checked(current_call().params, bodies.Condition).if_version
            if expected is None:
                return json_response(change(name))
            key = mine(name)
            if _as_text(store.version_if_any(key)) != expected:
                reason = f"Profile [{key}] has changed since you read it, so nothing was done. Read it again."
                raise HttpError(409, "profile_changed_exception", reason)
            return json_response(change(name) | {"version": _as_text(store.version_if_any(key))})

        return route

    @routes.get("/", strict_slashes=False)
    def list_profiles() -> Response:
        sizes = store.names(owner(caller()))
        return json_response({"profiles": [{"name": name, "filings": count} for name, count in sizes.items()]})

    @routes.get("/<name>")
    def describe(name: str) -> Response:
        key = mine(name)
        version = _as_text(store.version(key))  # read first, so that it is never newer than the counts
        filings = store.summary(key).filings
        settings = {"threshold": store.threshold(key), "kept": store.is_kept(key), "bindings": bound_to(key)}
        contents = {"filings": sum(filings.values()), "folders": folder_tree(filings)}
        return json_response({"name": name, "version": version, **settings, **contents})

    @routes.delete("/<name>")
    @conditional
    def delete(name: str) -> Json:
        bindings.unbind(store, key := mine(name))
        if not store.delete(key):
            store.version(key)  # raises the 404, which names similar profiles
        return DONE

    @routes.get("/<name>/_filings")
    def filings(name: str) -> Response:
        key, asked = existing(name), bodies.checked(current_call().params, bodies.Listing, strict=False)
        return json_response(store.filings(key, asked.folder and check_folder(asked.folder), asked.start, asked.size))

    @routes.post("/<name>/_file")
    @conditional
    def file(name: str) -> Json:
        key, body = mine(name), _body(bodies.File)
        which = body.docs or [] if body.filter is None else body.filter
        return intake().file(key, check_folder(body.folder), which, body.index)

    @routes.post("/<name>/_adopt")
    @conditional
    def adopt(name: str) -> Json:
        given = parse_json(_json_body())
        return adopted(Session(current_call(), sidecar), mine(name), bodies.checked(given, bodies.Adopt), given)

    @routes.post("/<name>/_resample")
    @conditional
    def resample(name: str) -> Json:
        return intake().resample(existing(name), _body(bodies.Resample).index)

    @routes.post("/<name>/_unfile")
    @conditional
    def unfile(name: str) -> Json:
        key, docs = existing(name), _body(bodies.Documents).docs
        resolved = names.resolve(caller(), (doc.index for doc in docs))
        return {"unfiled": store.unfile(key, docs, resolved)} | _unresolved(docs, resolved)

    @routes.post("/<name>/_move_folder")
    @conditional
    def move_folder(name: str) -> Json:
        key, body = existing(name), _body(bodies.Move)
        folder = check_folder(body.folder)
        return {"moved": found(store.move_folder(key, folder, check_folder(body.to)), key, folder)}

    @routes.post("/<name>/_delete_folder")
    @conditional
    def delete_folder(name: str) -> Json:
        key, folder = existing(name), check_folder(_body(bodies.Folder).folder)
        return {"unfiled": found(store.delete_folder(key, folder), key, folder)}

    @routes.post("/<name>/_threshold")
    @conditional
    def set_threshold(name: str) -> Json:
        key, body = mine(name), _body(bodies.SetThreshold)
        store.set_threshold(key, None if body.threshold is None else Threshold(body.metric, body.threshold))
        return DONE

    @routes.get("/<name>/_export")
    def export(name: str) -> Response:
        return json_response(run_on_profile(_exported, store.load(existing(name))))

    @routes.post("/<name>/_import")
    @conditional
    def import_profile(name: str) -> Json:
        key, asked = mine(name), bodies.checked(current_call().params, bodies.Importing, strict=False)
        entries, threshold, kept = run_on_profile(_imported, _json_body(EXPORT_FACTOR))
        if asked.replace:
            return {"filed": store.restore(key, entries, threshold, kept)}
        filed = store.add(key, entries)
        if threshold:
            store.set_threshold(key, threshold)
        if kept:
            store.keep(key)
        return {"filed": filed}

    @routes.post("/<name>/_bind")
    def bind(name: str) -> Response:
        key, index = existing(name), _body(bodies.Target).index
        field, notice = bindings.bind(store, caller(), key, index)
        time.sleep(FRESH_SECONDS)  # by then, every worker of every sidecar has seen the binding
        return json_response({"index": index, "field": field, "notice": notice})

    @routes.post("/<name>/_unbind")
    def unbind(name: str) -> Response:
        key, index = mine(name), _body(bodies.Target).index
        if not bindings.unbind(store, key, index):
            hint = suggest(index, bound_to(key), "bound indices")
            raise HttpError(404, "binding_not_found_exception", f"Profile [{key}] is not bound to [{index}]. {hint}")
        time.sleep(FRESH_SECONDS)
        return json_response(DONE)

    @routes.post("/<name>/_apply")
    def apply_batch(name: str) -> Response:
        key, body, engine = mine(name), _body(bodies.Apply), caller()
        learned = profiles.models.learned(key, sidecar.clusterer.budget())
        if body.cursor:
            page = apply.resume(engine, body.cursor)
        else:
            apply.prepare(engine, body.index, key, bindings.stored(store))
            page = apply.start(engine, body.index, body.size, body.slice, body.slices)
        file = partial(profiles.models.run, learned, filed_sources, name)
        return json_response(apply.step(engine, store, body.index, page, file))

    @routes.post("/_erase")
    def erase() -> Response:
        # This uses the caller's rights, so it works only for those whom the engine lets into the profile index.
        docs = _body(bodies.Documents).docs
        resolved = names.resolve(caller(), (doc.index for doc in docs))
        erased = Store(caller(), sidecar.settings.profile_index).erase(docs, resolved)
        return json_response({"erased": erased} | _unresolved(docs, resolved))

    return routes


def _as_text(version: Version | None) -> str:
    return f"{version[0]}-{int(version[1]):x}" if version else "none"


def _unresolved(docs: list[Address], resolved: names.Resolved) -> dict[str, str]:
    unknown = ", ".join(sorted({doc.index for doc in docs} - resolved.keys()))
    notice = f"You may not look up [{unknown}]. If that is an alias, only what was read through it has been removed."
    return {"notice": notice} if unknown else {}


def _json_body(times_the_limit: int = 1) -> bytes:
    """The body, which must be declared as JSON. A page on another site can post a form here, but not JSON."""
    call = current_call()
    if not call.headers.get("content-type", "").partition(";")[0].strip().lower().endswith(("/json", "+json")):
        raise HttpError(406, "media_type_header_exception", "Send the body with Content-Type: application/json.")
    return call.body(times_the_limit)


def _body(shape: type[T]) -> T:
    return bodies.checked(parse_json(_json_body()), shape)


def _exported(stored: list[msgspec.Raw]) -> bytes:
    return msgspec.json.encode(opened(stored)[1])


def _imported(body: bytes) -> tuple[list[Entry], Threshold | None, bool]:
    try:
        export = msgspec.json.decode(body, type=Export)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not a profile: {error}. Send an export, or what Profile.save wrote.") from None
    check_size(sum(map(bool, export.folders)))
    entries = export.entries()
    entries = [each for each in entries if each.folder] + [each for each in entries if not each.folder][:MAX_UNFILED]
    return entries, export.threshold, export.kept
