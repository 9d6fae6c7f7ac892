// Calls to the sidecar. The page uses only its public routes.

// The sidecar's root as this browser sees it: under any prefix, and without a password from the address bar.
export const ROOT = new URL("..", location.origin + location.pathname).href;

const REMEMBERED = 30;
const replies = new Map();

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Gives the response to a request, `{method, path, body}`, or throws an error that a person can read. */
export async function send({ method = "POST", path, body }, signal) {
  const isJson = body && !(body instanceof Blob);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  let response;
  try {
    response = await fetch(ROOT + path, { method, headers, body: isJson ? JSON.stringify(body) : body, signal });
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("qclust can’t be reached. Check that it is running.");
  }
  if (!response.ok) throw new ApiError(await reasonOf(response), response.status);
  return response;
}

export async function call(request, signal) {
  const text = await (await send(request, signal)).text();
  signal?.throwIfAborted();
  return JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
}

export const get = (path, signal) => call({ method: "GET", path }, signal);

/** What `make` last gave for this key, so that a click or Back needn't cluster again. */
export async function remembered(key, make) {
  const id = JSON.stringify(key);
  const value = replies.get(id) ?? (await make());
  replies.delete(id);
  replies.set(id, value);
  if (replies.size > REMEMBERED) replies.delete(replies.keys().next().value);
  return value;
}

export const forget = () => replies.clear();

/** Encodes a name for a URL's path. One like `..` or `_bulk` is refused, since it would reach another route. */
export function segment(name) {
  if (/^(\.\.?$|_(?!all$))/.test(name)) throw new ApiError(`“${name}” is not a valid name.`);
  return encodeURIComponent(name).replaceAll("%2C", ",");
}

// A 64-bit id doesn't fit in a JavaScript number, and would be shown and exported with other digits.
function keepDigits(_, value, context) {
  return context && Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value;
}

async function reasonOf(response) {
  const { error } = await response.json().catch(() => ({}));
  const reason = typeof error === "string" ? error : (error?.root_cause?.[0]?.reason ?? error?.reason);
  return reason || `The server answered with status ${response.status}.`;
}
