// The user's profiles: reading one, and changing it in a way that can be undone.
//
// A profile is {name, version, folders, bindings, filings}, where `filings` is a Map by `addressKey`.

import { ApiError, call, forget, remembered, segment, send } from "./api.js";

const PROFILES = "_qclust/profiles";
const ABSENT = "none"; // the version of a profile that doesn't exist
const PAGE = 1000; // the most filings that one request lists
const SECONDS = 20; // that a dialog waits for each reply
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
  const version = await attempt(profile, change, after);
  return async () => {
    const request = copy ? { path: "/_import", params: { replace: true }, body: copy } : { method: "DELETE" };
    await attempt({ name, version }, request, before);
    if (version !== ABSENT) return;
    // An export has no bindings, and deleting the profile ended them.
    for (const index of bindings) await call({ path: `${route(name)}/_bind`, body: { index } });
  };
}

function exported(name, signal) {
  return send({ method: "GET", path: `${route(name)}/_export`, seconds: SECONDS }, signal).catch((error) => {
    signal.throwIfAborted();
    if (error.status === 404) throw stale();
    throw new ApiError(`${error.message} Nothing was changed.`);
  });
}

/** Gives the new version. If the reply is lost, it looks whether the profile now has the `expected` filings. */
async function attempt({ name, version }, { method, path = "", params, body, seconds = SECONDS }, expected) {
  const target = `${route(name)}${path}?${new URLSearchParams({ ...params, if_version: version })}`;
  try {
    const reply = await call({ method, path: target, body, seconds });
    forget();
    return reply.version;
  } catch (error) {
    if (error.type === "profile_changed_exception") throw stale();
    if (error.status < 500) throw error;
    forget();
    const now = await readProfile(name).catch(() => {
      throw new ApiError(`${error.message} The change may or may not have been saved. It is safe to try again.`);
    });
    if (now.version === version) throw new ApiError(`${error.message} So far, nothing has been saved.`);
    if (expected && !holdsExactly(now, expected)) throw stale();
    return now.version;
  }
}

const holdsExactly = ({ filings }, expected) =>
  [...filings.keys(), ...expected.keys()].every((key) => filings.get(key)?.folder === expected.get(key));

function stale() {
  forget();
  return new ApiError(STALE, 409);
}
