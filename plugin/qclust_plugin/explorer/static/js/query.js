// The search box's one syntax, which an index and a file both answer.
//
// A parsed search is {all: [...]}, {any: [...]}, {not: ...} or a term. A term is {text, isPhrase}, with a `field` if it
// names one, and then perhaps a `comparison` such as ">=".

const MAX_TOKENS = 200; // more would pass the engine's limit on clauses
const MAX_NAMED = 12; // fields in a message
const TOKEN = new RegExp(
  [
    /(?<mark>[()]|-(?=[\p{L}"(])|(?:AND|OR|NOT)(?![^\s("]))/u,
    /(?<field>"[^"]+"|[\p{L}_@][\p{L}\p{N}_.@-]*):(?=[^\s/:])/u, // neither "http://" nor "std::" names a field
    /"(?<phrase>[^"]*)(?<closed>")?/u,
    /(?<word>[^\s()]+)/u,
  ]
    .map((part) => part.source)
    .join("|"),
  "gu",
);

/** A search that can't be run as it was typed. */
export class QueryError extends Error {}

export function parse(search) {
  const tokens = [...search.replace(/[“”„]/g, '"').matchAll(TOKEN)].map((match) => match.groups);
  if (tokens.length > MAX_TOKENS) throw new QueryError(`A search can have ${MAX_TOKENS} words at most. Use fewer.`);
  const take = (...marks) => marks.includes(tokens[0]?.mark) && tokens.shift();

  function alternatives(field) {
    const any = [sequence(field)];
    while (take("OR")) any.push(sequence(field));
    return any.length > 1 ? { any } : any[0];
  }

  function sequence(field) {
    const all = [operand(field)];
    while (take("AND") || (tokens.length && ![")", "OR"].includes(tokens[0].mark))) all.push(operand(field));
    // Lone punctuation, as in "Smith & Sons", is in no index, and would keep the other words from matching.
    const meant = all.filter((part) => part.field || !/^[^\p{L}\p{N}]*$/u.test(part.text ?? "group"));
    return { all: meant.length ? meant : all };
  }

  function operand(field) {
    if (take("NOT", "-")) return { not: operand(field) };
    if (take("(")) {
      const inner = alternatives(field);
      if (!take(")")) throw new QueryError("A bracket is opened and never closed. Add a “)”, or remove the “(”.");
      return inner;
    }
    const token = tokens.shift();
    if (!token || token.mark) {
      const where = token ? `before “${token.mark}”` : "at the end";
      throw new QueryError(`A word is missing ${where}. To search for AND, OR or NOT itself, put it in quotes.`);
    }
    return token.field ? operand(token.field.replaceAll('"', "")) : term(token, field);
  }

  if (!tokens.length) return { all: [] };
  const parsed = alternatives();
  if (tokens.length) throw new QueryError("A bracket is closed that was never opened. Add a “(”, or remove the “)”.");
  return parsed;
}

function term({ word, phrase, closed }, field) {
  if (word) {
    const [, comparison, text] = (field && word.match(/^([<>]=?)(.+)/)) || [null, null, word];
    return { field, text, comparison };
  }
  if (!closed) throw new QueryError("A quote is opened and never closed. Add the closing quote, or remove the first.");
  if (!phrase.trim()) throw new QueryError("There is nothing between two quotes. Put a phrase there, or remove them.");
  return { field, text: phrase, isPhrase: true };
}

/** The words and phrases that a search asks for, without its operators, field names and exclusions. */
export function soughtWords(search) {
  const within = (part) => (part.all ?? part.any)?.flatMap(within) ?? (part.not || part.comparison ? [] : [part.text]);
  return within(parse(search));
}

/** The paths that a typed name means: that field in any letter case, or else the fields inside that object. */
export function fieldsNamed(name, paths) {
  const typed = name.toLowerCase();
  const tests = [
    (path) => path === name,
    (path) => path.toLowerCase() === typed,
    (path) => path.toLowerCase().startsWith(`${typed}.`),
  ];
  const found = tests.map((test) => paths.filter(test)).find((some) => some.length);
  if (found) return found;
  // How many letters only one of the two names has is a rough distance, but it puts a mistyped name's field first.
  const distance = (path) => new Set(path.toLowerCase()).symmetricDifference(new Set(typed)).size;
  const nearest = paths.toSorted((a, b) => distance(a) - distance(b)).slice(0, MAX_NAMED);
  throw new QueryError(
    `There is no field “${name}” to search. Try ${nearest.join(", ")}${paths.length > MAX_NAMED ? "…" : "."} ` +
      "To search for text that has a colon, put it in quotes.",
  );
}

export const isNumber = (text) => /^-?\d+(\.\d+)?$/.test(text);

export const isDate = (text) => /^\d{4}(-\d\d(-\d\d(T\S+)?)?)?$/.test(text) && !Number.isNaN(Date.parse(text));
