// Calls to the sidecar. The page uses only its public routes.

// The sidecar's root as this browser sees it: under any prefix, and without a password from the address bar.
export const ROOT = new URL("..", location.origin + location.pathname).href;

const REMEMBERED = 30;
const SECONDS = 150; // that a request waits unless it says: the sidecar may take two minutes to learn a profile
// The sidecar's own reasons for these are written for its operator.
const REASONS = {
  engine_disconnected_exception: "The connection to the engine was cut.",
  engine_timeout_exception: "The engine did not answer in time.",
};

let replies = new Map();

/** It has no `status` if there was no reply. */
export class ApiError extends Error {
  constructor(message, status, type) {
    super(message);
    Object.assign(this, { status, type });
  }
}

/** Gives the reply to a request as a Blob, or throws an error that a person can read. */
export async function send({ method = "POST", path, body, seconds = SECONDS }, signal) {
  const isJson = body && !(body instanceof Blob);
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * seconds);
  let response, reply;
  try {
    response = await fetch(ROOT + path, {
      method,
      headers: isJson ? { "Content-Type": "application/json" } : {},
      body: isJson ? JSON.stringify(body) : body,
      signal: AbortSignal.any([late.signal, signal ?? []].flat()),
    });
    reply = await response.blob();
  } catch {
    signal?.throwIfAborted();
    if (late.signal.aborted) throw new ApiError(`There was no answer in ${seconds} seconds.`);
    throw new ApiError("qclust can’t be reached. Check that it is running.");
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw await refusal(reply, response.status);
  return reply;
}

export async function call(request, signal) {
  const text = await (await send(request, signal)).text();
  signal?.throwIfAborted();
  return JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
}

export const get = (path, signal) => call({ method: "GET", path }, signal);

/** What `make` last gave for this key, so that a click or Back needn't cluster again. A `problem` isn't kept. */
export async function remembered(key, make) {
  const id = JSON.stringify(key);
  const known = replies; // if they are forgotten meanwhile, so is this one, which may be as stale
  const value = known.get(id) ?? (await make());
  known.delete(id);
  if (!value.problem) known.set(id, value);
  if (known.size > REMEMBERED) known.delete(known.keys().next().value);
  return value;
}

export function forget() {
  replies = new Map();
}

/** Encodes a name for a URL's path. One like `..` or `_bulk` is refused, since it would reach another route. */
export function segment(name) {
  if (/^(\.\.?$|_(?!all$))/.test(name)) throw new ApiError(`“${name}” is not a valid name.`);
  return encodeURIComponent(name).replaceAll("%2C", ",");
}

// A 64-bit id doesn't fit in a JavaScript number, and would be shown and exported with other digits.
function keepDigits(_, value, context) {
  return context && Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value;
}

async function refusal(reply, status) {
  const { error } = await new Response(reply).json().catch(() => ({}));
  const { type, reason } = typeof error === "string" ? { reason: error } : (error?.root_cause?.[0] ?? error ?? {});
  return new ApiError(REASONS[type] ?? (reason || `The server answered with status ${status}.`), status, type);
}
