// The user's profiles: reading one, and changing it in a way that can be undone.
//
// A profile is {name, version, folders, bindings, filings}, where `filings` is a Map by `addressKey`.

import { ApiError, call, forget, remembered, segment, send } from "./api.js";

const PROFILES = "_qclust/profiles";
const ABSENT = "none"; // the version of a profile that doesn't exist
const PAGE = 1000; // the most filings that one request lists
const SECONDS = 60; // to wait for each reply; one change takes the sidecar a dozen requests to the engine
const STALE = "These folders have been changed since this page read them.";

export const addressKey = ({ _index, _id, _routing }) => JSON.stringify([_index, _id, _routing]);

export const isWithin = (path, folder) => `${path}/`.startsWith(`${folder}/`);

export const filingsIn = (profile, folder) =>
  [...(profile?.filings.values() ?? [])].filter((filing) => isWithin(filing.folder, folder));

const route = (name) => `${PROFILES}/${segment(name)}`;
const read = (path) => call({ method: "GET", path, seconds: SECONDS });

const flattened = (folders, level = 0) =>
  folders.flatMap((folder) => [{ ...folder, level }, ...flattened(folder.folders, level + 1)]);

export const profileNames = () =>
  remembered(PROFILES, async () => (await read(PROFILES)).profiles.map(({ name }) => name));

/** A name that no profile has yet gives an empty one. */
export function readProfile(name) {
  return remembered(["profile", name], async () => {
    const filings = new Map();
    if (!(await profileNames()).includes(name)) return { name, version: ABSENT, folders: [], bindings: [], filings };
    const about = await read(route(name));
    for (let from = 0; from < about.filings; from += PAGE) {
      const page = await read(`${route(name)}/_filings?from=${from}&size=${PAGE}`);
      for (const filing of page.filings) filings.set(addressKey(filing), filing);
    }
    return { ...about, folders: flattened(about.folders), filings };
  });
}

/**
 * Makes a change, unless the profile is no longer as it was read, and gives the function that undoes it.
 *
 * A change is a request whose `path` is below the profile's. Its `moves`, where they are known in advance, map the
 * key of each document that it affects to the new folder, or to undefined. `signal` can stop it only until it is sent.
 */
export async function applyChange(profile, change, signal) {
  const { name, bindings } = profile;
  const copy = profile.version !== ABSENT && (await exported(name, signal));
  const before = new Map([...profile.filings].map(([key, { folder }]) => [key, folder]));
  const after = change.moves && new Map([...before, ...change.moves]);
  signal.throwIfAborted();
  return attempt(profile, change, after, (version) => async () => {
    const request = copy ? { path: "/_import", params: { replace: true }, body: copy } : { method: "DELETE" };
    await attempt({ name, version }, request, before, () => {});
    if (version !== ABSENT) return;
    // An export has no bindings, and deleting the profile ended them.
    for (const index of bindings) await call({ path: `${route(name)}/_bind`, body: { index } });
  });
}

function exported(name, signal) {
  return send({ method: "GET", path: `${route(name)}/_export`, seconds: SECONDS }, signal).catch((error) => {
    signal.throwIfAborted();
    if (error.status === 404) throw stale();
    throw new ApiError(`${error.message} Nothing was changed.`);
  });
}

/**
 * Sends a change, and gives `onSaved(version)`. If the reply is lost, it looks whether the profile now has the
 * `expected` filings. If that fails too, the error has a `recheck`, which looks again.
 */
async function attempt({ name, version }, { method, path = "", params, body, seconds = SECONDS }, expected, onSaved) {
  async function check(lost) {
    forget();
    const now = await readProfile(name).catch(() => {
      const error = new ApiError(`${lost.message} The change may or may not have been saved.`);
      throw Object.assign(error, { recheck: () => check(lost) });
    });
    if (now.version === version) throw new ApiError(`${lost.message} So far, nothing has been saved.`);
    if (expected && !holdsExactly(now, expected)) throw stale();
    return onSaved(now.version);
  }

  const target = `${route(name)}${path}?${new URLSearchParams({ ...params, if_version: version })}`;
  try {
    const reply = await call({ method, path: target, body, seconds });
    forget();
    return onSaved(reply.version);
  } catch (error) {
    if (error.type === "profile_changed_exception") throw stale();
    if (error.status < 500) throw error;
    return check(error);
  }
}

const holdsExactly = ({ filings }, expected) =>
  [...filings.keys(), ...expected.keys()].every((key) => filings.get(key)?.folder === expected.get(key));

function stale() {
  forget();
  return new ApiError(STALE, 409);
}
