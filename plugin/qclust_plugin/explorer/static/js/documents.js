// Reading a document whose shape is unknown.

// Below the top level, a `name` is that of something else, as in `vendor.name`.
const TITLES = [/^title$/i, /^subject$/i, /^headline$/i, /^name$/i, /\.(title|subject|headline)$/i];
const SHORT = 160; // characters that may pass for a title
const FACT = 40; // characters of a value that is shown beside the id

/** Each dotted path that holds something, with its values as one text. */
export function leaves(value, path = "", found = new Map()) {
  if (Array.isArray(value)) {
    for (const item of value) leaves(item, path, found);
  } else if (value && typeof value === "object" && !JSON.isRawJSON?.(value)) {
    for (const [name, inner] of Object.entries(value)) leaves(inner, path ? `${path}.${name}` : name, found);
  } else if (value != null && value !== "") {
    const text = String(value.rawJSON ?? value);
    found.set(path, found.has(path) ? `${found.get(path)}, ${text}` : text);
  }
  return found;
}

/** The paths that the clustering read, in its order, or all of them if it names none that are here. */
export function readPaths(values, fields) {
  const paths = [...values.keys()];
  const related = (a, b) => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
  const read = [...new Set(fields.flatMap((field) => paths.filter((path) => related(path, field))))];
  return read.length ? read : paths;
}

/** A hit as a search page would show it. */
export function summarize(hit, fields) {
  const values = leaves(hit.doc);
  const paths = [...values.keys()];
  const read = readPaths(values, fields);
  const named = TITLES.map((name) => paths.find((path) => name.test(path)));
  const title = named.find(Boolean) ?? read.find((path) => !path.includes(".") && values.get(path).length <= SHORT);
  const body = read.filter((path) => path !== title).map((path) => values.get(path));
  const isFact = (path) => values.get(path).length <= FACT && !hit.place.includes(values.get(path));
  const facts = paths.filter((path) => path !== title && !read.includes(path) && isFact(path));
  return { values, title: values.get(title), body: body.join(" · "), facts: facts.slice(0, 3) };
}
